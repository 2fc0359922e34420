/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/assembly.h"

#include "pp/format/format.h"
#include "pp/symbols/kernel_gaps.h"

static bool has_instructions(const struct pp_assembly *assembly)
{
	op_vec_for_each(row, &assembly->rows)
		op_vec_for_each(child, &row->children)
			if (child->instruction)
				return true;
	return false;
}

/* Naming has said already that a program's file is missing. */
static bool is_news(const struct pp_disassembly *work)
{
	return work->image->file || work->image->saved.count ||
	       work->image->record->kind != ODB_IMAGE_FILE;
}

static struct op_error *tell_problems(struct pp_assembly *assembly,
				      const struct op_warnings *warnings)
{
	struct pp_kernel_gaps gaps = { 0 };
	struct op_error *err = NULL;
	bool fatal = !has_instructions(assembly);

	op_vec_for_each(work, &assembly->images) {
		if (pp_kernel_gaps_take(&gaps, work->image, work->problem))
			continue;
		if (fatal && !err)
			err = OP_MOVE(work->problem);
		else if (is_news(work))
			op_warn(warnings, OP_MOVE(work->problem));
	}

	struct op_error *sum = pp_kernel_gaps_sum(&gaps, PP_NEED_CODE);
	if (fatal && !err)
		return sum;
	op_warn(warnings, sum);
	return err;
}

/* JSON and CSV are those of a report whose details are the instructions. */
static struct op_error *write_data(FILE *out,
				   const struct pp_annotation *annotation,
				   const struct pp_assembly *assembly)
{
	const struct pp_annotate_request *request = annotation->request;
	struct pp_view view = request->view;
	struct pp_report report = { .profile = annotation->profile,
				    .view = &view,
				    .totals = annotation->totals,
				    .rows = assembly->rows };

	view.symbols = view.details = view.assembly = true;
	return request->format == PP_ANNOTATE_JSON ?
		       pp_format_json.write(out, &report) :
		       pp_format_csv.write(out, &report);
}

struct op_error *pp_annotate_assembly(FILE *out,
				      const struct pp_annotation *annotation)
{
	const struct pp_annotate_request *request = annotation->request;
	bool text = request->format == PP_ANNOTATE_TEXT;
	struct pp_disassembler how = {
		.search = &request->query.search,
		.objdump_params = &request->objdump_params,
		.objdump_source = request->source && text
	};
	bool source = request->source &&
		      !(text && pp_disassembler_runs_objdump(&how));
	OP_AUTO(pp_assembly_release) struct pp_assembly assembly = { 0 };

	OP_TRY(pp_assembly_build(&assembly, annotation, &how));
	OP_TRY(tell_problems(&assembly, annotation->warnings));
	if (!assembly.rows.count)
		op_warn(annotation->warnings,
			op_error_new(0, "lower it",
				     "no symbol reaches the threshold"));
	if (source)
		OP_TRY(pp_assembly_locate(&assembly, how.search));
	return text ? pp_assembly_print(out, annotation, &assembly, source) :
		      write_data(out, annotation, &assembly);
}
