// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * loop MILLIONS: that many million arm64 instructions, 75% of them in major()
 * and 25% in minor().
 */
#include "../workloads/work.h"

#define QUARTER_MILLION 250000

/* Each turn is two instructions, whatever the compiler. */
#define COUNTDOWN(name)                                    \
	static WORK_APART void name(uint64_t instructions) \
	{                                                  \
		__asm__ volatile("1: subs %0, %0, #2\n"    \
				 "b.ne 1b"                 \
				 : "+r"(instructions)      \
				 :                         \
				 : "cc");                  \
	}

COUNTDOWN(major)
COUNTDOWN(minor)

int main(int argc, char **argv)
{
	uint64_t quarter =
		(uint64_t)number_arg(argc, argv, 1, 1) * QUARTER_MILLION;

	major(3 * quarter);
	minor(quarter);
	return 0;
}
