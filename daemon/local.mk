# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += daemon/libdaemon.a
daemon_libdaemon_a_SOURCES = \
	daemon/images/images.h \
	daemon/images/kernel.h \
	daemon/privilege/mapped.h \
	daemon/privilege/opener.h \
	daemon/threads.h

include daemon/collect/local.mk
