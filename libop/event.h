/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Event specifications: NAME[:COUNT[:MASK[:KERNEL[:USER]]]]. */
#ifndef LIBOP_EVENT_H
#define LIBOP_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"
#include "libutil/vec.h"

#define OP_EVENT_TIMER "TIMER"
#define OP_EVENT_WORD_MAX 128

struct op_event_spec {
	char name[OP_EVENT_WORD_MAX];
	uint64_t count; /* events for each sample; 0 is the event's default */
	char mask[OP_EVENT_WORD_MAX]; /* a number or a name; empty: the default
				       */
	bool kernel, user; /* where it counts */
};

/** Check the syntax of @text, though not that there is such an event. */
OP_MUST_CHECK struct op_error *op_event_parse(const char *text,
					      struct op_event_spec *ret);

/** Add the items of the value @list of --events to @texts, unchecked. */
OP_MUST_CHECK struct op_error *op_event_split(const char *list,
					      struct op_strings *texts);

/** In names, case makes no difference, and a hyphen is an underscore. */
int op_event_fold(char letter);
bool op_event_names_match(const char *a, const char *b);

/** Whether @name is a generic or classic name of the cycle counter. */
bool op_event_is_cycles(const char *name);

#endif
