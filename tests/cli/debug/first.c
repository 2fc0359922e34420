// SPDX-License-Identifier: GPL-2.0-or-later
#include "marks.h"

static __attribute__((noinline)) void first(void)
{
	MARK;
	outer();
	inner();
	outer();
	MARK;
}

int main(void)
{
	first();
	second();
	return 0;
}
