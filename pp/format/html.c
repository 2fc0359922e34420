/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The page of pp/page/, around the data that its types.js describes. */
#include "libdb/notes.h"
#include "libutil/text.h"
#include "pp/compare/comparison.h"
#include "pp/format/export.h"
#include "pp/format/facts.h"
#include "pp/format/format.h"
#include "pp/format/html_code.h"
#include "pp/format/html_stacks.h"
#include "pp/model/load.h"
#include "pp/model/unnamed.h"
#include "pp/page/page.h"

static void write_note(void *json, const struct op_error *warning)
{
	pp_json_object(json, NULL);
	pp_json_text(json, "cause", warning->cause);
	pp_json_text(json, "remedy", warning->remedy);
	pp_json_end(json);
}

/* Whoever is sent the page does not see standard error. */
static void write_notes(struct pp_json *json, const struct pp_profile *profile,
			const struct pp_search *search)
{
	const struct op_warnings notes = { write_note, json };

	pp_json_array(json, "losses");
	pp_sessions_warn_of_losses(&profile->sessions, &notes);
	pp_json_end(json);
	pp_json_array(json, "stackNotes");
	pp_stacks_warn_of_cuts(&profile->stacks, &notes);
	pp_json_end(json);
	pp_json_array(json, "nameNotes");
	pp_profile_warn_of_unnamed(profile, search, &notes);
	pp_json_end(json);
	pp_json_number(json, "stacks", profile->stacks.samples.recorded);
	pp_json_number(json, "shortStacks", profile->stacks.samples.cut);
	pp_json_bool(json, "hasStacks", profile->stacks.recorded);
	pp_json_array(json, "waitNotes");
	pp_waits_warn(profile, &notes);
	pp_sessions_warn_of_idleness(&profile->sessions, &notes);
	pp_json_end(json);
	pp_json_number(json, "sleepers", profile->waits.folded_threads);
}

static void write_labels(struct pp_json *json, const struct pp_profile *profile)
{
	pp_json_array(json, "labels");
	op_vec_for_each(session, &profile->sessions) {
		op_vec_for_each(label,
				&odb_session_tables(session->db)->labels) {
			OP_AUTO(free)
			char *text = op_format("%s=%s", (*label)->key,
					       (*label)->value);

			if (text && odb_label_is_users(*label))
				pp_json_text(json, NULL, text);
		}
	}
	pp_json_end(json);
}

static void write_origin(struct pp_json *json, const struct pp_profile *profile)
{
	const struct odb_interval *machine =
		profile->machine ?: &(const struct odb_interval){ 0 };

	pp_json_text(json, "host", machine->host);
	pp_json_text(json, "cpu", machine->cpu_label);
	pp_json_text(json, "kernel", machine->kernel_release);
	write_labels(json, profile);
	pp_json_array(json, "sessions");
	op_vec_for_each(session, &profile->sessions)
		pp_json_text(json, NULL, op_base_name(session->path));
	pp_json_end(json);
}

static void write_events(struct pp_json *json, const struct pp_profile *profile)
{
	pp_json_array(json, "events");
	op_vec_for_each(column, &profile->columns) {
		bool waits = odb_event_is_wait((*column)->event);
		char label[PP_LABEL_SIZE];

		pp_json_object(json, NULL);
		pp_json_text(json, "name",
			     pp_event_label(profile, *column, label));
		pp_json_text(json, "measure",
			     waits || profile->in_time ? "time" : "samples");
		pp_json_bool(json, "waits", waits);
		pp_json_number(json, "period", (*column)->period);
		pp_json_text(json, "unit", pp_column_unit(*column));
		pp_json_end(json);
	}
	pp_json_end(json);
}

static void write_images(struct pp_json *json, const struct pp_profile *profile,
			 const struct pp_view *view)
{
	pp_json_array(json, "images");
	op_vec_for_each(image, &profile->images) {
		pp_json_object(json, NULL);
		pp_json_text(json, "name",
			     pp_image_name(*image, view->long_filenames));
		pp_json_bool(json, "kernel",
			     odb_image_is_kernel((*image)->record));
		pp_json_end(json);
	}
	pp_json_end(json);
}

static void write_symbol(struct pp_json *json,
			 const struct pp_function *function,
			 const struct pp_view *view,
			 const struct op_tally *numbers)
{
	struct pp_symbol *symbol = function->symbol;
	const char *signature = pp_symbol_shown(symbol, view->demangle);
	uint64_t listing = op_tally_get(numbers, (uintptr_t)symbol);

	pp_json_number(json, "image", function->image->index);
	if (!op_text_equal(signature, function->name))
		pp_json_text(json, "signature", signature);
	if (symbol->namesakes && symbol->location.file)
		pp_json_text(json, "file", op_base_name(symbol->location.file));
	if (listing)
		pp_json_number(json, "listing", listing - 1);
}

static bool has_addresses(const struct pp_profile *profile)
{
	op_vec_for_each(session, &profile->sessions)
		if (pp_session_is_fleet(session))
			return false;
	return true;
}

static struct op_error *write_side(struct pp_json *json,
				   const struct pp_report *report,
				   const struct pp_profile *profile)
{
	OP_AUTO(pp_paths_release) struct pp_paths paths = { 0 };
	OP_AUTO(op_tally_release) struct op_tally numbers = { 0 };

	OP_TRY(pp_paths_build(profile, report->view, &paths));
	pp_json_object(json, NULL);
	write_origin(json, profile);
	if (report->comparison)
		pp_json_text(json, "per", report->comparison->per ?: "session");
	write_notes(json, profile, &report->query->search);
	write_events(json, profile);
	write_images(json, profile, report->view);
	if (paths.counts.count && has_addresses(profile))
		OP_TRY(pp_html_code(json, report, profile, &numbers));
	pp_json_array(json, "functions");
	op_vec_for_each(function, &paths.functions) {
		pp_json_object(json, NULL);
		pp_json_text(json, "name", function->name);
		if (function->image)
			write_symbol(json, function, report->view, &numbers);
		pp_json_end(json);
	}
	pp_json_end(json);
	OP_TRY(pp_html_stacks(json, profile, &paths, &numbers));
	pp_json_end(json);
	return NULL;
}

static struct op_error *write_html(FILE *out, const struct pp_report *report)
{
	struct pp_json json = { .out = out, .in_html = true };

	fputs(pp_page_head, out);
	pp_json_array(&json, NULL);
	if (report->baseline)
		OP_TRY(write_side(&json, report, report->baseline));
	OP_TRY(write_side(&json, report, report->profile));
	OP_TRY(pp_json_finish(&json));
	fputs(pp_page_tail, out);
	return NULL;
}

const struct pp_format pp_format_html = { .name = "html",
					  .needs = PP_NEED_STACKS |
						   PP_NEED_THREADS |
						   PP_NEED_TIMES,
					  .compares = true,
					  .write = write_html };
