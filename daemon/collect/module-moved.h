/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the module's samples in moved text back to their file. */
#ifndef DAEMON_COLLECT_MODULE_MOVED_H
#define DAEMON_COLLECT_MODULE_MOVED_H

#include "daemon/collect/module-files.h"
#include "daemon/privilege/opener.h"
#include "libutil/map.h"
#include "module/oprofile_uapi.h"

/**
 * The borrowed image, and *@offset in it, of a @record in anonymous memory;
 * NULL if that is not a file's text. @verdicts remembers what was checked, and
 * is released with free().
 */
struct opd_image *opd_module_moved_text(struct op_map *verdicts,
					struct opd_opener *opener,
					struct opd_module_files *files,
					const struct oprofile_sample *record,
					uint64_t *offset);

#endif
