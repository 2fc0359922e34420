/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/moment.h"

#include <ctype.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/macros.h"

#define DAY_S 86400
#define LAST_EPOCH_S 253402300799 /* the end of the year 9999 */

/* strptime() takes February 31. */
static bool date_exists(struct tm fields)
{
	int day = fields.tm_mday;

	timegm(&fields);
	return fields.tm_mday == day;
}

/* Each of these returns what follows its part of @text, or NULL. */
static const char *read_fraction(const char *text, struct op_moment *moment)
{
	if ((*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return text;
	for (unsigned int worth = 100; isdigit((unsigned char)*++text);
	     worth /= 10)
		moment->ms += worth * (*text - '0');
	return text;
}

static const char *read_clock(const char *text, struct op_moment *moment)
{
	text = strptime(text, "%H:%M", &moment->fields);
	if (!text || *text != ':')
		return text;
	text = strptime(text, ":%S", &moment->fields);
	return text ? read_fraction(text, moment) : NULL;
}

static const char *read_zone(const char *text, struct op_moment *moment)
{
	struct tm zone = { 0 };

	text = strptime(text, " UTC", &zone) ?: strptime(text, "%z", &zone);
	moment->has_zone = true;
	moment->zone_s = zone.tm_gmtoff;
	return labs(zone.tm_gmtoff) < DAY_S ? text : NULL;
}

static const char *read_epoch(const char *text, struct op_moment *moment)
{
	char *rest;
	time_t seconds = strtoll(text, &rest, 10);

	if (!isdigit((unsigned char)*text) || seconds > LAST_EPOCH_S)
		return NULL;
	gmtime_r(&seconds, &moment->fields);
	moment->has_date = moment->has_zone = true;
	return read_fraction(rest, moment);
}

bool op_moment_parse(const char *text, struct op_moment *ret)
{
	const char *rest;

	*ret = (struct op_moment){ 0 };
	if (*text == '@') {
		rest = read_epoch(text + 1, ret);
		return rest && !*rest;
	}

	rest = strptime(text, "%Y-%m-%d", &ret->fields);
	ret->has_date = rest;
	if (rest && (strcspn(text, "-") != 4 || !date_exists(ret->fields)))
		return false;
	if (rest && *rest != 'T' && *rest != ' ')
		return !*rest;
	rest = read_clock(rest ? rest + 1 : text, ret);
	if (rest && *rest)
		rest = read_zone(rest, ret);
	return rest && !*rest;
}

static long zone_at(time_t time)
{
	struct tm fields = { 0 };

	localtime_r(&time, &fields);
	return fields.tm_gmtoff;
}

/*
 * The first moment when local clocks show @shown, read as UTC, or skip past it.
 * Where they change, what mktime() says depends on its earlier calls.
 */
static time_t from_local(time_t shown)
{
	long before = zone_at(shown - DAY_S), after = zone_at(shown + DAY_S);

	if (zone_at(shown - before) == before)
		return shown - before;

	time_t time = shown - after;
	while (zone_at(time) != after && time < shown - before)
		time++;
	return time;
}

int64_t op_moment_ms(const struct op_moment *moment, uint64_t near_ms, int days)
{
	struct tm fields = moment->fields;

	if (!moment->has_date) {
		time_t near = (time_t)(near_ms / 1000) + moment->zone_s;
		struct tm day = { 0 };

		(moment->has_zone ? gmtime_r : localtime_r)(&near, &day);
		fields.tm_year = day.tm_year;
		fields.tm_mon = day.tm_mon;
		fields.tm_mday = day.tm_mday + days;
	}

	time_t shown = timegm(&fields);
	int64_t seconds = moment->has_zone ? shown - moment->zone_s :
					     from_local(shown);
	return seconds * 1000 + moment->ms;
}

const char *op_moment_text(uint64_t time_ms, char buffer[OP_MOMENT_SIZE])
{
	time_t seconds = (time_t)(time_ms / 1000);
	struct tm fields = { 0 };
	char clock[32] = "", zone[8] = "";

	localtime_r(&seconds, &fields);
	strftime(clock, sizeof(clock), "%Y-%m-%dT%H:%M:%S", &fields);
	strftime(zone, sizeof(zone), "%z", &fields);
	snprintf(buffer, OP_MOMENT_SIZE, "%s.%03u%.3s:%.2s", clock,
		 (unsigned int)(time_ms % 1000), zone, zone + 3);
	return buffer;
}

bool op_duration_parse(const char *text, uint64_t *ret_ns)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "", 1 },      { "ms", 1e-3 }, { "s", 1 },
		      { "m", 60 },    { "min", 60 },  { "h", 3600 },
		      { "d", 86400 }, { "w", 604800 } };
	char *unit;
	double number = strtod(text, &unit);
	bool decimal = unit == text + strspn(text, "0123456789.");

	for (size_t i = 0; decimal && i < OP_COUNT(units); i++) {
		double time_ns = number * units[i].seconds * OP_NS_PER_S;

		if (strcmp(unit, units[i].name) == 0 && time_ns >= 1 &&
		    time_ns < (double)INT64_MAX) {
			*ret_ns = (uint64_t)time_ns;
			return true;
		}
	}
	return false;
}
