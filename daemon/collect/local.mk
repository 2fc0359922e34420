# SPDX-License-Identifier: GPL-2.0-or-later
daemon_libdaemon_a_SOURCES += \
	daemon/collect/collector.h \
	daemon/collect/module-files.c \
	daemon/collect/module-files.h \
	daemon/collect/module-rings.c \
	daemon/collect/module-rings.h \
	daemon/collect/module-sample.c \
	daemon/collect/module-sample.h \
	daemon/collect/module.c \
	daemon/collect/timer.c
