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
	utils/opcontrol/figures.c \
	utils/opcontrol/figures.h \
	utils/opcontrol/holders.c \
	utils/opcontrol/holders.h \
	utils/opcontrol/main.c \
	utils/opcontrol/module.c \
	utils/opcontrol/module.h \
	utils/opcontrol/notes.c \
	utils/opcontrol/program.c \
	utils/opcontrol/program.h \
	utils/opcontrol/samples.c \
	utils/opcontrol/start.c \
	utils/opcontrol/status.c \
	utils/opcontrol/stop.c \
	utils/opcontrol/verbs.c \
	utils/opcontrol/verbs.h
utils_opcontrol_opcontrol_LDADD = pp/libpp.a $(LDADD) $(JSON_LIBS)
dist_man_MANS += doc/opcontrol.1

bin_PROGRAMS += utils/ocount/ocount
utils_ocount_ocount_SOURCES = \
	utils/ocount/counters.c \
	utils/ocount/counters.h \
	utils/ocount/events.c \
	utils/ocount/events.h \
	utils/ocount/main.c \
	utils/ocount/options.c \
	utils/ocount/options.h \
	utils/ocount/report.c \
	utils/ocount/report.h \
	utils/ocount/scale.c \
	utils/ocount/scale.h \
	utils/ocount/target.c \
	utils/ocount/target.h
dist_man_MANS += doc/ocount.1

bin_PROGRAMS += utils/ophelp/ophelp
utils_ophelp_ophelp_SOURCES = \
	utils/ophelp/list.c \
	utils/ophelp/list.h \
	utils/ophelp/main.c \
	utils/ophelp/query.c \
	utils/ophelp/query.h
utils_ophelp_ophelp_LDADD = pp/libpp.a $(LDADD)
dist_man_MANS += doc/ophelp.1
