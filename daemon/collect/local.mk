# SPDX-License-Identifier: GPL-2.0-or-later
daemon_libdaemon_a_SOURCES += \
	daemon/collect/collector.h \
	daemon/collect/module-events.c \
	daemon/collect/module-events.h \
	daemon/collect/module-files.c \
	daemon/collect/module-files.h \
	daemon/collect/module-moved.c \
	daemon/collect/module-moved.h \
	daemon/collect/module-rings.c \
	daemon/collect/module-rings.h \
	daemon/collect/module-sample.c \
	daemon/collect/module-sample.h \
	daemon/collect/module-stacks.c \
	daemon/collect/module-stacks.h \
	daemon/collect/module.c \
	daemon/collect/event.c

daemon_libdaemon_a_SOURCES += \
	daemon/collect/perf.c \
	daemon/collect/perf.h \
	daemon/collect/perf-census.c \
	daemon/collect/perf-cpus.c \
	daemon/collect/perf-drain.c \
	daemon/collect/perf-losses.c \
	daemon/collect/perf-pace.c \
	daemon/collect/perf-pools.c \
	daemon/collect/perf-rights.c \
	daemon/collect/perf-relay.c \
	daemon/collect/perf-relay.h \
	daemon/collect/perf-ring.c \
	daemon/collect/perf-ring.h \
	daemon/collect/perf-sample.c \
	daemon/collect/perf-sideband.c \
	daemon/collect/perf-sideband.h \
	daemon/collect/perf-source.c \
	daemon/collect/perf-stack.c \
	daemon/collect/perf-strides.c \
	daemon/collect/perf-switches.c \
	daemon/collect/perf-system.c \
	daemon/collect/perf-tree.c \
	daemon/collect/perf-waiters.c \
	daemon/collect/perf-waits.c \
	daemon/collect/perf-waits.h \
	daemon/collect/tracer.c \
	daemon/collect/tracer.h \
	daemon/privilege/mapped.c

include daemon/maps/local.mk
