// SPDX-License-Identifier: GPL-2.0-or-later
/* split [SECONDS]: CPU time in sixty(), thirty() and ten(), in those shares. */
#include "work.h"

#define UNIT 1000003

WORKER(sixty)
WORKER(thirty)
WORKER(ten)

int main(int argc, char **argv)
{
	FOR_CPU_SECONDS(number_arg(argc, argv, 1, 1)) {
		sixty(6 * UNIT);
		thirty(3 * UNIT);
		ten(UNIT);
	}
	return 0;
}
