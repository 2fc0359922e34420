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
