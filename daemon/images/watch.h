/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hears from perf_event when kernel code comes and goes, whichever collector
 * samples: modules by their tracepoints, and generated code by its KSYMBOL
 * records. Both are told before the code first runs, and before its memory is
 * freed.
 */
#ifndef DAEMON_IMAGES_WATCH_H
#define DAEMON_IMAGES_WATCH_H

#include "daemon/privilege/opener.h"

struct opd_watch;

struct opd_change {
	enum {
		OPD_MODULE_CAME,
		OPD_MODULE_WENT,
		OPD_CODE_CAME,
		OPD_CODE_WENT,
	} kind;
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint64_t start, size; /* not of modules */
	const char *name;
};

/** This needs privilege. NULL if the kernel refuses. */
struct opd_watch *opd_watch_open(struct opd_opener *opener);
void opd_watch_close(struct opd_watch *watch);

/** For poll(): readable when there is a change. */
int opd_watch_fd(const struct opd_watch *watch);

/** False on a kernel that has no tracepoints, or forbids them. */
bool opd_watch_hears_modules(const struct opd_watch *watch);

enum opd_watch_state {
	OPD_WATCH_WHOLE,
	OPD_WATCH_GAP, /* changes since the last call may be missing */
	OPD_WATCH_BROKEN, /* and later ones would be: close it */
};

/**
 * Pass on the changes before @time_ns, which has passed, in their order. Unless
 * the result is OPD_WATCH_WHOLE, they are dropped instead.
 */
enum opd_watch_state
opd_watch_read(struct opd_watch *watch, uint64_t time_ns,
	       void (*visit)(void *context, const struct opd_change *change),
	       void *context);

#endif
