/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives offsets to kernel functions that lie in no file, such as BPF programs,
 * and keeps the names of those that were sampled, all in one file of images/.
 * An offset comes from a hash of the function's name and size, so it is the
 * same in any boot and session, and can never come to mean another function.
 */
#ifndef DAEMON_IMAGES_CODE_NAMES_H
#define DAEMON_IMAGES_CODE_NAMES_H

#include "daemon/images/images.h"
#include "libutil/dir.h"

#define OPD_CODE_NAMES_FILE "kernel-code.symbols"
/** After so many in one recording, a function is in OPD_OTHER_IMAGES. */
#define OPD_CODE_NAMES_MAX (1 << 16)

struct opd_code_names;

/** The arguments outlive the result, which is NULL without memory. */
struct opd_code_names *opd_code_names_new(struct opd_images *images,
					  struct op_dir *dir);
void opd_code_names_free(struct opd_code_names *names);

/**
 * The image @path, borrowed until @names is freed, and the *@offset at which
 * the function @name begins in it; or NULL.
 */
struct opd_image *opd_code_names_place(struct opd_code_names *names,
				       const char *path, const char *name,
				       uint64_t size, uint64_t *offset);

/** Add the functions placed since the last success to the file. */
OP_MUST_CHECK struct op_error *
opd_code_names_save(struct opd_code_names *names);

#endif
