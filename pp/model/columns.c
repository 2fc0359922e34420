/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/columns.h"

#include <inttypes.h>
#include <string.h>

#include "pp/select/list.h"

enum {
	EVENT,
	TGID,
	TID,
	CPU,
	AXES
};

static const struct pp_axis axes[AXES] = {
	[EVENT] = { "event", NULL, 0 },
	[TGID] = { "tgid", "Processes with a thread group ID of",
		   offsetof(struct pp_column, tgid) },
	[TID] = { "tid", "Processes with a thread ID of",
		  offsetof(struct pp_column, tid) },
	[CPU] = { "cpu", "Samples on CPU", offsetof(struct pp_column, cpu) },
};

static uint64_t number_on(const struct pp_axis *axis,
			  const struct pp_column *column)
{
	return *(const uint64_t *)((const char *)column + axis->offset);
}

static int compare_on(const struct pp_axis *axis, const struct pp_column *a,
		      const struct pp_column *b)
{
	if (axis->legend)
		return OP_COMPARE(number_on(axis, a), number_on(axis, b));
	return OP_COMPARE(a->unit_mask, b->unit_mask)	      ?:
		       strcmp(a->event->name, b->event->name) ?:
		       OP_COMPARE(a->event->count, b->event->count);
}

int pp_column_compare(const struct pp_column *a, const struct pp_column *b)
{
	static const int order[] = { CPU, TGID, TID, EVENT };
	int result = 0;

	for (size_t i = 0; !result && i < OP_COUNT(order); i++)
		result = compare_on(&axes[order[i]], a, b);
	return result;
}

const char *pp_axis_value(const struct pp_axis *axis,
			  const struct pp_column *column,
			  char buffer[PP_LABEL_SIZE])
{
	if (!axis->legend)
		snprintf(buffer, PP_LABEL_SIZE, "%s:%" PRIu64,
			 column->event->name, column->event->count);
	else if (number_on(axis, column) == PP_ALL)
		return "all";
	else
		snprintf(buffer, PP_LABEL_SIZE, "%" PRIu64,
			 number_on(axis, column));
	return buffer;
}

static bool varies(const struct pp_profile *profile, const struct pp_axis *axis)
{
	op_vec_for_each(column, &profile->columns)
		if (compare_on(axis, *column, profile->columns.at[0]))
			return true;
	return false;
}

/* Then tgid and tid are one axis. */
static bool only_main_threads(const struct pp_profile *profile)
{
	op_vec_for_each(column, &profile->columns)
		if ((*column)->tgid != (*column)->tid)
			return false;
	return true;
}

static struct op_error *conflict(const struct pp_profile *profile,
				 const struct pp_axis *shown,
				 const struct pp_axis *other)
{
	OP_AUTO(pp_list_release) struct pp_list values = { 0 };
	char buffer[PP_LABEL_SIZE];

	op_vec_for_each(column, &profile->columns)
		pp_list_add(&values, pp_axis_value(shown, *column, buffer));

	/* One sentence, as scripts know it. Events never merge. */
	return op_error_new(
		0, NULL,
		"Already displaying results for parameter %s with values: %s, "
		"which conflicts with parameter %s. "
		"Suggestion: specify %s: or --merge %s",
		shown->tag, pp_list_text(&values), other->tag, shown->tag,
		shown->legend ? shown->tag : other->tag);
}

struct op_error *pp_axis_find(const struct pp_profile *profile,
			      const struct pp_axis **ret)
{
	const struct pp_axis *found = NULL;

	for (const struct pp_axis *axis = axes; axis < axes + AXES; axis++) {
		if (!varies(profile, axis) ||
		    (axis == &axes[TGID] && only_main_threads(profile)))
			continue;
		if (found)
			return conflict(profile, found, axis);
		found = axis;
	}
	*ret = found ?: &axes[EVENT];
	return NULL;
}

#define INCOMPATIBLE "profile classes are incompatible: "

/* Threads and processes have other numbers in each run, so go by position. */
static bool axes_match(const struct pp_axis *a, const struct pp_axis *b)
{
	return (a == &axes[TGID] ? &axes[TID] : a) ==
	       (b == &axes[TGID] ? &axes[TID] : b);
}

static struct op_error *match_events(const struct pp_column *a,
				     const struct pp_column *b)
{
	char first[PP_LABEL_SIZE], second[PP_LABEL_SIZE];

	if (strcmp(a->event->name, b->event->name) == 0 &&
	    a->event->count == b->event->count)
		return NULL;
	return op_error_new(0, "compare recordings of one event and count",
			    INCOMPATIBLE "the first has %s, the second %s",
			    pp_axis_value(&axes[EVENT], a, first),
			    pp_axis_value(&axes[EVENT], b, second));
}

struct op_error *pp_columns_match(const struct pp_profile *first,
				  const struct pp_profile *second)
{
	const struct pp_axis *a = axes, *b = axes;
	size_t count = first->columns.count;

	OP_TRY(pp_axis_find(first, &a));
	OP_TRY(pp_axis_find(second, &b));
	if (count != second->columns.count || !axes_match(a, b))
		return op_error_new(
			0, "select, or use --merge, until they have the same",
			INCOMPATIBLE
			"the first has %zu column(s) by %s, the second %zu by %s",
			count, a->tag, second->columns.count, b->tag);
	for (size_t i = 0; i < count; i++)
		OP_TRY(match_events(first->columns.at[i],
				    second->columns.at[i]));
	return NULL;
}
