// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * lines [SECONDS]: CPU time on the lines marked SIXTY and THIRTY here and TEN
 * in lines.h, in those shares and in one function.
 */
#include "lines.h"
#include "work.h"

#define UNIT 100003UL

static WORK_APART void marked(void)
{
	SPIN(6 * UNIT); /* SIXTY */
	spin_inline(UNIT);
	SPIN(3 * UNIT); /* THIRTY */
}

int main(int argc, char **argv)
{
	double end = cpu_seconds() + number_arg(argc, argv, 1, 1);

	while (cpu_seconds() < end)
		marked();
	return 0;
}
