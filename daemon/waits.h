/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Waiting time, for both collectors. A wait outlasts the drain that saw it
 * begin, so its collector keeps its site, and counts it in parts: at each drain
 * that settles, and at its end.
 */
#ifndef DAEMON_WAITS_H
#define DAEMON_WAITS_H

#include "daemon/collect/collector.h"

/**
 * Append the OPD_WAIT_EVENTS to those of @collector, which has room for them.
 * @description is static text that says why there are no stacks, or NULL.
 */
void opd_waits_add_events(struct opd_collector *collector,
			  const char *description);

/** The last digits of a time, made into as good as a random number. */
static inline uint64_t opd_scramble(uint64_t time_ns)
{
	return time_ns * 0x9e3779b97f4a7c15ULL >> 24;
}

/** Where a thread left its CPU. It holds its images. */
struct opd_site;

/** A copy of the place and the stack of @sample. NULL without memory. */
struct opd_site *opd_site_new(const struct opd_sample *sample);
/** Returns @site, which must then be freed once more. */
struct opd_site *opd_site_share(struct opd_site *site);
/** NULL is allowed. */
void opd_site_free(struct opd_site *site);

/** Whether @site is @outer, but for further frames at its inner end. */
bool opd_site_extends(const struct opd_site *site,
		      const struct opd_site *outer);

/** A wait or a part of one, or several at one site. Pointers are borrowed. */
struct opd_wait {
	enum odb_wait kind;
	uint64_t start_ns, end_ns; /* CLOCK_MONOTONIC */
	/* The time that it stands for: its length, unless it was sampled. */
	uint64_t weight_ns;
	const struct opd_site *site; /* NULL: the unknown image, and no stack */
	/* These three are as in struct opd_sample. A site has an application.
	 */
	struct opd_thread *thread;
	struct opd_image *application;
	uint32_t cpu;
};

/**
 * Enter @wait in the ledger as taken, and count it for the events that
 * opd_waits_add_events() gave @collector. Its weight is rounded up or down to
 * microseconds, without bias; if that leaves none, nothing is done.
 */
void opd_waits_count(const struct opd_pipeline *pipeline,
		     const struct opd_collector *collector,
		     const struct opd_wait *wait);

#endif
