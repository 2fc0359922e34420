/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "libutil/text.h"
#include "libutil/vec.h"

int op_write_all(int fd, const void *data, size_t size)
{
	const char *at = data;

	while (size) {
		ssize_t n = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (n < 0)
			return -errno;
		at += n;
		size -= n;
	}
	return 0;
}

int op_read_all(int fd, size_t limit, char **ret, size_t *size)
{
	OP_AUTO(op_vec_release) OP_VEC(char) text = { 0 };
	ssize_t n;

	do {
		if (!op_vec_reserve(&text, text.count + 4096))
			return -ENOMEM;
		n = TEMP_FAILURE_RETRY(read(fd, text.at + text.count,
					    text.room - text.count - 1));
		if (n < 0)
			return -errno;
		text.count += n;
		if (text.count > limit)
			return -EFBIG;
	} while (n);

	text.at[text.count] = '\0';
	*ret = OP_MOVE(text.at);
	if (size)
		*size = text.count;
	return 0;
}

struct op_error *op_file_read(const char *path, size_t limit, char **ret,
			      size_t *size)
{
	OP_AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int result = fd < 0 ? -errno : op_read_all(fd, limit, ret, size);

	return result ? op_error_new(-result, NULL, "cannot read %s", path) :
			NULL;
}

static int check_regular(int result, const struct stat *st)
{
	if (result < 0)
		return -errno;
	if (S_ISREG(st->st_mode))
		return 0;
	return S_ISDIR(st->st_mode) ? -EISDIR : -EINVAL;
}

static int fill(int fd, const char *like, const void *data, size_t size,
		mode_t allowed)
{
	struct stat old;

	if (stat(like, &old) == 0 && fchmod(fd, old.st_mode & allowed) < 0)
		return -errno;
	return op_write_all(fd, data, size) ?: fsync(fd) < 0 ? -errno : 0;
}

int op_file_replace(const char *path, const void *data, size_t size,
		    mode_t allowed)
{
	unsigned int tag;
	if (getrandom(&tag, sizeof(tag), 0) < 0)
		return -errno;

	OP_AUTO(free) char *real = realpath(path, NULL);
	const char *target = real ?: path;
	OP_AUTO(free)
	char *draft = op_format("%.*s.draft-%08x",
				(int)(op_base_name(target) - target), target,
				tag);
	if (!draft)
		return -ENOMEM;

	OP_AUTO(close)
	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      0666 & allowed);
	if (fd < 0)
		return -errno;

	int result = fill(fd, target, data, size, allowed);
	if (!result && rename(draft, target) < 0)
		result = -errno;
	if (result)
		unlink(draft);
	return result;
}

int op_open_regular(int dir_fd, const char *path)
{
	struct stat st;
	OP_AUTO(close) int place = openat(dir_fd, path, O_PATH | O_CLOEXEC);
	int result = check_regular(place < 0 ? -1 : fstat(place, &st), &st);
	if (result)
		return result;

	/* By the descriptor, so that nothing can be put in the file's place. */
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	char same[32];
	snprintf(same, sizeof(same), "/proc/self/fd/%d", place);
	OP_AUTO(close) int fd = open(same, flags);
	if (fd < 0 && errno == ENOENT) /* no /proc */
		fd = openat(dir_fd, path, flags);
	result = check_regular(fd < 0 ? -1 : fstat(fd, &st), &st);
	return result ? result : op_move_fd(&fd);
}

off_t op_file_size(int fd)
{
	off_t here = lseek(fd, 0, SEEK_CUR), end = lseek(fd, 0, SEEK_END);

	if (here < 0 || end < 0 || lseek(fd, here, SEEK_SET) < 0)
		return -errno;
	return end;
}

static int make_directory(const char *path, mode_t mode)
{
	struct stat st;

	if (stat(path, &st) == 0)
		return S_ISDIR(st.st_mode) ? 0 : -ENOTDIR;
	return mkdir(path, mode) == 0 || errno == EEXIST ? 0 : -errno;
}

struct op_error *op_make_directories(const char *path, mode_t mode)
{
	OP_AUTO(free) char *part = strdup(path);
	if (!part)
		return op_error_nomem();

	int result = 0;
	for (char *at = part; *at && !result; at++) {
		if (at > part && *at == '/') {
			*at = '\0';
			result = make_directory(part, mode);
			*at = '/';
		}
	}
	if (!result)
		result = make_directory(path, mode);
	return result ? op_error_new(-result, NULL,
				     "cannot create directory %s", path) :
			NULL;
}

static int remove_at(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return 0;

	int refusal = errno;
	int fd = openat(parent, name,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOTDIR ? -refusal : -errno;

	OP_AUTO(closedir) DIR *dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return -ENOMEM;
	}
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;

		int result = remove_at(fd, entry->d_name);
		if (result)
			return result;
	}
	return unlinkat(parent, name, AT_REMOVEDIR) < 0 ? -errno : 0;
}

struct op_error *op_remove_tree_at(int dir, const char *path)
{
	int result = remove_at(dir, path);

	return result ? op_error_new(-result, NULL, "cannot remove %s", path) :
			NULL;
}

struct op_error *op_remove_tree(const char *path)
{
	return op_remove_tree_at(AT_FDCWD, path);
}

struct op_error *op_output_flush(FILE *out, const char *name)
{
	if ((fflush(out) == 0 && !ferror(out)) || errno == EPIPE)
		return NULL;
	return op_error_new(errno, "send the output elsewhere",
			    "cannot write to %s", name);
}

void op_reserve_standard_fds(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	op_close(&fd);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

FTS *op_tree_open(const char *path)
{
	return fts_open((char *[]){ (char *)path, NULL },
			FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
}

bool op_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
