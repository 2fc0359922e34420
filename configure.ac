# SPDX-License-Identifier: GPL-2.0-or-later
AC_PREREQ([2.69])
AC_INIT([oprofile-ng], [2.0.0])
AC_CONFIG_SRCDIR([libutil/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [make every warning an error])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

OP_REQUIRE([POPT], [popt], [libpopt-dev])
OP_REQUIRE([JSON], [json-c], [libjson-c-dev])
OP_REQUIRE([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
OP_REQUIRE([ELF], [libelf], [libelf-dev])
OP_REQUIRE([DW], [libdw], [libdw-dev])
OP_REQUIRE([PROTOBUF], [libprotobuf-c >= 1.3], [libprotobuf-c-dev])
AC_CHECK_PROGS([PROTOC_C], [protoc-c protoc])
AS_IF([test -z "$PROTOC_C"],
	[AC_MSG_ERROR([cannot find protoc-c; on Debian, install protobuf-c-compiler])])
OP_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
# These three are loaded at run time, so only their headers are used.
OP_REQUIRE([LZMA], [liblzma], [liblzma-dev])
OP_REQUIRE([LZ4], [liblz4], [liblz4-dev])
OP_REQUIRE([ZSTD], [libzstd], [libzstd-dev])
OP_BFD
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADERS([elfutils/debuginfod.h], [],
	[AC_MSG_NOTICE([no libdebuginfod (libdebuginfod-dev): reports cannot use DEBUGINFOD_URLS])])
AC_CHECK_HEADERS([curl/curl.h], [],
	[AC_MSG_NOTICE([no libcurl (libcurl4-openssl-dev): there will be no oparchive --push and no fleet:])])
AC_CHECK_HEADERS([perfmon/pfmlib_perf_event.h], [],
	[AC_MSG_NOTICE([no libpfm4 (libpfm4-dev): the CPU makers' event names are left out])])

OP_CHECK_MODULE

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no
	AC_MSG_NOTICE([no cmocka (libcmocka-dev): the unit tests are left out])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
