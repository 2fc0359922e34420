/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "libop/control.h"
#include "libop/guise.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/clock.h"
#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/select/empty.h"

static struct op_error *cannot_lock(int code, const char *dir)
{
	return op_error_new(
		code, "run this as the user who records, or as root",
		"a push notes how far it is, and cannot write to %s", dir);
}

/* Only the owner can open the file, so no reader can hold a push up. */
struct op_error *pp_sources_lock(const char *dir, int *ret)
{
	OP_AUTO(op_dir_close) struct op_dir *top = NULL;
	OP_AUTO(op_error_free) struct op_error *err = op_dir_open(dir, &top);
	if (err)
		return cannot_lock(err->code, dir);

	OP_AUTO(op_guise_drop) struct op_guise guise = op_guise_take(dir);
	OP_AUTO(close)
	int fd = top->open(top, OP_PUSH_LOCK_FILE, O_RDWR | O_CREAT, 0600);
	if (fd < 0)
		return cannot_lock(-fd, dir);
	op_progress_stage("waiting for another push");
	if (flock(fd, LOCK_EX) < 0)
		return cannot_lock(errno, dir);
	*ret = op_move_fd(&fd);
	return NULL;
}

static bool is_due(struct op_dir *dir, const char *name, uint64_t first_push_ms)
{
	OP_AUTO(free) char *prefix = op_format(OP_SAMPLES_DIR "/%s/", name);
	OP_AUTO(odb_commit_release) struct odb_commit commit = { 0 };
	OP_AUTO(op_error_free)
	struct op_error *err =
		prefix ? odb_commit_read(&(struct odb_folder){ dir, prefix },
					 &commit) :
			 NULL;

	uint64_t end_ms = err ? 0 : odb_queue_unpushed_until(&commit);

	return end_ms && (commit.state.queue.origin || end_ms >= first_push_ms);
}

/* Nothing is written to the lock file, so its time is that of the first push.
 */
struct op_error *pp_sources_list(const char *dir, int lock,
				 struct op_strings *names)
{
	OP_AUTO(op_strings_release) struct op_strings all = { 0 };
	OP_AUTO(op_dir_close) struct op_dir *top = NULL;
	bool ok = pp_list_sessions(dir, &all);

	struct stat status;

	if (fstat(lock, &status) < 0)
		return cannot_lock(errno, dir);
	OP_TRY(op_dir_open(dir, &top));

	uint64_t first_push_ms = status.st_mtim.tv_sec * 1000ULL +
				 status.st_mtim.tv_nsec / OP_NS_PER_MS;
	op_vec_for_each(name, &all)
		if (strcmp(*name, OP_CURRENT_SESSION) != 0 &&
		    is_due(top, *name, first_push_ms))
			ok = ok && op_strings_add(names, *name);
	return ok && op_strings_add(names, OP_CURRENT_SESSION) ?
		       NULL :
		       op_error_nomem();
}

struct op_error *pp_source_read(struct pp_source *source)
{
	struct pp_query query = { .session_dir = source->query->session_dir };

	query.spec.values[PP_TAG_SESSION] =
		(struct op_strings){ (char **)&source->name, 1, 1 };
	pp_source_close(source);
	return pp_sessions_open(&query, source->warnings, &source->sessions);
}

struct op_error *pp_source_catch_up(struct pp_source *source)
{
	OP_TRY(pp_source_read(source));

	const struct odb_session *db = pp_source_db(source);
	if (db && odb_session_tables(db)->images.count)
		return NULL;
	return pp_daemon_ask(source->query->session_dir, OP_VERB_DUMP, NULL) ?:
		       pp_source_read(source);
}

/* A writer would create a session that is missing. */
static struct op_error *write_change(const struct pp_source *source,
				     struct odb_queue_change change)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	if (access(source->sessions.at->path, F_OK) < 0)
		return odb_queue_replaced();
	OP_TRY(op_dir_open(source->query->session_dir, &dir));

	OP_AUTO(op_guise_drop)
	struct op_guise guise = op_guise_take(source->query->session_dir);
	OP_TRY(odb_writer_open(dir, source->name, ODB_DURABLE, &writer));
	return odb_queue_commit(writer, change);
}

static struct op_error *change_under_lock(const struct pp_source *source,
					  struct odb_queue_change change)
{
	const char *dir = source->query->session_dir;
	int lock = -1;
	struct op_error *err = op_session_lock(dir, &lock);

	if (err && err->code == EBUSY)
		return op_error_advise(
			err,
			"operf takes no requests: push when it has ended, or record with opcontrol");
	OP_TRY(err);
	err = write_change(source, change);
	op_session_unlock(dir, lock);
	return err;
}

struct op_error *pp_source_change(const struct pp_source *source,
				  struct odb_queue_change change)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(source->query->session_dir, &fd));
	if (fd < 0)
		return change_under_lock(source, change);
	if (strcmp(source->name, OP_CURRENT_SESSION) != 0)
		return op_control_ask(fd, OP_VERB_HOLD, NULL) ?:
			       write_change(source, change);

	OP_AUTO(free) char *request = odb_queue_request(change);
	return request ? op_control_ask(fd, request, NULL) : op_error_nomem();
}

void pp_source_close(struct pp_source *source)
{
	pp_sessions_release(&source->sessions);
}
