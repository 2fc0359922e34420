/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tape is a file of the module's records. A file is named in a record of its
 * own before its first sample, and the Nth of them has the cookie N.
 */
#ifndef TESTS_BENCH_REPLAY_TAPE_H
#define TESTS_BENCH_REPLAY_TAPE_H

#include "module/oprofile_uapi.h"

#define TAPE_RECORD_FILE 100

struct tape_file {
	struct oprofile_record record;
	char path[OPROFILE_PATH_BYTES];
};

/* The linker sends each call of @name to __wrap_@name instead. */
#define WRAP(name)                                             \
	__typeof__(name) real_##name __asm__("__real_" #name); \
	__typeof__(name) wrap_##name __asm__("__wrap_" #name)

#endif
