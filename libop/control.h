/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The daemon's control socket, in the session directory: SOCK_SEQPACKET, one
 * request and one reply for each connection. A request is the name of a verb,
 * and for some, a space and a value.
 * A reply is "ok" and a body, or "error", a cause and a remedy, each ended by
 * a NUL. The reply comes when the effect is complete.
 */
#ifndef LIBOP_CONTROL_H
#define LIBOP_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

#include "libutil/error.h"

#define OP_CONTROL_MESSAGE_MAX 65536

/* Any user may ask these two. */
/**
 * The body has a line KEY=VALUE for each of: pid, state (running or paused),
 * collector (module or perf), target (a pid; 0 for the system), started (1 once
 * sampling has been on), and the session's taken, stored and lost, counting
 * what is not flushed yet; events (specifications, with spaces between them);
 * lost_CAUSE for each odb_loss_key(), without_DETAIL for each
 * odb_detail_key(), and throttled_ns; cpu_ns and
 * memory_bytes; recent_ns, and the recent_taken and recent_cpu_ns of that time;
 * the settings max_size and max_age_ms;
 * and stacks, warning0 and warning1, if there are any, each a line for the
 * user.
 */
#define OP_VERB_STATUS "status"
/** Commit every sample taken so far. */
#define OP_VERB_DUMP "dump"

/* Only the daemon's owner and root may ask the rest. */
#define OP_VERB_START "start"
/** Stop sampling, and dump. */
#define OP_VERB_STOP "stop"
/** Stop and exit. The daemon is gone when its lock is free. */
#define OP_VERB_SHUTDOWN "shutdown"
/**
 * Dump, then leave samples/current alone until the connection closes, and open
 * it anew after that. Sampling goes on meanwhile.
 */
#define OP_VERB_HOLD "hold"
/** Commit the value, a KEY=VALUE, as a label of the session. */
#define OP_VERB_LABEL "label"
/** Dump, and give that moment the value as its name. */
#define OP_VERB_MARK "mark"
/** Dump, and commit the value as a change of the queue; see libdb/queue.h. */
#define OP_VERB_QUEUE "queue"

/** Connect to the daemon of @dir. With no daemon, *@ret is -1. */
OP_MUST_CHECK struct op_error *op_control_connect(const char *dir, int *ret);

/** Give up on a reply after @seconds, with ETIMEDOUT, not after two minutes. */
void op_control_set_patience(int fd, unsigned int seconds);

/**
 * Send @verb and wait for the reply. The caller frees *@body; @body may be
 * NULL. A refusal by the daemon is returned as the error.
 */
OP_MUST_CHECK struct op_error *op_control_ask(int fd, const char *verb,
					      char **body);

/** The value of @key in the body of a reply, for the caller to free, or NULL.
 */
char *op_control_value(const char *body, const char *key);

/** For the daemon, which holds the lock: a new non-blocking listening socket.
 */
OP_MUST_CHECK struct op_error *op_control_listen(const char *dir, int *ret);

/** For the daemon: reply with @err if there is one, else @body. Never blocks.
 */
void op_control_reply(int fd, const struct op_error *err, const char *body);

#endif
