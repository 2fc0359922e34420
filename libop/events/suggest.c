/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names that are nearest to a misspelt one. */
#include <string.h>

#include "libop/events/source.h"

#define SUGGESTIONS_MAX 3

struct nearest {
	const char *typed;
	size_t distance; /* of @names; at first, the most that is allowed */
	struct op_strings names;
};

/* The letters to add, drop or change, to turn @a into @b. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[OP_EVENT_WORD_MAX], length = strnlen(a, OP_COUNT(row) - 1);

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *b; b++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t change = diagonal + (op_event_fold(a[i - 1]) !=
						    op_event_fold(*b));

			diagonal = row[i];
			row[i] = OP_MIN(change, OP_MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static struct op_error *consider(void *context,
				 const struct op_event_info *info)
{
	struct nearest *nearest = context;
	size_t distance = edit_distance(nearest->typed, info->name);

	/* Part of a name is as near as a slip of two letters. */
	if (strlen(nearest->typed) > 3 &&
	    strcasestr(info->name, nearest->typed))
		distance = OP_MIN(distance, 2);
	if (distance < nearest->distance) {
		nearest->distance = distance;
		op_strings_release(&nearest->names);
	}
	if (distance > nearest->distance ||
	    nearest->names.count == SUGGESTIONS_MAX ||
	    op_strings_contain(&nearest->names, info->name))
		return NULL;
	return op_strings_add(&nearest->names, info->name) ? NULL :
							     op_error_nomem();
}

struct op_error *op_event_unknown(const struct op_pmus *pmus, const char *name)
{
	struct nearest nearest = { name, 1 + strlen(name) / 3, { 0 } };
	struct op_error *err = op_error_new(
		0, "ophelp lists the events of this machine", "no event '%s'%s",
		name, pmus->count ? "" : " on this machine, which has no PMU");

	op_error_free(op_event_sources_list(pmus, consider, &nearest));

	char **at = nearest.names.at;
	size_t count = nearest.names.count;
	if (count)
		err = op_error_advise(
			err, "did you mean %s%s%s%s%s? ophelp lists them all",
			at[0], count > 1 ? " or " : "", count > 1 ? at[1] : "",
			count > 2 ? " or " : "", count > 2 ? at[2] : "");
	op_strings_release(&nearest.names);
	return err;
}
