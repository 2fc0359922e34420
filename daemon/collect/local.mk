# SPDX-License-Identifier: GPL-2.0-or-later
daemon_libdaemon_a_SOURCES += \
	daemon/collect/collector.h \
	daemon/collect/timer.c
