/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The images that the module's cookies stand for. */
#ifndef DAEMON_COLLECT_MODULE_FILES_H
#define DAEMON_COLLECT_MODULE_FILES_H

#include "daemon/images/images.h"

struct opd_module_files;

/** For a module with @slots cookie slots; NULL without memory. */
struct opd_module_files *opd_module_files_new(struct opd_images *images,
					      uint32_t slots);
/** NULL is allowed. */
void opd_module_files_free(struct opd_module_files *files);

/**
 * Learn every cookie that @device made before this call. Neither the module nor
 * this table holds any of their files afterwards.
 */
OP_MUST_CHECK struct op_error *
opd_module_files_fetch(struct opd_module_files *files, int device);

/** Borrowed until the next fetch. The unknown image if @cookie is not known. */
struct opd_image *opd_module_files_find(const struct opd_module_files *files,
					uint64_t cookie);

#endif
