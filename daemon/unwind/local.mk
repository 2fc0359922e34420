# SPDX-License-Identifier: GPL-2.0-or-later
daemon_libdaemon_a_SOURCES += \
	daemon/unwind/bare.c \
	daemon/unwind/bytes.h \
	daemon/unwind/cfi.c \
	daemon/unwind/cfi.h \
	daemon/unwind/expression.c \
	daemon/unwind/expression.h \
	daemon/unwind/machine.h \
	daemon/unwind/row.c \
	daemon/unwind/row.h \
	daemon/unwind/rule.c \
	daemon/unwind/rule.h \
	daemon/unwind/rulebook.c \
	daemon/unwind/rulebook.h \
	daemon/unwind/state.h \
	daemon/unwind/step.c \
	daemon/unwind/tables.c \
	daemon/unwind/tables.h \
	daemon/unwind/trail.c \
	daemon/unwind/trail.h \
	daemon/unwind/unwind.c \
	daemon/unwind/unwind.h \
	daemon/unwind/walk.h

dist_doc_DATA += doc/stacks.md
