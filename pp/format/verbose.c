/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/verbose.h"

#include <inttypes.h>

#include "libutil/text.h"

static void print_line(FILE *out, const char *topic, const char *subject,
		       const char *link, const char *object)
{
	fprintf(out, "%s ", topic);
	op_print_text(out, subject);
	fputs(link, out);
	op_print_text(out, object);
	fputc('\n', out);
}

static void print_sessions(FILE *out, const struct pp_profile *profile)
{
	op_vec_for_each(session, &profile->sessions) {
		OP_AUTO(free)
		char *ledger = odb_ledger_describe(
			&odb_session_tables(session->db)->ledger);

		print_line(out, "session", session->path, ": ", ledger ?: "");
	}
}

static void print_slices(FILE *out, const struct pp_profile *profile)
{
	op_vec_for_each(at, &profile->slices) {
		const struct pp_slice *slice = *at;

		fprintf(out, "column %zu: %" PRIu64 " ",
			slice->column->index + 1, slice->total);
		print_line(out, "samples of", slice->application->record->path,
			   " in ", slice->image->record->path);
	}
}

static void print_images(FILE *out, const struct pp_profile *profile)
{
	op_vec_for_each(image, &profile->images)
		print_line(out, "image", (*image)->record->path, ": read from ",
			   (*image)->file ?: "no file");
}

void pp_verbose_print(FILE *out, const struct pp_profile *profile,
		      unsigned int topics)
{
	if (topics & PP_VERBOSE_SESSIONS)
		print_sessions(out, profile);
	if (topics & PP_VERBOSE_SAMPLES)
		print_slices(out, profile);
	if (topics & PP_VERBOSE_IMAGES)
		print_images(out, profile);
}
