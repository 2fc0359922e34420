# SPDX-License-Identifier: GPL-2.0-or-later
daemon_libdaemon_a_SOURCES += \
	daemon/maps/cgroup.c \
	daemon/maps/cgroup.h \
	daemon/maps/files.c \
	daemon/maps/files.h \
	daemon/maps/maps.c \
	daemon/maps/maps.h \
	daemon/maps/moved.c \
	daemon/maps/moved.h \
	daemon/maps/place.c \
	daemon/maps/proc.c \
	daemon/maps/proc.h \
	daemon/maps/seed.c \
	daemon/maps/space.c \
	daemon/maps/space.h \
	daemon/maps/tasks.c \
	daemon/maps/tasks.h
