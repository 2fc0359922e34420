// SPDX-License-Identifier: GPL-2.0-or-later
/* Lives for a few milliseconds, in brief_b(). */
#include "work.h"

WORKER(brief_b)

int main(void)
{
	brief_b(steps_around(2000003));
	return 0;
}
