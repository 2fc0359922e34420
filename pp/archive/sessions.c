/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A session is made under another name, and takes its own when it is whole. So
 * an archive never has half a session, nor two recordings mixed in one.
 */
#include <string.h>

#include "libdb/classic/layout.h"
#include "libdb/copy.h"
#include "libdb/folder.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/archive/archive.h"
#include "pp/model/load_arcs.h"

#define HOME OP_SYSTEM_SESSION_DIR "/"
#define SAMPLES HOME OP_SAMPLES_DIR "/"
#define DRAFT ".oparchive-draft"

struct job {
	struct pp_archive *archive;
	const struct pp_session *session;
};

static bool is_selected(void *context, const struct odb_group *group)
{
	return pp_group_selected(((struct job *)context)->archive->query,
				 group);
}

static struct op_error *point_to_kept(void *context,
				      const struct odb_image *record,
				      struct odb_image *copy)
{
	const struct job *job = context;
	const struct pp_image *image = pp_profile_image(
		&job->archive->profile, record, job->session->store);
	if (!image)
		return op_error_nomem();

	const struct pp_kept *kept = op_map_get(
		&job->archive->kept, &image->index, sizeof(image->index));
	copy->copy = kept ? kept->copy : NULL;
	copy->symbols = kept ? kept->symbols : NULL;
	return NULL;
}

static struct op_error *rewrite(struct job *job)
{
	const struct odb_copy_filter filter = { .wants = is_selected,
						.edit = point_to_kept,
						.context = job,
						.any_frame = true };
	OP_AUTO(op_dir_close) struct op_dir *home = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	if (!job->archive->tree)
		return pp_archive_list(job->archive, job->session->path);
	OP_TRY(op_dir_open_below(job->archive->tree, PP_ARCHIVE_HOME, &home));
	OP_TRY(odb_writer_open(home, DRAFT, 0, &writer));
	return odb_session_copy(job->session->db, writer, &filter);
}

/* @path is in the session. */
static struct op_error *take_file(const struct job *job, const char *path)
{
	OP_AUTO(free)
	char *name = op_format("%s%s", &(SAMPLES DRAFT)[1],
			       path + strlen(job->session->path));

	return pp_archive_file(job->archive, path, name);
}

static struct op_error *take_group(void *job, struct odb_group *group)
{
	return is_selected(job, group) ? take_file(job, group->classic_file) :
					 NULL;
}

static struct op_error *take_generated_code(const struct job *job)
{
	op_vec_for_each(at, &job->archive->profile.images) {
		const char *file = (*at)->file;
		const char *rest =
			file ? op_skip_prefix(file, job->session->path) : NULL;

		if (rest && rest[0] == '/')
			OP_TRY(take_file(job, file));
	}
	return NULL;
}

static struct op_error *take_statistics(const struct job *job)
{
	OP_AUTO(free) char *top = op_format("%s/stats", job->session->path);
	if (!top)
		return op_error_nomem();

	OP_AUTO(fts_close) FTS *walk = op_tree_open(top);
	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F)
			OP_TRY(take_file(job, entry->fts_path));
	return NULL;
}

/* The file @name of the session directory, if there is one that can be read. */
static struct op_error *take_companion(const struct job *job, const char *name)
{
	OP_AUTO(free)
	char *near = op_format("%s/../../%s", job->session->path, name);
	OP_AUTO(free) char *to = op_format(HOME "%s", name);
	if (!near || !to)
		return op_error_nomem();

	OP_AUTO(free) char *path = realpath(near, NULL);
	return path && access(path, R_OK) == 0 ?
		       pp_archive_file(job->archive, path, to + 1) :
		       NULL;
}

static struct op_error *copy_classic(struct job *job)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES |
						1 << ODB_ARCS,
				       .visit = take_group,
				       .context = job };

	OP_TRY(odb_session_scan(job->session->db, &scan));
	OP_TRY(take_generated_code(job));
	OP_TRY(take_statistics(job));
	return take_companion(job, ODB_CLASSIC_ABI_FILE);
}

static struct op_error *fill_draft(struct job *job)
{
	OP_TRY(odb_session_is_classic(job->session->db) ? copy_classic(job) :
							  rewrite(job));
	OP_TRY(take_companion(job, OP_DAEMON_LOG));
	return take_companion(job, OP_OPERF_LOG);
}

/* The files of a classic session are each judged as they are copied. */
static bool is_public(const struct pp_session *session)
{
	OP_AUTO(free)
	char *commit = op_format("%s/" ODB_COMMIT_FILE, session->path);

	return pp_is_public(session->path) &&
	       (odb_session_is_classic(session->db) ||
		(commit && pp_is_public(commit)));
}

static struct op_error *publish(const struct job *job, const char *draft)
{
	struct op_dir *tree = job->archive->tree;
	const char *name = op_base_name(job->session->path);
	OP_AUTO(free) char *path = op_format(SAMPLES "%s", name);
	if (!path)
		return op_error_nomem();
	if (tree->rename(tree, draft, path + 1) == 0)
		return NULL;

	OP_TRY(pp_tree_remove(tree, path + 1));
	op_warn(job->archive->warnings,
		op_error_new(0, NULL, "replaced the archive's session %s",
			     name));
	return pp_tree_error(tree, tree->rename(tree, draft, path + 1),
			     "create", path + 1);
}

struct op_error *pp_archive_session(struct pp_archive *archive,
				    const struct pp_session *session)
{
	const char *draft = &(SAMPLES DRAFT)[1];
	struct job job = { archive, session };

	if (!archive->tree)
		return fill_draft(&job);
	OP_TRY(pp_tree_remove(archive->tree, draft));
	OP_TRY(pp_tree_mkdir(archive->tree, draft,
			     is_public(session) ? 0755 : 0700));

	struct op_error *err = fill_draft(&job) ?: publish(&job, draft);
	if (err)
		op_error_free(pp_tree_remove(archive->tree, draft));
	return err;
}
