/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From what counters read to a count, though they had to take turns. */
#ifndef UTILS_OCOUNT_SCALE_H
#define UTILS_OCOUNT_SCALE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** As the kernel gives it: wanted for one time, on a counter for another. */
struct ocount_reading {
	uint64_t count, enabled_ns, running_ns;
};

/** One event, summed over places. All zero is the empty sum. */
struct ocount_total {
	uint64_t count; /* scaled, of the places that had a turn */
	uint64_t enabled_ns, running_ns;
	uint64_t unseen_ns; /* the enabled time of those that had none */
};

/** One thread's reading, from those of the @count PMUs of a hybrid CPU. */
struct ocount_reading ocount_reading_join(const struct ocount_reading *parts,
					  size_t count);

void ocount_total_add(struct ocount_total *total, struct ocount_reading place);

/** False if the event was wanted and never had a counter. */
bool ocount_total_known(const struct ocount_total *total);

/** Whether the count is an estimate. */
bool ocount_total_scaled(const struct ocount_total *total);

uint64_t ocount_total_count(const struct ocount_total *total);

/** The time counted, in hundredths of a percent: 10000 only if not scaled. */
unsigned int ocount_total_share(const struct ocount_total *total);

#endif
