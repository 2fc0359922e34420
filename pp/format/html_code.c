/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/html_code.h"

#include <string.h>

#include "pp/annotate/assembly_model.h"
#include "pp/annotate/source_text.h"

#define HOT_PERCENT 0.25
/* Of a longer function, only the instructions near a sample are listed. */
#define WHOLE_INSTRUCTIONS 500
#define NEAR_INSTRUCTIONS 8
#define NEAR_LINES 3

struct file {
	const char *name;
	const struct pp_image *image;
	struct op_tally lines; /* those to show, as keys */
};

struct lister {
	struct pp_json *json;
	struct op_tally *numbers;
	uint64_t listings;
	OP_VEC(struct file) files;
	struct op_map file_numbers; /* by name, from 1 */
};

/* The number of the file of @at, or 0 without memory. */
static size_t want_line(struct lister *lister, const struct pp_image *image,
			struct pp_location at)
{
	size_t *number = op_map_ensure(&lister->file_numbers, at.file,
				       strlen(at.file), sizeof(*number));
	struct file file = { .name = at.file, .image = image };

	if (!number || (!*number && !op_vec_push(&lister->files, file)))
		return 0;
	*number = *number ?: lister->files.count;
	for (int64_t line = OP_MAX((int64_t)at.line - NEAR_LINES, 1);
	     line <= (int64_t)at.line + NEAR_LINES; line++)
		if (!op_tally_add(&lister->files.at[*number - 1].lines, line,
				  1))
			return 0;
	return *number;
}

static bool is_listed(const struct pp_rows *instructions, size_t index)
{
	size_t end = OP_MIN(index + NEAR_INSTRUCTIONS + 1, instructions->count);

	for (size_t i = index - OP_MIN(index, (size_t)NEAR_INSTRUCTIONS);
	     i < end; i++)
		if (instructions->at[i].cells.count)
			return true;
	return instructions->count <= WHOLE_INSTRUCTIONS;
}

static bool write_instruction(struct lister *lister, const struct pp_row *row,
			      size_t index)
{
	struct pp_json *json = lister->json;
	struct pp_location at = row->place->location;
	bool located = at.file && at.line;
	size_t file = located ? want_line(lister, row->image, at) : 0;

	pp_json_array(json, NULL);
	pp_json_number(json, NULL, index + 1);
	pp_json_address(json, NULL, row->place->address);
	pp_json_text(json, NULL, row->instruction);
	pp_json_number(json, NULL, file);
	pp_json_number(json, NULL, at.line);
	pp_json_end(json);
	return file || !located;
}

static bool number_code(struct lister *lister, const struct pp_code *code)
{
	op_vec_for_each(place, &code->places) {
		size_t index = pp_code_find(code, (*place)->offset) -
			       code->instructions.at;

		if (!op_tally_add(lister->numbers, (uintptr_t)*place,
				  index + 1))
			return false;
	}
	return op_tally_add(lister->numbers, (uintptr_t)code->symbol,
			    ++lister->listings);
}

static bool write_listing(struct lister *lister, const struct pp_row *row,
			  const struct op_error *problem)
{
	struct pp_json *json = lister->json;

	pp_json_object(json, NULL);
	pp_json_text(json, "problem", problem ? problem->cause : NULL);
	pp_json_array(json, "instructions");
	for (size_t i = 0; i < row->children.count; i++)
		if (is_listed(&row->children, i) &&
		    !write_instruction(lister, &row->children.at[i], i))
			return false;
	pp_json_end(json);
	pp_json_end(json);
	return true;
}

static bool write_listings(struct lister *lister,
			   const struct pp_assembly *assembly)
{
	const struct pp_row *row = assembly->rows.at;

	pp_json_array(lister->json, "listings");
	op_vec_for_each(work, &assembly->images)
		op_vec_for_each(code, &work->codes)
			if (!number_code(lister, code) ||
			    !write_listing(lister, row++, work->problem))
				return false;
	pp_json_end(lister->json);
	return true;
}

/* The remedies are options of opannotate. */
static void write_cause(void *json, const struct op_error *warning)
{
	pp_json_text(json, NULL, warning->cause);
}

static void write_file(struct pp_json *json, const struct file *file,
		       const struct pp_annotate_request *request)
{
	const struct op_warnings problems = { write_cause, json };
	OP_AUTO(pp_list_release) struct pp_list missing = { 0 };
	OP_AUTO(pp_source_text_release) struct pp_source_text text = { 0 };
	const struct pp_annotation annotation = { .request = request,
						  .warnings = &problems,
						  .missing = &missing };

	pp_json_object(json, NULL);
	pp_json_text(json, "name", file->name);
	pp_json_array(json, "problems");
	pp_source_text_read(&text, &annotation, file->image, file->name);
	op_warn(&problems, pp_source_explain_missing(&missing));
	pp_json_end(json);
	pp_json_array(json, "lines");
	for (size_t line = 1; line <= text.lines.count; line++) {
		if (!op_tally_get(&file->lines, line))
			continue;
		pp_json_array(json, NULL);
		pp_json_number(json, NULL, line);
		pp_json_text(json, NULL, pp_source_text_line(&text, line));
		pp_json_end(json);
	}
	pp_json_end(json);
	pp_json_end(json);
}

static void release_lister(struct lister *lister)
{
	op_vec_for_each(file, &lister->files)
		op_tally_release(&file->lines);
	op_vec_release(&lister->files);
	op_map_release(&lister->file_numbers, free);
}
OP_DEFINE_AUTO_VALUE(struct lister, release_lister)

struct op_error *pp_html_code(struct pp_json *json,
			      const struct pp_report *report,
			      const struct pp_profile *profile,
			      struct op_tally *numbers)
{
	struct pp_annotate_request request = { .view = *report->view };
	const struct pp_disassembler how = { .search = &report->query->search,
					     .objdump_params =
						     &request.objdump_params };
	OP_AUTO(pp_annotation_release)
	struct pp_annotation annotation = { .request = &request,
					    .profile = profile };
	OP_AUTO(pp_assembly_release) struct pp_assembly assembly = { 0 };
	OP_AUTO(release_lister)
	struct lister lister = { .json = json, .numbers = numbers };

	if (request.view.threshold == 0)
		request.view.threshold = HOT_PERCENT;
	OP_TRY(pp_annotation_build(&annotation));
	OP_TRY(pp_assembly_build(&assembly, &annotation, &how));
	OP_TRY(pp_assembly_locate(&assembly, how.search));
	if (!write_listings(&lister, &assembly))
		return op_error_nomem();
	pp_json_array(json, "files");
	op_vec_for_each(file, &lister.files)
		write_file(json, file, &request);
	pp_json_end(json);
	return NULL;
}
