/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the kernel's modules are, and were since the last drain. */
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

/* What the kernel announced, in the order of time. */
void opd_modules_came(struct opd_modules *modules, const char *name,
		      uint64_t time_ns);
void opd_modules_went(struct opd_modules *modules, const char *name,
		      uint64_t time_ns);

/**
 * Go by /proc/modules, since nothing was announced after @known_ns. A module is
 * then taken to be there only from its first listing to its last.
 */
void opd_modules_list(struct opd_modules *modules, uint64_t known_ns);

/**
 * Read the sections and symbols of the new ones, through oprofile.ko's @device
 * unless that is -1. Returns whether there were any.
 */
bool opd_modules_read(struct opd_modules *modules, int device);

/** As opd_kernel_resolve(), but NULL unless it is certain. */
struct opd_image *opd_modules_resolve(struct opd_modules *modules,
				      uint64_t address, uint64_t time_ns,
				      uint64_t *offset);

/** Whether the module @name has been there ever since @time_ns. */
bool opd_modules_stayed(const struct opd_modules *modules, const char *name,
			uint64_t time_ns);

/** Forget those that went before @time_ns. */
void opd_modules_retire(struct opd_modules *modules, uint64_t time_ns);

#endif
