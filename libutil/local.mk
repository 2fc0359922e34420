# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libutil/libutil.a
libutil_libutil_a_SOURCES = \
	libutil/clock.h \
	libutil/command.c \
	libutil/command.h \
	libutil/decompress.c \
	libutil/decompress.h \
	libutil/dense.c \
	libutil/dense.h \
	libutil/dir.c \
	libutil/dir.h \
	libutil/error.c \
	libutil/error.h \
	libutil/file.c \
	libutil/file.h \
	libutil/macros.h \
	libutil/map.c \
	libutil/map.h \
	libutil/moment.c \
	libutil/moment.h \
	libutil/once.c \
	libutil/once.h \
	libutil/options.c \
	libutil/options.h \
	libutil/path.c \
	libutil/path.h \
	libutil/prefetch.h \
	libutil/progress.c \
	libutil/progress.h \
	libutil/tally.c \
	libutil/tally.h \
	libutil/text.c \
	libutil/text.h \
	libutil/vec.c \
	libutil/vec.h
