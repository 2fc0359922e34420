# SPDX-License-Identifier: GPL-2.0-or-later
# OP_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE): a library that must be there.
AC_DEFUN([OP_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [],
	[AC_MSG_ERROR([cannot find $2; on Debian, install $3])])])
