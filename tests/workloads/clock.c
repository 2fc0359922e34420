// SPDX-License-Identifier: GPL-2.0-or-later
/* clock [SECONDS]: CPU time in the vDSO's clock_getres(). */
#include "work.h"

int main(int argc, char **argv)
{
	struct timespec step;

	FOR_CPU_SECONDS(number_arg(argc, argv, 1, 1))
		for (int i = 0; i < 100000; i++)
			clock_getres(CLOCK_MONOTONIC, &step);
	return 0;
}
