/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/session.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "libop/layout.h"
#include "libutil/dir.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* The holder may be dying, or another taker be about to give up. */
#define LOCK_ATTEMPTS 50
#define LOCK_PAUSE_US 10000

/* The next lock file. Only its owner can open it, and so lock it. */
#define NEXT_LOCK_FILE ".lock.new"

/* Where a session waits to be deleted, out of the readers' sight. */
#define DISCARDED_SESSION ".discarded"

static struct op_error *advise_other_dir(struct op_error *err)
{
	return op_error_advise(
		err, "give --session-dir a directory that you can write to");
}

static struct op_error *create_writable(const char *path)
{
	if (!path)
		return op_error_nomem();
	OP_TRY(op_make_directories(path, 0755));
	if (faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) < 0)
		return op_error_new(errno, NULL, "cannot write to %s", path);
	return NULL;
}

struct op_error *op_session_dir_create(const char *dir)
{
	OP_AUTO(free) char *samples = op_format("%s/" OP_SAMPLES_DIR, dir);
	OP_AUTO(free) char *images = op_format("%s/" OP_IMAGES_DIR, dir);

	OP_TRY(advise_other_dir(create_writable(dir)));
	OP_TRY(advise_other_dir(create_writable(samples)));
	return advise_other_dir(create_writable(images));
}

static int open_inside(const char *path, const char *name, int flags)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(op_error_free) struct op_error *err = op_dir_open(path, &dir);

	return err ? -err->code : dir->open(dir, name, flags, 0644);
}

static struct op_error *set_private(const char *dir, const char *name,
				    bool private)
{
	OP_AUTO(close) int fd = open_inside(dir, name, O_RDONLY | O_DIRECTORY);
	struct stat st;

	if (fd == -ENOENT)
		return NULL;
	if (fd >= 0 && fstat(fd, &st) == 0) {
		mode_t old = st.st_mode & ALLPERMS;
		mode_t mode = private ? old & ~077 : old | 055;

		if (mode == old || fchmod(fd, mode) == 0)
			return NULL;
	}
	return op_error_new(
		fd < 0 ? -fd : errno,
		"run as the owner of that directory, or give another --session-dir",
		"cannot change who may read %s/%s", dir, name);
}

struct op_error *op_session_dir_set_private(const char *dir, bool private)
{
	OP_TRY(set_private(dir, OP_SAMPLES_DIR, private));
	return set_private(dir, OP_IMAGES_DIR, private);
}

static bool is_named(int fd, const char *dir, const char *name)
{
	OP_AUTO(free) char *path = op_format("%s/%s", dir, name);
	struct stat ours, named;

	return path && fstat(fd, &ours) == 0 && lstat(path, &named) == 0 &&
	       ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

/* Whoever has this is the one process that may replace the lock file. */
static int take_next_lock(struct op_dir *dir)
{
	struct flock whole = { .l_type = F_WRLCK };
	OP_AUTO(close)
	int fd = dir->open(dir, NEXT_LOCK_FILE, O_RDWR | O_CREAT, 0600);

	if (fd < 0)
		return fd;
	if (fcntl(fd, F_OFD_SETLK, &whole) < 0)
		return -errno;
	/* Its last holder may have renamed or removed it meanwhile. */
	return is_named(fd, dir->path, NEXT_LOCK_FILE) ? op_move_fd(&fd) :
							 -EWOULDBLOCK;
}

/* Any reader may have locked a stale file, so it is never used again. */
static int remove_unless_held(struct op_dir *dir)
{
	OP_AUTO(close) int old = dir->open(dir, OP_LOCK_FILE, O_RDONLY, 0);
	int result = old;

	if (old >= 0)
		result = op_session_lock_held(old) ?
				 -EWOULDBLOCK :
				 dir->remove(dir, OP_LOCK_FILE);
	return result == -ENOENT ? 0 : result;
}

static int publish_lock(struct op_dir *dir, int fd)
{
	/* The flock() is only for scripts, which can wait for it. */
	if (flock(fd, LOCK_EX | LOCK_NB) < 0 || ftruncate(fd, 0) < 0)
		return -errno;
	/* It holds without the pid: a reset is how a full disk gets room. */
	if (dprintf(fd, "%d\n", getpid()) < 0 && errno != ENOSPC &&
	    errno != EDQUOT)
		return -errno;
	return dir->rename(dir, NEXT_LOCK_FILE, OP_LOCK_FILE);
}

static int try_lock(const char *path)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(op_error_free) struct op_error *err = op_dir_open(path, &dir);
	OP_AUTO(close) int fd = err ? -err->code : take_next_lock(dir);
	if (fd < 0)
		return fd;

	int result = remove_unless_held(dir) ?: publish_lock(dir, fd);
	if (result) {
		dir->remove(dir, NEXT_LOCK_FILE);
		return result;
	}
	fchmod(fd, 0644); /* not every file system has modes */
	return op_move_fd(&fd);
}

static struct op_error *in_use(const char *dir)
{
	const char *remedy =
		"let it finish, end it (opcontrol --shutdown ends a daemon), or give another --session-dir";
	pid_t owner = op_session_owner(dir);
	struct op_error *err =
		owner > 0 ?
			op_error_new(0, remedy, "%s is in use by process %d",
				     dir, owner) :
			op_error_new(0, remedy,
				     "%s is in use by another process", dir);

	if (!err->code)
		err->code = EBUSY;
	return err;
}

struct op_error *op_session_lock(const char *dir, int *ret)
{
	int fd = try_lock(dir);

