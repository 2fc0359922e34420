/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tests put one sample on each MARK, and know the lines of these files. */
#ifndef TESTS_CLI_DEBUG_MARKS_H
#define TESTS_CLI_DEBUG_MARKS_H

#ifdef __aarch64__
#define MARK __asm__ volatile("yield")
#else
#define MARK __asm__ volatile("pause")
#endif

void second(void);

static inline __attribute__((always_inline)) void inner(void)
{
	MARK;
}

static inline __attribute__((always_inline)) void outer(void)
{
	inner();
	MARK;
}

#endif
