/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorder's log file: a line for each thing of note, with its time. At
 * 256 KiB it becomes NAME.old, and begins anew.
 */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include "libutil/dir.h"

struct opd_log {
	struct op_warnings warnings; /* each becomes a line */
	struct op_dir *dir;
	const char *name;
	int fd;
};

/** Open @name in @dir for appending. Both outlive @log, which must not move. */
OP_MUST_CHECK struct op_error *
opd_log_open(struct opd_log *log, struct op_dir *dir, const char *name);

/** Open the file anew, as after rotation; on failure, keep the old one. */
void opd_log_reopen(struct opd_log *log);

/** A line that cannot be written is dropped: recording matters more. */
void opd_log_line(struct opd_log *log, const char *format, ...) OP_PRINTF(2);

/** An all-zero log is allowed. */
void opd_log_close(struct opd_log *log);
OP_DEFINE_AUTO_VALUE(struct opd_log, opd_log_close)

#endif
