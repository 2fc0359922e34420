/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the kernel's modules are, and were since the drain before last. */
#ifndef DAEMON_IMAGES_MODULES_H
#define DAEMON_IMAGES_MODULES_H

#include "daemon/images/images.h"
#include "daemon/privilege/opener.h"

struct opd_modules;

/** The arguments outlive the result, which is NULL without memory. */
struct opd_modules *opd_modules_new(struct opd_images *images,
				    struct opd_opener *opener,
				    const struct op_warnings *log);
void opd_modules_free(struct opd_modules *modules);

/** Notice the modules that came or went. This is cheap. */
void opd_modules_refresh(struct opd_modules *modules);

/** Read the sections and symbols of the new ones, which is not. */
void opd_modules_prepare(struct opd_modules *modules);

/** As opd_kernel_resolve(), but NULL unless exactly one module fits. */
struct opd_image *opd_modules_resolve(struct opd_modules *modules,
				      uint64_t address, uint64_t time_ns,
				      uint64_t *offset);

#endif
