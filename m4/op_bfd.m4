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
AC_SUBST([BFD_LIBS], [$op_cv_bfd_libs])
OP_OPCODES])

# OP_OPCODES: set OPCODES_LIBS, which goes before BFD_LIBS. A shared libopcodes
# would bring a second libbfd, so it is an archive exactly if libbfd is one.
AC_DEFUN([OP_OPCODES], [
AS_CASE([$BFD_LIBS], [-l:*], [OPCODES_LIBS=-l:libopcodes.a],
	[OPCODES_LIBS=-lopcodes])
AC_SUBST([OPCODES_LIBS])
AC_CACHE_CHECK([how libopcodes prints], [op_cv_opcodes], [
	op_cv_opcodes=no
	op_saved_libs=$LIBS
	LIBS="$OPCODES_LIBS $BFD_LIBS $LIBS"
	# binutils 2.39 added a second function to print with.
	for op_try in "styled:0, 0, 0, 0" "plain:0, 0, 0"; do
		AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define PACKAGE "probe"
			#include <dis-asm.h>]],
			[[init_disassemble_info(${op_try@%:@*:});
			return !disassembler(bfd_arch_unknown, 0, 0, 0);]])],
			[op_cv_opcodes=${op_try%:*}; break])
	done
	LIBS=$op_saved_libs])
AS_CASE([$op_cv_opcodes],
	[no], [AC_MSG_ERROR([cannot link libopcodes; on Debian, install binutils-dev])],
	[styled], [AC_DEFINE([HAVE_STYLED_DISASSEMBLY], [1],
		[Define if libopcodes prints through fprintf_styled_func.])])])
