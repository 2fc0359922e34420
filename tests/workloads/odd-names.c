/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * odd-names [SECONDS]: main() calls six functions whose names mean something in
 * one report format or another. Each does 1/12 of the work itself, and has
 * leaf() do as much. No compiler takes such names, so build.mk gives them.
 */
#include "work.h"

#define STEPS 300000

WORKER(leaf)

#define ODD(name)                                   \
	static WORK_APART void name(uint64_t steps) \
	{                                           \
		leaf(steps);                        \
		work(steps);                        \
	}

ODD(odd_semicolon)
ODD(odd_quotes)
ODD(odd_script)
ODD(odd_newline)
ODD(odd_number)
ODD(odd_bytes)

int main(int argc, char **argv)
{
	double seconds = number_arg(argc, argv, 1, 1);

	while (cpu_seconds() < seconds) {
		odd_semicolon(STEPS);
		odd_quotes(STEPS);
		odd_script(STEPS);
		odd_newline(STEPS);
		odd_number(STEPS);
		odd_bytes(STEPS);
	}
	return 0;
}
