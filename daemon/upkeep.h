/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Compacts the current session, and holds it to --max-size and --max-age. The
 * slow parts run on other threads, so that sampling never waits for them. All
 * of these are for the recorder's own thread.
 */
#ifndef DAEMON_UPKEEP_H
#define DAEMON_UPKEEP_H

#include <pthread.h>

#include "daemon/images/copier.h"
#include "daemon/log.h"
#include "libdb/compact.h"

enum opd_upkeep_phase {
	OPD_UPKEEP_IDLE,
	OPD_UPKEEP_MEASURING, /* the copier sweeps */
	OPD_UPKEEP_RUNNING, /* the thread writes a step's files */
	OPD_UPKEEP_ENDING, /* it deletes those that are not needed */
};

struct opd_upkeep {
	struct opd_copier *copier; /* it knows the limit on size */
	struct opd_log *log;
	uint64_t max_age_ms;
	uint64_t due_ns; /* when to call opd_upkeep_advance(); sooner is
			    harmless */
	/* The rest is upkeep.c's own, and all zero at first. */
	enum opd_upkeep_phase phase;
	pthread_t thread;
	struct odb_step *step;
	uint64_t ticket;
	uint64_t measured_ns; /* 0: the measure is out of date */
	uint64_t measured_in_use;
	uint64_t retry_ns; /* after a failure */
	bool failing, crowded; /* the log already says so */
};

/**
 * Do what needs no waiting. @writer is NULL while there is no session. True if
 * it was cut, with what odb_writer_cut() says that this entails.
 */
bool opd_upkeep_advance(struct opd_upkeep *upkeep, struct odb_writer *writer);

/** Sessions may have been saved or removed. */
void opd_upkeep_remeasure(struct opd_upkeep *upkeep);

/** Give up the step that is under way, so that the writer can be closed. */
void opd_upkeep_halt(struct opd_upkeep *upkeep);

#endif
