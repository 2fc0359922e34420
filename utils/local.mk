# SPDX-License-Identifier: GPL-2.0-or-later
bin_PROGRAMS += utils/opcontrol/opcontrol
utils_opcontrol_opcontrol_SOURCES = \
	utils/opcontrol/call.c \
	utils/opcontrol/call.h \
	utils/opcontrol/command.c \
	utils/opcontrol/command.h \
	utils/opcontrol/config.c \
	utils/opcontrol/config.h \
	utils/opcontrol/daemon.c \
	utils/opcontrol/daemon.h \
	utils/opcontrol/holders.c \
	utils/opcontrol/holders.h \
	utils/opcontrol/main.c \
	utils/opcontrol/module.c \
	utils/opcontrol/module.h \
	utils/opcontrol/program.c \
	utils/opcontrol/program.h \
	utils/opcontrol/samples.c \
	utils/opcontrol/start.c \
	utils/opcontrol/status.c \
	utils/opcontrol/stop.c \
	utils/opcontrol/verbs.c \
	utils/opcontrol/verbs.h
dist_man_MANS += doc/opcontrol.1
