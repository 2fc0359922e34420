# SPDX-License-Identifier: GPL-2.0-or-later
# OP_CHECK_MODULE: whether to build oprofile.ko, and for which kernel. Sets
# KERNEL_HEADERS, KERNEL_RELEASE, kmoddir and the conditional BUILD_MODULE.
AC_DEFUN([OP_CHECK_MODULE], [
AC_ARG_WITH([module],
	[AS_HELP_STRING([--without-module], [do not build the kernel module])])
AC_ARG_WITH([kernel-headers],
	[AS_HELP_STRING([--with-kernel-headers=DIR],
		[build the module for the kernel whose headers are in DIR
		 (default: the running kernel's)])])
AC_ARG_WITH([module-dir],
	[AS_HELP_STRING([--with-module-dir=DIR],
		[install the module in DIR (default: /lib/modules/RELEASE/extra,
		 where modprobe looks, whatever the prefix)])])

AS_CASE([$with_kernel_headers],
	[no], [with_module=no],
	[""|yes], [KERNEL_HEADERS=/lib/modules/`uname -r`/build],
	[/*], [KERNEL_HEADERS=$with_kernel_headers],
	[KERNEL_HEADERS=`pwd`/$with_kernel_headers])

AC_MSG_CHECKING([which kernel to build the module for])
op_module_problem=
AS_IF([test "$with_module" != no], [_OP_CHECK_KERNEL])
AS_IF([test "$with_module" = no || test -n "$op_module_problem"],
	[KERNEL_RELEASE=])
AC_MSG_RESULT([${KERNEL_RELEASE:-none}])

AS_IF([test -n "$op_module_problem" &&
		test -n "$with_module$with_kernel_headers"],
	[AC_MSG_ERROR([cannot build the kernel module: $op_module_problem])])
AC_CONFIG_COMMANDS_POST([AS_IF([test -n "$op_module_problem"],
	[AC_MSG_NOTICE([the kernel module will not be built: $op_module_problem])
	 AC_MSG_NOTICE([everything else will, and records through perf_event])])])

AS_CASE([$with_module_dir],
	[""|yes|no], [kmoddir='/lib/modules/$(KERNEL_RELEASE)/extra'],
	[kmoddir=$with_module_dir])
AC_PATH_PROG([DEPMOD], [depmod], [depmod], [$PATH:/usr/sbin:/sbin])
AC_SUBST([KERNEL_HEADERS])
AC_SUBST([KERNEL_RELEASE])
AC_SUBST([kmoddir])
AM_CONDITIONAL([BUILD_MODULE], [test -n "$KERNEL_RELEASE"])
])

# Sets KERNEL_RELEASE, and op_module_problem to a cause with its remedy.
AC_DEFUN([_OP_CHECK_KERNEL], [
op_config=$KERNEL_HEADERS/include/generated/autoconf.h
KERNEL_RELEASE=`sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	"$KERNEL_HEADERS/include/generated/utsrelease.h" 2>/dev/null`
AS_IF([test -z "$KERNEL_RELEASE" || test ! -r "$KERNEL_HEADERS/Makefile"],
	[op_module_problem="no kernel headers in $KERNEL_HEADERS; install them (on Debian, linux-headers-`uname -r`) or give --with-kernel-headers=DIR"],
[! grep -q 'CONFIG_MODULES 1' "$op_config"],
	[op_module_problem="Linux $KERNEL_RELEASE cannot load modules; give --with-kernel-headers=DIR for another kernel"],
[! grep -Eq 'CONFIG_(X86_64|ARM64) 1' "$op_config"],
	[op_module_problem="Linux $KERNEL_RELEASE is for neither x86-64 nor arm64; give --without-module"],
[AS_CASE([$KERNEL_RELEASE], [[[0-5]].*|6.0.*],
	[op_module_problem="Linux $KERNEL_RELEASE is older than 6.1; give --with-kernel-headers=DIR for a newer kernel"])])
AS_IF([test -z "$op_module_problem" && pwd | grep -q '[[ :,%@%:@$]]'],
	[op_module_problem="the kernel's build system cannot work in `pwd`; build in a directory whose path has no space or punctuation"])
])
