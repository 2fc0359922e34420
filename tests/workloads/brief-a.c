// SPDX-License-Identifier: GPL-2.0-or-later
/* Lives for a few milliseconds, in brief_a(). */
#include "work.h"

WORKER(brief_a)

int main(void)
{
	brief_a(steps_around(2000003));
	return 0;
}
