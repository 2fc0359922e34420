/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times as people write them. All are milliseconds since the epoch. */
#ifndef LIBUTIL_MOMENT_H
#define LIBUTIL_MOMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define OP_MOMENT_SIZE 48

struct op_moment {
	struct tm fields;
	unsigned int ms;
	bool has_date, has_zone;
	long zone_s; /* east of UTC */
};

/**
 * Read [YYYY-MM-DD[T| ]]HH:MM[:SS[.mmm]][Z|UTC|+HH[:MM]|-HH[:MM]], a date
 * alone, or @SECONDS[.mmm] since the epoch. Without a zone it is local time.
 */
bool op_moment_parse(const char *text, struct op_moment *ret);

/** Its time; if it has no date, on the day that is @days after @near_ms. */
int64_t op_moment_ms(const struct op_moment *moment, uint64_t near_ms,
		     int days);

/** The local time with its zone, as op_moment_parse() reads it. */
const char *op_moment_text(uint64_t time_ms, char buffer[OP_MOMENT_SIZE]);

/** Read a length of time above zero, such as 500ms or 1.5h; 30 is seconds. */
bool op_duration_parse(const char *text, uint64_t *ret_ns);

#endif
