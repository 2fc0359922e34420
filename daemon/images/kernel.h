/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns kernel addresses into an image and an offset, and keeps the symbols of
 * the kernel and its modules in images/. No address is ever stored.
 */
#ifndef DAEMON_IMAGES_KERNEL_H
#define DAEMON_IMAGES_KERNEL_H

#include "daemon/images/images.h"
#include "daemon/privilege/opener.h"
#include "libop/settings.h"

struct opd_kernel;

/** The arguments outlive *@ret. This is quick: the symbols are read on need. */
OP_MUST_CHECK struct op_error *
opd_kernel_new(struct opd_images *images, struct opd_opener *opener,
	       const struct op_settings *settings,
	       const struct op_warnings *log, struct opd_kernel **ret);
void opd_kernel_free(struct opd_kernel *kernel);
OP_DEFINE_AUTO(struct opd_kernel, opd_kernel_free)

/** Ask oprofile.ko for symbols. Its @device stays open as long as it is used.
 */
void opd_kernel_use_device(struct opd_kernel *kernel, int device);

/** Begin to follow modules and BPF programs. Call it while still privileged. */
void opd_kernel_watch(struct opd_kernel *kernel);

/** For poll(): readable when opd_kernel_refresh() is due. It may be -1. */
int opd_kernel_fd(const struct opd_kernel *kernel);

/** The kernel itself, borrowed: the application of kernel threads. */
struct opd_image *opd_kernel_image(struct opd_kernel *kernel);

/** Notice the code that came or went. This is cheap if none did. */
void opd_kernel_refresh(struct opd_kernel *kernel);

/** No sample from before @time_ns is left to resolve. */
void opd_kernel_retire(struct opd_kernel *kernel, uint64_t time_ns);

/** Keep the names of the generated code that was resolved, before a commit. */
OP_MUST_CHECK struct op_error *opd_kernel_save(struct opd_kernel *kernel);

/**
 * The image that held @address at @time_ns (CLOCK_MONOTONIC), borrowed until
 * the next call, and the *@offset in it. An address that cannot be placed for
 * certain gives an image of the kind ODB_IMAGE_KERNEL_CODE that has no symbols,
 * and the offset 0.
 */
struct opd_image *opd_kernel_resolve(struct opd_kernel *kernel,
				     uint64_t address, uint64_t time_ns,
				     uint64_t *offset);

/**
 * Whether an interrupt or an exception enters the kernel here. The next frame
 * of a call chain is then an interrupted instruction, not a return address.
 */
bool opd_kernel_is_entry(struct opd_kernel *kernel,
			 const struct opd_image *image, uint64_t offset);

/** Read the symbols now, lest that work be in the profile. */
void opd_kernel_prepare(struct opd_kernel *kernel, bool for_stacks);

#endif
