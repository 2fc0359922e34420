/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the formats of other profilers' viewers share: stacks, units and text.
 */
#ifndef PP_FORMAT_EXPORT_H
#define PP_FORMAT_EXPORT_H

#include "pp/model/columns.h"
#include "pp/model/paths.h"

#define PP_EXPORTER PACKAGE_NAME " " PACKAGE_VERSION

/**
 * Like pp_paths_build(), but without the counts below the threshold of @view.
 * They are ordered by application, path and column.
 */
OP_MUST_CHECK struct op_error *pp_export_paths(const struct pp_profile *profile,
					       const struct pp_view *view,
					       struct pp_paths *paths);

/** Add up the run of counts at *@at that share application, path and column. */
uint64_t pp_export_take_run(const struct pp_paths *paths, size_t *at);

/** Whether a real symbol gives @function its name. */
bool pp_function_is_named(const struct pp_function *function);

/** A function of a stack, and where in it the thread was. */
struct pp_step {
	const struct pp_function *function;
	const struct pp_place *place; /* NULL for PP_CUT_NAME */
	struct pp_location location;
};

struct pp_steps {
	struct pp_step *at;
	size_t count, room;
};

/** Append those of the frame @node, innermost first. False without memory. */
OP_MUST_CHECK bool pp_steps_add(struct pp_steps *steps,
				const struct pp_profile *profile,
				const struct pp_paths *paths, uint32_t node);

/** Whether two columns differ at most in process, thread and CPU. */
bool pp_same_event(const struct pp_column *a, const struct pp_column *b);

/** The event's name; NAME:COUNT:MASK if another of @profile has that too. */
const char *pp_event_label(const struct pp_profile *profile,
			   const struct pp_column *column,
			   char buffer[PP_LABEL_SIZE]);

/** Whether the counts of @column stand for nanoseconds. */
bool pp_column_is_time(const struct pp_column *column);

/** The nanoseconds or events that @count stands for; at most INT64_MAX. */
int64_t pp_column_amount(const struct pp_column *column, uint64_t count);

/** Texts, numbered from 0 as they are met. All zero is the empty table. */
struct pp_texts {
	struct op_strings printable; /* by number; see pp_utf8_escape() */
	struct op_map numbers;
	bool failed; /* for lack of memory, so some numbers are wrong */
};

uint32_t pp_texts_number(struct pp_texts *texts, const char *text);
void pp_texts_release(struct pp_texts *texts);

#endif
