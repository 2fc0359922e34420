/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the events that the settings ask for to those that are recorded. */
#ifndef LIBOP_EVENTS_CHOICE_H
#define LIBOP_EVENTS_CHOICE_H

#include "libop/events/counter.h"

#define OP_EVENT_SPEC_MAX (OP_EVENT_WORD_MAX + 64)

struct op_event_choice {
	struct op_event events[OP_EVENTS_MAX];
	size_t count;
};

/**
 * The cycle counter, at about @frequency_hz samples a second, if it proves to
 * work; else the timer, and then *@why_timer is a note for the user, which the
 * caller owns. @why_timer may be NULL.
 */
struct op_event op_event_default(uint64_t frequency_hz,
				 struct op_error **why_timer);

/**
 * Resolve @specs, or take the default if there are none. It is an error if one
 * cannot be sampled on this machine, whoever asks.
 */
OP_MUST_CHECK struct op_error *op_events_choose(const struct op_strings *specs,
						uint64_t frequency_hz,
						struct op_event_choice *ret,
						struct op_error **why_timer);

/** Only the verdict of op_events_choose(). */
OP_MUST_CHECK struct op_error *op_events_check(const struct op_strings *specs);

/** Write @event with all five fields to @buffer, and return that. */
const char *op_event_spell(const struct op_event *event,
			   char buffer[OP_EVENT_SPEC_MAX]);

/** The same for each of @choice, with spaces between them. */
void op_events_print(FILE *out, const struct op_event_choice *choice);

#endif
