/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>

#include "libop/file_version.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define UNFINISHED OP_IMAGES_DIR "/copy.new"
/* Copies leave this much of the disk to samples, or a tenth of a small one. */
#define RESERVE_BYTES (256ULL << 20)
#define CHUNK_BYTES 65536

struct job {
	struct opd_store *store;
	int source;
	const struct op_identity *identity;
	bool public;
	struct op_contents contents;
	char path[sizeof(OP_IMAGES_DIR "/") + sizeof(struct op_copy_name)];
};

static struct op_error *changed(void)
{
	return op_error_new(0, NULL, "it changed after it was sampled");
}

/* The copy that has the name of the job's contents, or -errno. */
static int open_kept(struct job *job)
{
	struct op_dir *dir = job->store->dir;

	snprintf(job->path, sizeof(job->path), OP_IMAGES_DIR "/%s",
		 op_copy_name(&job->contents, job->public).text);
	return dir->open(dir, job->path, O_RDONLY, 0);
}

static bool has_contents(const struct job *job, int fd)
{
	struct op_contents contents;

	return op_contents_of_file(fd, &contents) == 0 &&
	       memcmp(&contents, &job->contents, sizeof(contents)) == 0;
}

static bool has_identity(const struct job *job, int fd)
{
	struct op_identity identity;
	OP_AUTO(op_error_free)
	struct op_error *err = op_identity_of_file(fd, &identity);

	return !err && op_identity_equal(&identity, job->identity);
}

static bool same_bytes(int a, int b)
{
	OP_AUTO(free) char *ours = malloc(CHUNK_BYTES);
	OP_AUTO(free) char *theirs = malloc(CHUNK_BYTES);
	if (!ours || !theirs)
		return false;

	for (off_t at = 0;; at += CHUNK_BYTES) {
		ssize_t size = pread(a, ours, CHUNK_BYTES, at);

		if (size < 0 || pread(b, theirs, CHUNK_BYTES, at) != size ||
		    memcmp(ours, theirs, size) != 0)
			return false;
		if (size < CHUNK_BYTES)
			return true;
	}
}

static struct op_error *check_room(const struct job *job, int target)
{
	uint64_t size = job->identity->size;
	struct statvfs fs;

	if (!opd_budget_admits(&job->store->budget, size))
		return op_error_mark(
			op_error_new(
				0, "raise --max-size, or remove saved sessions",
				"the rest of --max-size is left to the samples"),
			EDQUOT);
	if (!job->store->budget.limit &&
	    job->store->bytes + size > OPD_STORE_MAX_BYTES)
		return op_error_new(
			EDQUOT, "remove saved sessions that you no longer need",
			"the copies would exceed %llu GiB",
			OPD_STORE_MAX_BYTES >> 30);
	if (fstatvfs(target, &fs) < 0 || !fs.f_blocks)
		return NULL;

	uint64_t reserve =
		OP_MIN(RESERVE_BYTES, fs.f_blocks * fs.f_frsize / 10);
	if (fs.f_bavail * fs.f_frsize < size + reserve)
		return op_error_new(
			ENOSPC,
			"free some space, or choose another --session-dir",
			"the rest of the disk is left to the samples");
	return NULL;
}

static struct op_error *fill(const struct job *job, int target)
{
	off_t at = 0, size = (off_t)job->identity->size;

	if (ioctl(target, FICLONE, job->source) == 0)
		return NULL;

	OP_AUTO(free) char *chunk = malloc(CHUNK_BYTES);
	if (!chunk)
		return op_error_nomem();
	while (at < size) {
		ssize_t got = pread(job->source, chunk,
				    OP_MIN(size - at, CHUNK_BYTES), at);
		if (got <= 0)
			return got ? op_error_new(errno, NULL,
						  "cannot read it") :
				     changed();

		int result = op_write_all(target, chunk, got);
		if (result)
			return op_error_new(-result, NULL, "cannot write");
		at += got;
	}
	return NULL;
}

/* The copy is a second reading, and agrees with the first unless it is torn. */
static struct op_error *write_and_name(const struct job *job, int target)
{
	struct op_dir *dir = job->store->dir;

	OP_TRY(check_room(job, target));
	OP_TRY(fill(job, target));
	if (!has_contents(job, target) || !has_identity(job, target))
		return changed();

	int result = job->store->durable && fdatasync(target) < 0 ?
			     -errno :
			     dir->rename(dir, UNFINISHED, job->path);
	return result ? op_error_new(-result, NULL, "cannot write") : NULL;
}

static struct op_error *create(const struct job *job)
{
	struct op_dir *dir = job->store->dir;

	dir->remove(dir, UNFINISHED);
	OP_AUTO(close)
	int target = dir->open(dir, UNFINISHED, O_RDWR | O_CREAT | O_EXCL,
			       job->public ? 0644 : 0600);
	if (target < 0)
		return op_error_new(-target, NULL, "cannot create %s/%s",
				    dir->path, UNFINISHED);

	struct op_error *err = write_and_name(job, target);
	if (err) {
		dir->remove(dir, UNFINISHED);
		return err;
	}
	job->store->bytes += job->identity->size;
	job->store->budget.in_use += job->identity->size;
	return NULL;
}

/* Collisions of the hash can be made, so the name alone proves nothing. */
static struct op_error *share_or_create(struct job *job)
{
	int result = op_contents_of_file(job->source, &job->contents);
	if (result)
		return op_error_new(-result, NULL, "cannot read it");

	OP_AUTO(close) int kept = open_kept(job);
	if (kept >= 0 && same_bytes(kept, job->source))
		return has_identity(job, kept) ? NULL : changed();
	if (kept >= 0 && has_contents(job, kept))
		return changed();
	return create(job);
}

static bool is_kept(struct job *job, const struct op_file_version *version)
{
	if (!op_file_version_recall(job->store->dir, version, &job->contents))
		return false;

	OP_AUTO(close) int kept = open_kept(job);
	return kept >= 0 && op_file_size(kept) == (off_t)job->identity->size;
}

struct op_error *opd_store_add(struct opd_store *store, int fd,
			       const struct op_identity *identity, bool public,
			       struct op_copy_name *ret)
{
	if (identity->size > OPD_COPY_MAX_BYTES)
		return op_error_new(0, NULL, "it is larger than %llu GiB",
				    OPD_COPY_MAX_BYTES >> 30);
	if (op_file_size(fd) != (off_t)identity->size)
		return changed();

	struct job job = { store, fd, identity, .public = public };
	struct op_file_version version;
	bool settled = op_file_version_of(fd, identity, &version);
	if (!settled || !is_kept(&job, &version)) {
		OP_TRY(share_or_create(&job));
		if (settled)
			op_file_version_note(store->dir, &version,
					     &job.contents);
	}
	*ret = op_copy_name(&job.contents, public);
	return NULL;
}
