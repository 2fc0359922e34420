/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/format.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libutil/file.h"
#include "libutil/progress.h"
#include "pp/select/list.h"

static const struct pp_format *const formats[] = {
	&pp_format_text,      &pp_format_xml,	     &pp_format_json,
	&pp_format_csv,	      &pp_format_folded,     &pp_format_pprof,
	&pp_format_callgrind, &pp_format_speedscope, &pp_format_html,
	&pp_format_profile,
};

struct op_error *pp_format_find(const char *name, const struct pp_format **ret)
{
	OP_AUTO(pp_list_release) struct pp_list known = { 0 };

	for (size_t i = 0; i < OP_COUNT(formats); i++) {
		if (strcmp(formats[i]->name, name) == 0) {
			*ret = formats[i];
			return NULL;
		}
		pp_list_add(&known, formats[i]->name);
	}
	return op_error_advise(op_error_new(0, NULL, "no format '%s'", name),
			       "choose from %s", pp_list_text(&known));
}

static struct op_error *cannot_write(const char *path)
{
	return op_error_new(errno, "name another file with --output-file",
			    "cannot write %s", path);
}

static bool is_private(const struct pp_format *format,
		       const struct pp_report *report)
{
	return format->is_private && format->is_private(report);
}

/* The shell has made such a file, with no thought of what it is to hold. */
static struct op_error *close_to_others(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	    !(status.st_mode & (S_IRWXG | S_IRWXO)) ||
	    fchmod(fd, status.st_mode & S_IRWXU) == 0)
		return NULL;
	return op_error_new(errno, "name a new file with --output-file",
			    "cannot make the output private");
}

static struct op_error *replace(const struct pp_format *format,
				const struct pp_report *report,
				const char *path)
{
	OP_AUTO(free) char *bytes = NULL;
	size_t size = 0;
	OP_AUTO(fclose) FILE *out = open_memstream(&bytes, &size);
	if (!out)
		return op_error_nomem();

	OP_TRY(format->write(out, report));
	if (ferror(out) || fclose(OP_MOVE(out)) != 0)
		return op_error_nomem();
	errno = -op_file_replace(path, bytes, size,
				 is_private(format, report) ? S_IRWXU :
							      ACCESSPERMS);
	return errno ? cannot_write(path) : NULL;
}

static bool is_replaceable(const char *path)
{
	struct stat status;

	return path && (stat(path, &status) < 0 ||
			(S_ISREG(status.st_mode) && status.st_nlink));
}

struct op_error *pp_format_write(const struct pp_format *format,
				 const struct pp_report *report,
				 const char *path)
{
	op_progress_stage("writing the report");
	if (path && !is_replaceable(path))
		op_progress_end(); /* it may be the terminal */
	if (format->saves && is_replaceable(path))
		return replace(format, report, path);

	OP_AUTO(fclose) FILE *file = path ? fopen(path, "we") : NULL;
	FILE *out = path ? file : stdout;
	if (!out)
		return cannot_write(path);
	if (format->binary && isatty(op_stream_fd(out)))
		return op_error_new(
			0, "name a file with --output-file, or redirect it",
			"--format=%s is binary, and the output is a terminal",
			format->name);

	if (is_private(format, report))
		OP_TRY(close_to_others(op_stream_fd(out)));
	__fsetlocking(out, FSETLOCKING_BYCALLER);
	OP_TRY(format->write(out, report));
	OP_TRY(op_output_flush(out, path ?: "standard output"));
	return file && fclose(OP_MOVE(file)) != 0 ? cannot_write(path) : NULL;
}
