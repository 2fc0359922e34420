/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What opcontrol can be asked to do. Each returns when its effect is complete.
 */
#ifndef UTILS_OPCONTROL_VERBS_H
#define UTILS_OPCONTROL_VERBS_H

#include "libdb/session.h"
#include "utils/opcontrol/call.h"
#include "utils/opcontrol/daemon.h"

enum verb_trait {
	VERB_OVERRIDES = 1, /* wins over all else on the command line */
	VERB_STANDS_ALONE = 2, /* its call is not prepared */
	VERB_READS_SETTINGS =
		4, /* all of them, not just the session directory */
	VERB_SAVES = 8, /* the settings given with it */
	VERB_STARTS = 16,
	VERB_PUBLIC = 32, /* any user may ask it of the system's daemon */
	VERB_TAKES_LABELS = 64, /* they are stored before it runs */
};

struct verb {
	const char *name;
	char letter;
	struct op_error *(*run)(struct call *call);
	unsigned int traits; /* enum verb_trait */
	const char *argument, *help;
};

/** Ended by a row without a name. */
extern const struct verb verbs[];

/** What a call with settings and no verb does. */
extern const struct verb setup_verb;

/** What a call with labels and no verb does. */
extern const struct verb label_verb;

/** How long a daemon that may be flushing to a slow disk has to answer. */
#define VERB_PATIENCE_S 60

/** The state of the daemon that @call means. */
static inline struct op_error *verb_query(const struct call *call,
					  struct daemon_state *ret)
{
	return daemon_query(call->dir, call->command->target, VERB_PATIENCE_S,
			    ret);
}

/* start.c */
struct op_error *verb_setup(struct call *call);
struct op_error *verb_init(struct call *call);
struct op_error *verb_start_daemon(struct call *call);
struct op_error *verb_start(struct call *call);

/* stop.c */
void pass_on_warnings(const struct call *call,
		      const struct daemon_state *state);
struct op_error *verb_stop(struct call *call);
struct op_error *verb_shutdown(struct call *call);
struct op_error *verb_deinit(struct call *call);

/* samples.c */
struct op_error *verb_dump(struct call *call);
struct op_error *verb_save(struct call *call);
struct op_error *verb_reset(struct call *call);

/** Run @change while no daemon writes to the session directory. */
struct op_error *
change_under_hold(const struct call *call,
		  struct op_error *(*change)(const struct call *));

/* notes.c */
struct op_error *verb_label(struct call *call);
struct op_error *verb_mark(struct call *call);

/** Store the labels of the command line, if it has any. */
struct op_error *store_labels(const struct call *call);

/** Open the session that @call means: the current one, but for --session. */
struct op_error *open_session(const struct call *call,
			      struct odb_session **ret);

/** Show its labels and marks. */
void print_notes(const struct odb_session *session);

/* status.c */
struct op_error *verb_status(struct call *call);

/** Warn if the daemon @pid does not have the settings of @call. */
void warn_of_pending_settings(const struct call *call, pid_t pid);

#endif
