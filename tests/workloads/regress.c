// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * regress [ROUNDS [PERCENT]]: a fixed amount of work, half of it in encode(),
 * which does PERCENT more.
 */
#include "work.h"

#define UNIT 1000003

WORKER(parse)
WORKER(encode)
WORKER(store)

int main(int argc, char **argv)
{
	uint64_t rounds = (uint64_t)number_arg(argc, argv, 1, 100);
	double factor = 1 + number_arg(argc, argv, 2, 0) / 100;

	while (rounds--) {
		parse(3 * UNIT);
		encode((uint64_t)(5 * UNIT * factor));
		store(2 * UNIT);
	}
	return 0;
}
