# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libdb/libdb.a
libdb_libdb_a_SOURCES = \
	libdb/append.c \
	libdb/append.h \
	libdb/batch.c \
	libdb/batch.h \
	libdb/block.c \
	libdb/block.h \
	libdb/bytes.c \
	libdb/bytes.h \
	libdb/catalog.c \
	libdb/catalog.h \
	libdb/classic/classic.c \
	libdb/classic/classic.h \
	libdb/classic/describe.c \
	libdb/classic/describe.h \
	libdb/classic/file.c \
	libdb/classic/file.h \
	libdb/classic/layout.c \
	libdb/classic/layout.h \
	libdb/classic/name.c \
	libdb/classic/name.h \
	libdb/classic/stats.c \
	libdb/classic/stats.h \
	libdb/classic/words.c \
	libdb/classic/words.h \
	libdb/commit.c \
	libdb/commit.h \
	libdb/copy.c \
	libdb/copy.h \
	libdb/counts.c \
	libdb/counts.h \
	libdb/entries.c \
	libdb/entries.h \
	libdb/fields.c \
	libdb/fields.h \
	libdb/folder.c \
	libdb/folder.h \
	libdb/ledger.c \
	libdb/placement.c \
	libdb/placement.h \
	libdb/reader.h \
	libdb/records.h \
	libdb/registry.c \
	libdb/registry.h \
	libdb/scan.c \
	libdb/schema.c \
	libdb/schema.h \
	libdb/session.c \
	libdb/session.h \
	libdb/snapshot.c \
	libdb/snapshot.h \
	libdb/symbols.c \
	libdb/symbols.h \
	libdb/writer.c \
	libdb/writer.h
dist_man_MANS += doc/oprofile-samples.5
