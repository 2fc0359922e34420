/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * speedscope's JSON: a sampled profile for each column. The shared frames are
 * the functions of the paths, and then the applications, which begin each
 * stack.
 */
#include <inttypes.h>

#include "pp/format/export.h"
#include "pp/format/format.h"
#include "pp/format/json_writer.h"
#include "pp/format/utf8.h"
#include "pp/model/load.h"

#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct sample {
	const struct pp_stack *owners;
	uint32_t path;
	uint64_t count;
};

struct event {
	const struct pp_column *column; /* the first that has it */
	char label[PP_LABEL_SIZE];
};

struct document {
	const struct pp_profile *profile;
	const struct pp_view *view;
	struct pp_json json;
	struct pp_paths paths;
	OP_VEC(struct sample) samples; /* by column */
	struct op_tally applications; /* the frame plus 1, by image */
	OP_VEC(uint32_t) stack;
	OP_VEC(struct event) events;
};

static int by_column(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return OP_COMPARE(a->owners->column->index, b->owners->column->index) ?:
		       OP_COMPARE(a->owners->application->index,
				  b->owners->application->index)	      ?:
		       OP_COMPARE(a->path, b->path);
}

static bool gather_samples(struct document *document)
{
	for (size_t i = 0; i < document->paths.counts.count;) {
		struct pp_path_count first = document->paths.counts.at[i];
		uint64_t count = pp_export_take_run(&document->paths, &i);

		if (!op_vec_push(&document->samples,
				 (struct sample){ first.stack, first.path,
						  count }))
			return false;
	}
	op_vec_sort(&document->samples, by_column);
	return true;
}

static void write_text(struct pp_json *json, const char *key, const char *text)
{
	OP_AUTO(free)
	char *printable = pp_utf8_escape(text, pp_utf8_printable_size);

	json->failed |= !printable;
	pp_json_text(json, key, printable);
}

/* speedscope shows the file, so without a source the image stands there. */
static void write_frame(struct pp_json *json, const char *name,
			const struct pp_image *image, struct pp_location source)
{
	pp_json_object(json, NULL);
	write_text(json, "name", name);
	if (image)
		write_text(json, "file",
			   source.file ?: pp_image_name(image, true));
	if (source.file && source.line)
		pp_json_number(json, "line", source.line);
	pp_json_end(json);
}

static bool write_frames(struct document *document)
{
	struct op_tally *applications = &document->applications;
	struct pp_json *json = &document->json;
	const struct pp_location nowhere = { 0 };
	size_t count = document->paths.functions.count;

	pp_json_object(json, "shared");
	pp_json_array(json, "frames");
	op_vec_for_each(function, &document->paths.functions)
		write_frame(json, function->name, function->image,
			    function->symbol ? function->symbol->location :
					       nowhere);
	op_vec_for_each(sample, &document->samples) {
		const struct pp_image *image = sample->owners->application;

		if (op_tally_get(applications, image->index))
			continue;
		if (!op_tally_add(applications, image->index, ++count))
			return false;
		write_frame(json,
			    pp_image_name(image,
					  document->view->long_filenames),
			    image, nowhere);
	}
	pp_json_end(json);
	pp_json_end(json);
	return true;
}

static bool write_stack(struct document *document, const struct sample *sample)
{
	const struct pp_path *paths = document->paths.paths.at;
	size_t depth = 1;

	for (uint32_t at = sample->path; at; at = paths[at - 1].parent)
		depth++;
	if (!op_vec_reserve(&document->stack, depth))
		return false;

	uint32_t *frames = document->stack.at, *to = frames + depth;
	for (uint32_t at = sample->path; at; at = paths[at - 1].parent)
		*--to = paths[at - 1].function;
	frames[0] = op_tally_get(&document->applications,
				 sample->owners->application->index) -
		    1;
	pp_json_numbers(&document->json, NULL, frames, depth);
	return true;
}

/* Once for each event, since it looks at all columns. NULL without memory. */
static const char *label_of(struct document *document,
			    const struct pp_column *column)
{
	struct event event = { .column = column };
	char buffer[PP_LABEL_SIZE];

	op_vec_for_each(known, &document->events)
		if (pp_same_event(known->column, column))
			return known->label;
	snprintf(event.label, sizeof(event.label), "%s",
		 pp_event_label(document->profile, column, buffer));
	return op_vec_push(&document->events, event) ?
		       document->events.at[document->events.count - 1].label :
		       NULL;
}

static void write_title(struct document *document,
			const struct pp_column *column)
{
	static const char *const tags[] = { "tgid", "tid", "cpu" };
	const uint64_t values[] = { column->tgid, column->tid, column->cpu };
	const char *label = label_of(document, column);
	char title[2 * PP_LABEL_SIZE];
	char *end = title;

	document->json.failed |= !label;
	end += sprintf(end, "%.*s", PP_LABEL_SIZE, label ?: "");
	for (size_t i = 0; i < OP_COUNT(tags); i++)
		if (values[i] != PP_ALL)
			end += sprintf(end, " %s:%" PRIu64, tags[i], values[i]);
	write_text(&document->json, "name", title);
}

static bool write_profile(struct document *document,
			  const struct pp_column *column, size_t first,
			  size_t end)
{
	const struct sample *samples = document->samples.at;
	struct pp_json *json = &document->json;
	uint64_t total = 0;

	pp_json_object(json, NULL);
	pp_json_text(json, "type", "sampled");
	write_title(document, column);
	pp_json_text(json, "unit",
		     pp_column_is_time(column) ? "nanoseconds" : "none");
	pp_json_array(json, "samples");
	for (size_t i = first; i < end; i++)
		if (!write_stack(document, &samples[i]))
			return false;
	pp_json_end(json);
	pp_json_array(json, "weights");
	for (size_t i = first; i < end; i++) {
		pp_json_number(json, NULL,
			       pp_column_amount(column, samples[i].count));
		total = op_add_saturating(total, samples[i].count);
	}
	pp_json_end(json);
	pp_json_number(json, "startValue", 0);
	pp_json_number(json, "endValue", pp_column_amount(column, total));
	pp_json_end(json);
	return true;
}

static bool write_profiles(struct document *document)
{
	size_t end = 0;

	pp_json_array(&document->json, "profiles");
	op_vec_for_each(column, &document->profile->columns) {
		size_t first = end;

		while (end < document->samples.count &&
		       document->samples.at[end].owners->column == *column)
			end++;
		if (!write_profile(document, *column, first, end))
			return false;
	}
	pp_json_end(&document->json);
	return true;
}

static void release_document(struct document *document)
{
	pp_paths_release(&document->paths);
	op_vec_release(&document->samples);
	op_tally_release(&document->applications);
	op_vec_release(&document->stack);
	op_vec_release(&document->events);
}
OP_DEFINE_AUTO_VALUE(struct document, release_document)

static struct op_error *write_speedscope(FILE *out,
					 const struct pp_report *report)
{
	OP_AUTO(release_document)
	struct document document = { .profile = report->profile,
				     .view = report->view,
				     .json.out = out };

	OP_TRY(pp_export_paths(report->profile, report->view, &document.paths));
	pp_json_object(&document.json, NULL);
	pp_json_text(&document.json, "$schema", SCHEMA);
	pp_json_text(&document.json, "exporter", PP_EXPORTER);
	if (!gather_samples(&document) || !write_frames(&document) ||
	    !write_profiles(&document))
		return op_error_nomem();
	return pp_json_finish(&document.json);
}

const struct pp_format pp_format_speedscope = { .name = "speedscope",
						.needs = PP_NEED_STACKS,
						.all_columns = true,
						.write = write_speedscope };
