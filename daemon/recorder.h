/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The pipeline that oprofiled and operf share: collect, count, and flush to
 * samples/current. It runs in the worker.
 */
#ifndef DAEMON_RECORDER_H
#define DAEMON_RECORDER_H

#include "daemon/log.h"
#include "daemon/privilege/opener.h"
#include "daemon/usage.h"
#include "libdb/records.h"
#include "libop/events/choice.h"
#include "libop/settings.h"

struct opd_recorder;

/** It and all that it points to outlive the recorder. */
struct opd_recorder_config {
	const struct op_settings *settings;
	pid_t target; /* the root of a process tree; 0 for the whole system */
	int cgroup_fd; /* see struct opd_collector_config */
	bool start_on_exec; /* the target waits to exec, and is sampled from
			       then */
	bool durable; /* a flush survives a power cut */
	bool lasting; /* compact the session, and hold it to the limits */
	bool verbose; /* log every flush */
	struct opd_log *log;
	const struct op_warnings *user; /* what the user should see at once */
};

struct opd_status {
	const char *collector;
	const struct op_event_choice *events;
	bool running, started;
	bool saw_load; /* so opd_recorder_warn() names any silent event */
	struct odb_ledger ledger; /* of the session, with what is not flushed */
	const struct opd_usage *usage;
};

/** Open a collector, with sampling off, and then give up privilege. */
OP_MUST_CHECK struct op_error *
opd_recorder_open(struct opd_opener *opener,
		  const struct opd_recorder_config *config,
		  struct opd_recorder **ret);

/** What is not flushed is dropped. NULL is allowed. */
void opd_recorder_close(struct opd_recorder *recorder);
OP_DEFINE_AUTO(struct opd_recorder, opd_recorder_close)

/* Each of these three may be repeated. */
OP_MUST_CHECK struct op_error *
opd_recorder_start(struct opd_recorder *recorder);
/** Stop sampling, flush, and give the user opd_recorder_warn(). */
OP_MUST_CHECK struct op_error *opd_recorder_stop(struct opd_recorder *recorder);
/** Commit every sample taken so far, with the copies of their images. On
 * failure they are counted as lost. */
OP_MUST_CHECK struct op_error *
opd_recorder_flush(struct opd_recorder *recorder);

/** Commit @text, a change of the session's queue; see libdb/queue.h. */
OP_MUST_CHECK struct op_error *opd_recorder_queue(struct opd_recorder *recorder,
						  const char *text);
/** Commit the label @text, a KEY=VALUE. */
OP_MUST_CHECK struct op_error *opd_recorder_label(struct opd_recorder *recorder,
						  const char *text);
/** Flush, and call the end of that span @name. */
OP_MUST_CHECK struct op_error *opd_recorder_mark(struct opd_recorder *recorder,
						 const char *name);

/** While @held, leave the session alone; afterwards, open it anew. */
void opd_recorder_hold(struct opd_recorder *recorder, bool held);

struct opd_status opd_recorder_status(struct opd_recorder *recorder);

/** Whether the target, which there must be, and all its heirs have ended. */
bool opd_recorder_target_is_gone(struct opd_recorder *recorder);

/**
 * Tell of events that have recorded nothing under load, of throttling, of
 * flushes that fail, and of saved sessions that leave no room.
 */
void opd_recorder_warn(struct opd_recorder *recorder,
		       const struct op_warnings *to);

struct pollfd;

#define OPD_RECORDER_WAITS 2

/**
 * Go on recording until one of the @count @waits is ready. The array has room
 * for OPD_RECORDER_WAITS more. A flush that fails is logged, and recording goes
 * on.
 */
OP_MUST_CHECK struct op_error *opd_recorder_wait(struct opd_recorder *recorder,
						 struct pollfd *waits,
						 size_t count);

#endif
