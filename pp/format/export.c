/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/export.h"

#include <inttypes.h>
#include <string.h>

#include "pp/format/utf8.h"
#include "pp/model/row.h"

static int compare_stacks(const struct pp_path_count *a,
			  const struct pp_path_count *b)
{
	return OP_COMPARE(a->stack->application->index, b->stack->application->index) ?:
		       OP_COMPARE(a->path, b->path);
}

static int by_stack_and_column(const void *left, const void *right)
{
	const struct pp_path_count *a = left, *b = right;

	return compare_stacks(a, b) ?:
				      OP_COMPARE(a->stack->column->index,
						 b->stack->column->index);
}

uint64_t pp_export_take_run(const struct pp_paths *paths, size_t *at)
{
	const struct pp_path_count *counts = paths->counts.at;
	uint64_t sum = 0;

	for (size_t first = *at;
	     *at < paths->counts.count &&
	     !by_stack_and_column(&counts[first], &counts[*at]);
	     ++*at)
		sum = op_add_saturating(sum, counts[*at].stack->count);
	return sum;
}

/* A stack stays, in all its columns, if it reaches @threshold in one. */
static void keep_from(struct pp_paths *paths, const uint64_t *totals,
		      double threshold)
{
	struct pp_path_count *counts = paths->counts.at;
	size_t kept = 0;

	for (size_t end = 0; end < paths->counts.count;) {
		size_t first = end;
		bool reaches = false;

		while (end < paths->counts.count &&
		       !compare_stacks(&counts[first], &counts[end])) {
			uint64_t total =
				totals[counts[end].stack->column->index];

			reaches |= pp_percent(pp_export_take_run(paths, &end),
					      total) >= threshold;
		}
		while (reaches && first < end)
			counts[kept++] = counts[first++];
	}
	paths->counts.count = kept;
}

struct op_error *pp_export_paths(const struct pp_profile *profile,
				 const struct pp_view *view,
				 struct pp_paths *paths)
{
	OP_AUTO(free)
	uint64_t *totals = calloc(profile->columns.count + 1, sizeof(*totals));
	if (!totals)
		return op_error_nomem();

	OP_TRY(pp_paths_build(profile, view, paths));
	op_vec_for_each(count, &paths->counts) {
		uint64_t *total = &totals[count->stack->column->index];

		*total = op_add_saturating(*total, count->stack->count);
	}
	op_vec_sort(&paths->counts, by_stack_and_column);
	keep_from(paths, totals, view->threshold);
	return NULL;
}

bool pp_function_is_named(const struct pp_function *function)
{
	return function->symbol &&
	       function->symbol != &function->image->symbols.at[PP_NO_SYMBOL] &&
	       !pp_symbol_is_nameless(function->symbol);
}

bool pp_steps_add(struct pp_steps *steps, const struct pp_profile *profile,
		  const struct pp_paths *paths, uint32_t node)
{
	const struct pp_frame *frame = &profile->stacks.frames.at[node - 1];
	uint32_t path = paths->of_node[node - 1];
	struct pp_step step = { .function = pp_path_function(paths, path) };
	if (!frame->image)
		return op_vec_push(steps, step);

	step.place = pp_frame_place(frame);
	step.location = step.place->location;
	for (uint32_t at = step.place->inlined_at; op_vec_push(steps, step);) {
		const struct pp_inlining *call =
			pp_image_inlining(frame->image, at);
		if (!call)
			return true;

		path = paths->paths.at[path - 1].parent;
		step.function = pp_path_function(paths, path);
		step.location = call->location;
		at = call->inlined_at;
	}
	return false;
}

bool pp_same_event(const struct pp_column *a, const struct pp_column *b)
{
	return a->unit_mask == b->unit_mask &&
	       a->event->count == b->event->count &&
	       strcmp(a->event->name, b->event->name) == 0;
}

const char *pp_event_label(const struct pp_profile *profile,
			   const struct pp_column *column,
			   char buffer[PP_LABEL_SIZE])
{
	const struct odb_event *event = column->event;

	op_vec_for_each(other, &profile->columns) {
		if (strcmp((*other)->event->name, event->name) != 0 ||
		    pp_same_event(*other, column))
			continue;
		snprintf(buffer, PP_LABEL_SIZE, "%.200s:%" PRIu64 ":%" PRIu64,
			 event->name, event->count, event->unit_mask);
		return buffer;
	}
	return event->name;
}

bool pp_column_is_time(const struct pp_column *column)
{
	return column->period && column->event->unit == ODB_UNIT_NANOSECONDS;
}

int64_t pp_column_amount(const struct pp_column *column, uint64_t count)
{
	int64_t amount;

	return __builtin_mul_overflow(count, column->period ?: 1, &amount) ?
		       INT64_MAX :
		       amount;
}

uint32_t pp_texts_number(struct pp_texts *texts, const char *text)
{
	size_t known = texts->numbers.count;
	uint32_t *number = op_map_ensure(&texts->numbers, text, strlen(text),
					 sizeof(*number));
	if (number && texts->numbers.count == known)
		return *number;

	char *printable = pp_utf8_escape(text, pp_utf8_printable_size);
	if (number && printable && op_vec_push(&texts->printable, printable))
		return *number = texts->printable.count - 1;
	free(printable);
	texts->failed = true;
	return 0;
}

void pp_texts_release(struct pp_texts *texts)
{
	op_strings_release(&texts->printable);
	op_map_release(&texts->numbers, free);
}
