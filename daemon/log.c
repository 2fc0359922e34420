/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/log.h"

#include <fcntl.h>
#include <time.h>

#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define LOG_MAX_BYTES (256 << 10)
/* Blocks beyond the end, in which to say that the disk is full. */
#define SPARE_BYTES (16 << 10)

static int open_file(const struct opd_log *log)
{
	return log->dir->open(log->dir, log->name,
			      O_WRONLY | O_CREAT | O_APPEND, 0666);
}

/* The descriptor keeps its number, since another thread may be writing. */
void opd_log_reopen(struct opd_log *log)
{
	OP_AUTO(close) int fd = open_file(log);

	if (fd >= 0)
		dup3(fd, log->fd, O_CLOEXEC);
}

/* Returns the size that the log has now. */
static off_t begin_anew(struct opd_log *log)
{
	OP_AUTO(free) char *old = op_format("%s" OP_OLD_LOG_SUFFIX, log->name);

	if (old && log->dir->rename(log->dir, log->name, old) == 0)
		opd_log_reopen(log);
	else
		(void)!ftruncate(log->fd, 0);
	return lseek(log->fd, 0, SEEK_END);
}

static void make_room(struct opd_log *log)
{
	off_t size = lseek(log->fd, 0, SEEK_END);

	if (size >= LOG_MAX_BYTES)
		size = begin_anew(log);
	(void)!fallocate(log->fd, FALLOC_FL_KEEP_SIZE, size, SPARE_BYTES);
}

static void write_line(void *context, const struct op_error *what)
{
	struct opd_log *log = context;
	time_t now = time(NULL);
	struct tm local;
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%FT%T%z", localtime_r(&now, &local));

	/* One write, so that the lines of two processes cannot mix. */
	OP_AUTO(free) char *line = NULL;
	size_t size;
	FILE *out = open_memstream(&line, &size);
	if (!out)
		return;
	op_error_print(out, stamp, what);
	make_room(log);
	if (fclose(out) == 0)
		(void)!op_write_all(log->fd, line, size);
}

struct op_error *opd_log_open(struct opd_log *log, struct op_dir *dir,
			      const char *name)
{
	*log = (struct opd_log){ .warnings = { write_line, log },
				 .dir = dir,
				 .name = name };
	log->fd = open_file(log);
	if (log->fd < 0)
		return op_error_new(
			-log->fd, "remove it, or choose another --session-dir",
			"cannot open the log %s/%s", dir->path, name);
	return NULL;
}

void opd_log_line(struct opd_log *log, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	OP_AUTO(free) char *text = op_vformat(format, args);
	va_end(args);
	if (text)
		write_line(log, &(struct op_error){ .cause = text });
}

void opd_log_close(struct opd_log *log)
{
	if (log->dir)
		op_close(&log->fd);
}
