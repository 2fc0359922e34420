# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += libop/libop.a
libop_libop_a_SOURCES = \
	libop/assignment.c \
	libop/assignment.h \
	libop/control.c \
	libop/control.h \
	libop/copy_name.c \
	libop/copy_name.h \
	libop/daemonrc.h \
	libop/daemonrc_keys.h \
	libop/daemonrc_read.c \
	libop/daemonrc_user.c \
	libop/daemonrc_write.c \
	libop/event.c \
	libop/event.h \
	libop/file_version.c \
	libop/file_version.h \
	libop/guise.c \
	libop/guise.h \
	libop/identity.c \
	libop/identity.h \
	libop/kernel_identity.c \
	libop/kernel_identity.h \
	libop/kernel_unpack.c \
	libop/kernel_unpack.h \
	libop/layout.h \
	libop/session.c \
	libop/session.h \
	libop/settings.c \
	libop/settings.h \
	libop/settings_limits.c \
	libop/settings_types.h \
	libop/version.h

dist_doc_DATA += doc/events.md

libop_libop_a_SOURCES += \
	libop/events/catalog.c \
	libop/events/catalog.h \
	libop/events/choice.c \
	libop/events/choice.h \
	libop/events/counter.h \
	libop/events/cpu.c \
	libop/events/cpu.h \
	libop/events/explain.c \
	libop/events/generic.c \
	libop/events/libpfm.c \
	libop/events/pmu.c \
	libop/events/pmu.h \
	libop/events/probe.c \
	libop/events/probe.h \
	libop/events/resolve.c \
	libop/events/source.h \
	libop/events/suggest.c \
	libop/events/sysfs.c \
	libop/events/timer.c
