/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --format=profile: the selected samples and their names, as one small file. */
#include <string.h>

#include "libdb/copy.h"
#include "libdb/saved.h"
#include "libutil/text.h"
#include "pp/format/format.h"
#include "pp/model/load.h"
#include "pp/model/load_arcs.h"
#include "pp/symbols/generated.h"
#include "pp/symbols/naming.h"
#include "pp/symbols/saved.h"

struct saver {
	const struct pp_query *query;
	const struct pp_session *session;
	struct pp_profile *profile; /* it gains the images of callers */
	struct op_tally indexes; /* of its images, from 1, by record */
	struct odb_draft draft;
};

static void release_saver(struct saver *saver)
{
	op_tally_release(&saver->indexes);
	odb_draft_release(&saver->draft);
}
OP_DEFINE_AUTO_VALUE(struct saver, release_saver)

static bool is_selected(void *saver, const struct odb_group *group)
{
	return pp_group_selected(((struct saver *)saver)->query, group);
}

/* NULL without memory. */
static struct pp_image *image_of(struct saver *saver,
				 const struct odb_image *record)
{
	uint64_t known = op_tally_get(&saver->indexes, (uintptr_t)record);
	if (known)
		return saver->profile->images.at[known - 1];

	struct pp_image *image =
		pp_profile_image(saver->profile, record, saver->session->store);
	if (!image ||
	    !op_tally_add(&saver->indexes, (uintptr_t)record, image->index + 1))
		return NULL;
	return image;
}

static struct op_error *point_to_names(void *saver,
				       const struct odb_image *record,
				       struct odb_image *copy)
{
	struct pp_image *image = image_of(saver, record);
	if (!image)
		return op_error_nomem();

	copy->names_id = image->index + 1;
	/* A classic kernel or module has its addresses here. */
	if (record->kind != ODB_IMAGE_ANONYMOUS)
		copy->start = copy->end = 0;
	if (!pp_is_generated(record))
		return NULL;
	/* This reads its names, if they can be read. */
	return pp_generated_open(image) ? NULL : op_error_nomem();
}

static struct op_error *want_name(void *saver, const struct odb_image *record,
				  uint64_t *offset, bool after_call)
{
	struct pp_image *image = image_of(saver, record);

	/* These offsets are addresses. */
	if (record->classic && strcmp(record->path, "/no-vmlinux") == 0)
		*offset = 0;
	if (!image || !pp_image_want(image, *offset - (after_call && *offset)))
		return op_error_nomem();
	return NULL;
}

static struct op_error *save_session(struct saver *saver,
				     const struct pp_session *session)
{
	const struct odb_copy_filter filter = { .wants = is_selected,
						.edit = point_to_names,
						.place = want_name,
						.context = saver,
						.any_frame = true };
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	saver->session = session;
	OP_TRY(odb_writer_open_memory(&writer));
	OP_TRY(odb_session_copy(session->db, writer, &filter));
	odb_draft_session(&saver->draft, op_base_name(session->path),
			  odb_session_is_classic(session->db), writer);
	return NULL;
}

static bool shows_none(const struct pp_view *view, const char *name)
{
	(void)view;
	(void)name;
	return false;
}

/* All that any report may ask. Only with lines is their absence news. */
static struct pp_search search_for_all(const struct pp_report *report)
{
	struct pp_search search = report->query->search;

	search.symbol_lines = search.place_lines = search.namesakes = true;
	search.inlines = search.inline_calls = true;
	search.addresses = search.kernel_lines_optional = false;
	search.shows = report->view->lines ? NULL : shows_none;
	return search;
}

static struct op_error *save_names(struct saver *saver,
				   const struct pp_report *report)
{
	const struct pp_search search = search_for_all(report);

	OP_TRY(pp_profile_name(saver->profile, &search, report->warnings));
	op_vec_for_each(image, &saver->profile->images) {
		OP_AUTO(odb_names_release) struct odb_names names = { 0 };

		if (!pp_saved_names_of(*image, &names))
			return op_error_nomem();
		odb_draft_names(&saver->draft, (*image)->index + 1, &names);
	}
	return NULL;
}

static struct op_error *write_profile(FILE *out, const struct pp_report *report)
{
	OP_AUTO(release_saver)
	struct saver saver = { .query = report->query,
			       .profile = report->unnamed };
	OP_AUTO(odb_bytes_release) struct odb_bytes file = { 0 };

	op_vec_for_each(session, &report->profile->sessions)
		OP_TRY(save_session(&saver, session));
	OP_TRY(save_names(&saver, report));
	OP_TRY(odb_draft_pack(&saver.draft, &file));
	fwrite(file.at, 1, file.count, out);
	return NULL;
}

/* A session keeps arguments and the names of generated code from other users.
 */
static bool is_private(const struct pp_report *report)
{
	op_vec_for_each(session, &report->profile->sessions) {
		const struct odb_tables *tables =
			odb_session_tables(session->db);

		op_vec_for_each(thread, &tables->threads)
			if ((*thread)->arguments)
				return true;
		op_vec_for_each(image, &tables->images)
			if (pp_is_generated(*image))
				return true;
	}
	return false;
}

const struct pp_format pp_format_profile = {
	.name = "profile",
	.needs = PP_NEED_AS_STORED,
	.binary = true,
	.saves = true,
	.is_private = is_private,
	.write = write_profile,
};
