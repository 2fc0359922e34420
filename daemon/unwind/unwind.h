/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one unwinder of user stacks, for both collectors. It follows an image's
 * call-frame information, and frame pointers in code that has none. Its input
 * is not trusted: garbage ends that one stack, in bounded time.
 */
#ifndef DAEMON_UNWIND_UNWIND_H
#define DAEMON_UNWIND_UNWIND_H

#include "daemon/stack.h"

/** Enough for x86-64 (0 to 15) and arm64 (0 to 31), by DWARF's numbers. */
#define OPD_REGISTERS 32

/** Bytes of the thread's stack that were copied. */
struct opd_stack_piece {
	uint64_t address;
	size_t size;
	const unsigned char *bytes;
};

/** A thread's user state at the moment of a sample. It borrows its pointers. */
struct opd_snapshot {
	uint64_t pc;
	uint64_t registers[OPD_REGISTERS];
	uint32_t known; /* bit N: registers[N] holds a value */
	bool narrow; /* 32-bit code */
	/* Mostly one. They do not overlap; a gap is memory that was not read.
	 */
	const struct opd_stack_piece *pieces;
	size_t piece_count;
	bool expected; /* opd_unwind_expect() has had the first */
};

/** The address map of the sampled process, at the moment of the sample. */
struct opd_locator {
	/**
	 * Set the image, offset and dating of @frame to those of the code at
	 * @address, as a sample there would have them. False if no code is
	 * known to be there, which ends the stack.
	 */
	bool (*place)(void *context, uint64_t address, struct opd_frame *frame);
	void *context;
};

/** Fetch into the cache what a stack that begins with @piece will need. */
void opd_unwind_expect(const struct opd_stack_piece *piece);

/**
 * Append the user frames of @snapshot to @stack, which may already hold the
 * kernel's, until it has @depth frames. Unless the start of the thread or
 * coroutine is reached, set @stack->cut.
 */
void opd_unwind(const struct opd_snapshot *snapshot,
		const struct opd_locator *locator, size_t depth,
		struct opd_stack *stack);

#endif
