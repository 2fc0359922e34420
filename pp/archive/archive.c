/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/archive/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "libop/session.h"
#include "libutil/file.h"
#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/model/load.h"

#define ELSEWHERE "name another --output-directory"

struct op_error *pp_archive_list(struct pp_archive *archive, const char *path)
{
	if (op_map_get(&archive->taken, path, strlen(path)))
		return NULL;
	return op_map_put(&archive->taken, path, strlen(path), archive) &&
			       op_strings_add(&archive->listed, path) ?
		       NULL :
		       op_error_nomem();
}

struct op_error *pp_archive_file(struct pp_archive *archive, const char *path,
				 const char *name)
{
	OP_AUTO(close) int fd = -1;

	if (!name)
		return op_error_nomem();
	OP_TRY(pp_original_open(path, &fd));
	if (!archive->tree)
		return pp_archive_list(archive, path);
	return pp_tree_copy(archive->tree, name,
			    &(struct pp_original){ .fd = fd, .path = path });
}

/* Naming finds each image's files just as a report would. */
static struct op_error *find_files(struct pp_archive *archive)
{
	struct pp_search search = archive->query->search;

	search.symbol_lines = true;
	search.inlines = true; /* which finds the files of split DWARF */
	search.kernel_code = true;
	search.kernel_lines_optional = true;
	return pp_profile_name(&archive->profile, &search, archive->warnings);
}

static struct op_error *check_names(const struct pp_sessions *sessions)
{
	op_vec_for_each(a, sessions)
		for (const struct pp_session *b = sessions->at; b < a; b++)
			if (strcmp(op_base_name(a->path),
				   op_base_name(b->path)) == 0)
				return op_error_new(
					0, "give each an archive of its own",
					"the sessions %s and %s have one name",
					b->path, a->path);
	return NULL;
}

/* Replacing a session there would destroy what is being read, or recorded. */
static struct op_error *check_directory(const struct pp_sessions *sessions,
					const char *directory)
{
	OP_AUTO(free) char *top = realpath(directory, NULL);
	if (!top)
		return op_error_new(errno, ELSEWHERE, "cannot use %s",
				    directory);
	if (strcmp(top, "/") == 0)
		return op_error_new(0, ELSEWHERE,
				    "an archive cannot be the root directory");

	OP_AUTO(free) char *home = op_format("%s/%s/", top, PP_ARCHIVE_HOME);
	if (!home)
		return op_error_nomem();
	if (op_session_owner(home))
		return op_error_new(0, ELSEWHERE, "a recorder is using %s",
				    home);
	op_vec_for_each(session, sessions)
		if (op_skip_prefix(session->path, home))
			return op_error_new(
				0, ELSEWHERE,
				"the session %s is in that archive itself",
				session->path);
	return NULL;
}

/* *@lock keeps other writers out of the tree until it is closed. */
static struct op_error *open_tree(struct pp_archive *archive,
				  const char *directory, int *lock)
{
	OP_TRY(op_error_advise(op_make_directories(directory, 0755),
			       ELSEWHERE));
	OP_TRY(check_directory(&archive->profile.sessions, directory));
	OP_TRY(op_dir_open(directory, &archive->tree));
	*lock = archive->tree->open(archive->tree, ".", O_RDONLY | O_DIRECTORY,
				    0);
	if (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) < 0 &&
	    errno == EWOULDBLOCK)
		return op_error_new(0, "wait for it to finish",
				    "another oparchive is writing to %s",
				    directory);
	return pp_tree_mkdir(archive->tree, PP_ARCHIVE_HOME, 0755);
}

static struct op_error *explain_left_out(struct pp_archive *archive)
{
	struct op_error *why = OP_MOVE(archive->why_left_out);
	size_t count = archive->left_out.count;

	return count == 1 ?
		       op_error_wrap(why, "a source file is left out") :
		       op_error_wrap(why,
				     "%zu source files are left out; the first",
				     count);
}

struct op_error *pp_archive_make(struct pp_archive *archive,
				 const char *directory)
{
	struct pp_profile *profile = &archive->profile;
	OP_AUTO(close) int lock = -1;

	OP_TRY(pp_profile_load(archive->query,
			       PP_NEED_OFFSETS | PP_NEED_ARCS |
				       PP_NEED_AS_STORED,
			       archive->warnings, profile));
	OP_TRY(check_names(&profile->sessions));
	if (directory)
		OP_TRY(open_tree(archive, directory, &lock));
	OP_TRY(find_files(archive));
	op_progress_stage("copying images");
	op_vec_for_each(image, &profile->images) {
		op_progress_count((*image)->index, profile->images.count);
		OP_TRY(pp_archive_image(archive, *image));
	}
	op_progress_stage("copying samples");
	op_warn(archive->warnings, explain_left_out(archive));
	op_vec_for_each(session, &profile->sessions)
		OP_TRY(pp_archive_session(archive, session));
	return NULL;
}

static void free_kept(void *value)
{
	struct pp_kept *kept = value;

	free(kept->copy);
	free(kept->symbols);
	free(kept);
}

void pp_archive_release(struct pp_archive *archive)
{
	op_map_release(&archive->kept, free_kept);
	op_map_release(&archive->taken, NULL);
	op_map_release(&archive->left_out, NULL);
	op_error_free(archive->why_left_out);
	op_strings_release(&archive->listed);
	op_dir_close(archive->tree);
	pp_profile_release(&archive->profile);
}
