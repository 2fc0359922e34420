/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for the module's device, and fills its rings from a tape. */
#ifndef TESTS_BENCH_REPLAY_DEVICE_H
#define TESTS_BENCH_REPLAY_DEVICE_H

#include <stdint.h>
#include <sys/types.h>

/** The samples are dealt out at random among so many of each. */
struct machine {
	uint32_t cpus;
	uint32_t threads; /* 0: those of the tape */
	uint32_t copies; /* of each file, under other names */
	pid_t process; /* that of the tape, which must live for its stacks */
};

/** Returns the number of samples on the tape. */
uint64_t device_load(const char *path, const struct machine *wanted);

/** Put at most @count further samples in the empty rings. Returns how many. */
uint64_t device_fill(uint64_t count);

/** What the tape and the rings take, all of which is resident. */
size_t device_bytes(void);

#endif