	for (int i = 1; i < LOCK_ATTEMPTS && fd == -EWOULDBLOCK; i++) {
		usleep(LOCK_PAUSE_US);
		fd = try_lock(dir);
	}
	if (fd == -EWOULDBLOCK)
		return in_use(dir);
	if (fd < 0)
		return op_error_new(
			-fd,
			"run as the owner of that directory, or give another --session-dir",
			"cannot lock %s/" OP_LOCK_FILE, dir);
	*ret = fd;
	return NULL;
}

void op_session_unlock(const char *dir, int fd)
{
	OP_AUTO(free) char *path = op_format("%s/" OP_LOCK_FILE, dir);

	/* If the directory was made anew, its lock is somebody else's. */
	if (path && is_named(fd, dir, OP_LOCK_FILE))
		unlink(path);
	close_ptr(&fd);
}

int op_session_lock_watch(const char *dir)
{
	int fd = open_inside(dir, OP_LOCK_FILE, O_RDONLY);

	return OP_MAX(fd, -1);
}

/* Only a write lock counts, since only who may write the file can take one. */
bool op_session_lock_held(int watch)
{
	struct flock whole = { .l_type = F_RDLCK };

	return fcntl(watch, F_OFD_GETLK, &whole) == 0 &&
	       whole.l_type != F_UNLCK;
}

static pid_t read_pid(int fd)
{
	char text[16] = "";
	uint64_t pid;

	if (pread(fd, text, sizeof(text) - 1, 0) < 0)
		return 0;
	text[strcspn(text, "\n")] = '\0';
	return op_parse_u64(text, 10, &pid) && pid <= INT_MAX ? (pid_t)pid : 0;
}

pid_t op_session_owner(const char *dir)
{
	OP_AUTO(close) int watch = op_session_lock_watch(dir);

	if (watch < 0 || !op_session_lock_held(watch))
		return 0;
	return read_pid(watch) ?: -1;
}

/* The sessions of @dir, reached without a link. With none, *@fd is -ENOENT. */
static struct op_error *open_samples(const char *dir, int *fd)
{
	*fd = open_inside(dir, OP_SAMPLES_DIR, O_PATH | O_DIRECTORY);
	if (*fd >= 0 || *fd == -ENOENT)
		return NULL;
	return op_error_new(
		-*fd,
		*fd == -ENOTDIR ?
			"a link is not followed there: give --session-dir the real place" :
			"run as the owner of the session directory",
		"cannot open %s/" OP_SAMPLES_DIR, dir);
}

static bool is_missing(int samples, const char *name)
{
	struct stat st;

	return samples < 0 ||
	       (fstatat(samples, name, &st, AT_SYMLINK_NOFOLLOW) < 0 &&
		errno == ENOENT);
}

static struct op_error *move(const char *dir, int samples, const char *from,
			     const char *to)
{
	if (renameat(samples, from, samples, to) == 0 || errno == ENOENT)
		return NULL;
	return op_error_new(errno, "run as the owner of the session directory",
			    "cannot rename %s/" OP_SAMPLES_DIR "/%s to %s", dir,
			    from, to);
}

static struct op_error *empty_bin(const char *dir, int samples)
{
	return op_error_wrap(op_remove_tree_at(samples, DISCARDED_SESSION),
			     "in %s/" OP_SAMPLES_DIR, dir);
}

static struct op_error *discard(const char *dir, int samples, const char *name)
{
	OP_TRY(empty_bin(dir, samples)); /* left by a crash */
	OP_TRY(move(dir, samples, name, DISCARDED_SESSION));
	return empty_bin(dir, samples);
}

static bool names_log(const char *name, const char *log)
{
	const char *rest = op_skip_prefix(name, op_base_name(log));

	return rest && (!*rest || strcmp(rest, OP_OLD_LOG_SUFFIX) == 0);
}

struct op_error *op_session_check_name(const char *name)
{
	if (!*name || *name == '.' || strchr(name, '/') ||
	    strlen(name) > NAME_MAX)
		return op_error_new(
			0,
			"give a file name that has no slash and does not begin with a dot",
			"'%s' cannot name a session", name);
	if (strcmp(name, OP_CURRENT_SESSION) == 0 ||
	    names_log(name, OP_DAEMON_LOG) || names_log(name, OP_OPERF_LOG))
		return op_error_new(0, "choose another name",
				    "the name '%s' is reserved", name);
	return NULL;
}

struct op_error *op_session_save(const char *dir, const char *name, bool *saved)
{
	OP_AUTO(close) int samples = -1;
	struct stat st;

	OP_TRY(op_session_check_name(name));
	OP_TRY(open_samples(dir, &samples));
	if (samples >= 0 &&
	    fstatat(samples, name, &st, AT_SYMLINK_NOFOLLOW) == 0)
		return op_error_new(0, "choose another name, or remove it",
				    "session %s/" OP_SAMPLES_DIR
				    "/%s already exists",
				    dir, name);
	*saved = !is_missing(samples, OP_CURRENT_SESSION);
	return *saved ? move(dir, samples, OP_CURRENT_SESSION, name) : NULL;
}

struct op_error *op_session_reset(const char *dir)
{
	OP_AUTO(close) int samples = -1;

	OP_TRY(open_samples(dir, &samples));
	return samples < 0 ? NULL : discard(dir, samples, OP_CURRENT_SESSION);
}

struct op_error *op_session_rotate(const char *dir)
{
	OP_AUTO(close) int samples = -1;

	OP_TRY(open_samples(dir, &samples));
	if (is_missing(samples, OP_CURRENT_SESSION))
		return NULL;
	OP_TRY(discard(dir, samples, OP_PREVIOUS_SESSION));
	return move(dir, samples, OP_CURRENT_SESSION, OP_PREVIOUS_SESSION);
}
