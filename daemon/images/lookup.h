/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asks oprofile.ko which function holds a kernel address now. Unlike
 * /proc/kallsyms it is quick, gives sizes, and ignores kernel.kptr_restrict.
 */
#ifndef DAEMON_IMAGES_LOOKUP_H
#define DAEMON_IMAGES_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

#include "module/oprofile_uapi.h"

struct opd_lookup {
	uint64_t start, size;
	const char *name, *module; /* the module is NULL for other code */
	struct oprofile_symbol answer; /* holds the strings */
};

/**
 * False if no function does, or @device is -1. The @address 0 stands for some
 * function of the kernel itself.
 */
bool opd_lookup(int device, uint64_t address, struct opd_lookup *found);

/** Where the kernel's own text begins, or 0. */
uint64_t opd_lookup_text_start(int device);

#endif
