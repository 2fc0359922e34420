# SPDX-License-Identifier: GPL-2.0-or-later
noinst_LIBRARIES += daemon/libdaemon.a
daemon_libdaemon_a_SOURCES = \
	daemon/clients.c \
	daemon/clients.h \
	daemon/counts.c \
	daemon/counts.h \
	daemon/budget.c \
	daemon/budget.h \
	daemon/upkeep.c \
	daemon/upkeep.h \
	daemon/stack.h \
	daemon/stacks.c \
	daemon/stacks.h \
	daemon/images/bpf.c \
	daemon/images/bpf.h \
	daemon/images/code-names.c \
	daemon/images/code-names.h \
	daemon/images/copier.c \
	daemon/images/copier.h \
	daemon/images/generated.c \
	daemon/images/generated.h \
	daemon/images/images.c \
	daemon/images/images.h \
	daemon/images/kallsyms.c \
	daemon/images/kallsyms.h \
	daemon/images/keeper.c \
	daemon/images/keeper.h \
	daemon/images/kernel-text.c \
	daemon/images/kernel-text.h \
	daemon/images/kernel.c \
	daemon/images/kernel.h \
	daemon/images/lookup.c \
	daemon/images/lookup.h \
	daemon/images/module-code.c \
	daemon/images/module-code.h \
	daemon/images/module-symbols.c \
	daemon/images/module-symbols.h \
	daemon/images/modules.c \
	daemon/images/modules.h \
	daemon/images/readers.c \
	daemon/images/readers.h \
	daemon/images/segments.c \
	daemon/images/segments.h \
	daemon/images/store.c \
	daemon/images/store.h \
	daemon/images/symbol-file.c \
	daemon/images/symbol-file.h \
	daemon/images/symbol-list.c \
	daemon/images/symbol-list.h \
	daemon/images/tracepoint.c \
	daemon/images/tracepoint.h \
	daemon/images/vdso.c \
	daemon/images/vdso.h \
	daemon/images/watch.c \
	daemon/images/watch.h \
	daemon/jit/calendar.c \
	daemon/jit/calendar.h \
	daemon/jit/feed.c \
	daemon/jit/feed.h \
	daemon/jit/jit.c \
	daemon/jit/jit.h \
	daemon/jit/parse.c \
	daemon/jit/parse.h \
	daemon/jit/runtime.c \
	daemon/jit/runtime.h \
	daemon/health.c \
	daemon/health.h \
	daemon/idleness.c \
	daemon/idleness.h \
	daemon/log.c \
	daemon/log.h \
	daemon/machine.c \
	daemon/machine.h \
	daemon/privilege/blocked.c \
	daemon/privilege/blocked.h \
	daemon/privilege/broker.c \
	daemon/privilege/broker.h \
	daemon/privilege/grant.c \
	daemon/privilege/grant.h \
	daemon/privilege/mapped.h \
	daemon/privilege/opener.c \
	daemon/privilege/opener.h \
	daemon/privilege/protocol.h \
	daemon/privilege/runtimes.c \
	daemon/privilege/runtimes.h \
	daemon/privilege/split.c \
	daemon/privilege/split.h \
	daemon/recorder-open.c \
	daemon/recorder-state.h \
	daemon/recorder.c \
	daemon/recorder.h \
	daemon/usage.c \
	daemon/usage.h \
	daemon/waits.c \
	daemon/waits.h \
	daemon/tree.c \
	daemon/tree.h \
	daemon/threads.c \
	daemon/threads.h

include daemon/collect/local.mk
include daemon/unwind/local.mk

bin_PROGRAMS += daemon/oprofiled daemon/operf/operf
daemon_oprofiled_SOURCES = \
	daemon/oprofiled.c \
	daemon/options.c \
	daemon/options.h \
	daemon/service.c \
	daemon/service.h
daemon_oprofiled_LDADD = daemon/libdaemon.a $(LDADD)
daemon_operf_operf_SOURCES = \
	daemon/operf/main.c \
	daemon/operf/options.c \
	daemon/operf/options.h \
	daemon/operf/record.c \
	daemon/operf/record.h \
	daemon/operf/values.c \
	daemon/operf/values.h
daemon_operf_operf_LDADD = daemon/libdaemon.a $(LDADD)

dist_man_MANS += doc/operf.1 doc/oprofiled.1
dist_doc_DATA += doc/internals.md
