# SPDX-License-Identifier: GPL-2.0-or-later
# OP_BFD: set BFD_LIBS to libbfd, libiberty and what they need. The archives
# are preferred: the shared library's ABI changes with each binutils update.
AC_DEFUN([OP_BFD], [
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [op_demangle=yes; break])
AS_IF([test "$op_demangle" != yes],
	[AC_MSG_ERROR([cannot find demangle.h; on Debian, install libiberty-dev])])
AC_CACHE_CHECK([how to link libbfd], [op_cv_bfd_libs], [
	op_cv_bfd_libs=no
	op_saved_libs=$LIBS
	for op_libs in \
		"-l:libbfd.a -l:libsframe.a -liberty -lz -lzstd -ldl" \
		"-l:libbfd.a -l:libsframe.a -liberty -lz -ldl" \
		"-l:libbfd.a -liberty -lz -ldl" \
		"-lbfd -liberty"; do
		LIBS="$op_libs $op_saved_libs"
		AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define PACKAGE "probe"
			#include <bfd.h>]],
			[[return !bfd_check_format(bfd_openr("", 0), bfd_object);]])],
			[op_cv_bfd_libs=$op_libs; break])
	done
	LIBS=$op_saved_libs])
AS_IF([test "$op_cv_bfd_libs" = no],
	[AC_MSG_ERROR([cannot link libbfd; on Debian, install binutils-dev, libiberty-dev, zlib1g-dev and libzstd-dev])])
AC_SUBST([BFD_LIBS], [$op_cv_bfd_libs])])
