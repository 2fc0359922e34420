// SPDX-License-Identifier: GPL-2.0-or-later
#include "marks.h"

__attribute__((noinline)) void second(void)
{
	MARK;
	outer();
	MARK;
}
