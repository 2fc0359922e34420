/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/log.h"

#include <fcntl.h>
#include <time.h>

#include "libutil/file.h"
#include "libutil/text.h"

static void write_line(void *context, const struct op_error *what)
{
	const struct opd_log *log = context;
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
	if (fclose(out) == 0)
		(void)!op_write_all(log->fd, line, size);
}

static int open_file(const struct opd_log *log)
{
	return log->dir->open(log->dir, log->name,
			      O_WRONLY | O_CREAT | O_APPEND, 0666);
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

void opd_log_reopen(struct opd_log *log)
{
	int fd = open_file(log);

	if (fd >= 0) {
		close(log->fd);
		log->fd = fd;
	}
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
