# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libdb/libdb.a
libdb_libdb_a_SOURCES = \
	libdb/records.h \
	libdb/session.h \
	libdb/symbols.h \
	libdb/writer.h
