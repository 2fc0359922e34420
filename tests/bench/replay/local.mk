# SPDX-License-Identifier: GPL-2.0-or-later
noinst_PROGRAMS += tests/bench/replay/capture tests/bench/replay/replay
tests_bench_replay_capture_SOURCES = $(daemon_operf_operf_SOURCES) \
	tests/bench/replay/capture.c tests/bench/replay/tape.h
tests_bench_replay_capture_LDADD = $(daemon_operf_operf_LDADD)
tests_bench_replay_capture_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=opd_counts_add,--wrap=opd_kernel_resolve,--wrap=opd_tracer_trace
tests_bench_replay_replay_SOURCES = daemon/options.c \
	tests/bench/replay/device.c tests/bench/replay/device.h \
	tests/bench/replay/replay.c
tests_bench_replay_replay_LDADD = $(daemon_oprofiled_LDADD)
tests_bench_replay_replay_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=ioctl,--wrap=mmap,--wrap=open,--wrap=opd_perf_open
