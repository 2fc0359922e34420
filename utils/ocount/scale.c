/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/scale.h"

#include "libutil/macros.h"

#define WHOLE 10000

/* @value * @times / @by, to the nearest. */
static uint64_t scale(uint64_t value, uint64_t times, uint64_t by)
{
	unsigned __int128 result =
		((unsigned __int128)value * times + by / 2) / by;

	return OP_MIN(result, UINT64_MAX);
}

/*
 * Each is enabled all the time, and runs only while the thread is on its kind
 * of core, so scaling each by itself would count that time twice. They are not
 * started or read at one instant, and so tiny a gap is no sign of sharing.
 */
struct ocount_reading ocount_reading_join(const struct ocount_reading *parts,
					  size_t count)
{
	struct ocount_reading sum = { 0 };

	for (size_t i = 0; i < count; i++) {
		sum.count += parts[i].count;
		sum.running_ns += parts[i].running_ns;
		sum.enabled_ns = OP_MAX(sum.enabled_ns, parts[i].enabled_ns);
	}
	if (count > 1 &&
	    sum.running_ns >= sum.enabled_ns - sum.enabled_ns / WHOLE)
		sum.running_ns = sum.enabled_ns;
	return sum;
}

/* Each place is scaled by itself, since their rates differ. */
void ocount_total_add(struct ocount_total *total, struct ocount_reading place)
{
	total->enabled_ns += place.enabled_ns;
	total->running_ns += OP_MIN(place.running_ns, place.enabled_ns);
	if (place.running_ns >= place.enabled_ns)
		total->count += place.count;
	else if (place.running_ns)
		total->count +=
			scale(place.count, place.enabled_ns, place.running_ns);
	else
		total->unseen_ns += place.enabled_ns;
}

bool ocount_total_known(const struct ocount_total *total)
{
	return total->running_ns || !total->enabled_ns;
}

bool ocount_total_scaled(const struct ocount_total *total)
{
	return total->running_ns < total->enabled_ns;
}

uint64_t ocount_total_count(const struct ocount_total *total)
{
	if (!total->running_ns)
		return total->count;
	return scale(total->count, total->enabled_ns,
		     total->enabled_ns - total->unseen_ns);
}

unsigned int ocount_total_share(const struct ocount_total *total)
{
	if (!ocount_total_scaled(total))
		return WHOLE;

	uint64_t share = scale(WHOLE, total->running_ns, total->enabled_ns);
	return OP_MIN(share, WHOLE - 1);
}
