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

/**
 * If disk is short, let go of the files with no sample lately, so that their
 * copies can expire; @device hands one over again if it is sampled. Call it
 * after each pass over the rings, with the time at which that began. It is
 * mostly free.
 */
void opd_module_files_sweep(struct opd_module_files *files, int device,
			    uint64_t time_ns);

/**
 * Borrowed until the next fetch or sweep. The unknown image if @cookie is not
 * known.
 */
struct opd_image *opd_module_files_find(struct opd_module_files *files,
					uint64_t cookie);

#endif
