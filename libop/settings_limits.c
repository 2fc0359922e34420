/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings that are a size or an age. "none" is kept as 0. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "libop/settings_types.h"
#include "libutil/clock.h"
#include "libutil/moment.h"

#define NONE "none"

/* Each list goes from the largest down to 1. */
struct unit {
	const char *name;
	uint64_t factor;
};

static const struct unit sizes[] = {
	{ "T", 1ULL << 40 }, { "G", 1 << 30 }, { "M", 1 << 20 },
	{ "K", 1 << 10 },    { "", 1 },
};

static const struct unit ages[] = {
	{ "d", 86400000 }, { "h", 3600000 }, { "m", 60000 },
	{ "s", 1000 },	   { "ms", 1 },
};

static bool add_in_units(struct op_strings *values, uint64_t number,
			 const struct unit *unit)
{
	char text[32];

	while (number % unit->factor)
		unit++;
	snprintf(text, sizeof(text), "%" PRIu64 "%s", number / unit->factor,
		 unit->name);
	return op_strings_add(values, text);
}

static bool means_none(const char *value)
{
	return strcmp(value, NONE) == 0 || strcmp(value, "0") == 0;
}

/* G, GB and GiB are all the same. */
static bool is_unit(const char *text, const struct unit *unit)
{
	size_t length = strlen(unit->name);
	if (strncasecmp(text, unit->name, length) != 0)
		return false;

	const char *rest = text + length;
	return !*rest || strcasecmp(rest, "B") == 0 ||
	       (length && strcasecmp(rest, "iB") == 0);
}

/* 0 if @text is no size. */
static uint64_t parse_size(const char *text)
{
	char *rest;
	double number = strtod(text, &rest);

	if (rest != text + strspn(text, "0123456789."))
		return 0;
	for (size_t i = 0; i < OP_COUNT(sizes); i++) {
		double bytes = number * (double)sizes[i].factor;

		if (is_unit(rest, &sizes[i]) && bytes < (double)INT64_MAX)
			return (uint64_t)bytes;
	}
	return 0;
}

static struct op_error *set_size(struct op_settings *settings,
				 const struct op_setting *setting,
				 const char *value)
{
	uint64_t bytes = parse_size(value);

	if (bytes < OP_LEAST_MAX_SIZE && !means_none(value))
		return op_error_new(
			0,
			"give a size of at least 1M, such as 500M or 2G, or " NONE,
			"bad value '%s' for --%s", value, setting->option);
	*MEMBER(uint64_t, settings, setting) = bytes;
	return NULL;
}

static bool get_size(const struct op_settings *settings,
		     const struct op_setting *setting,
		     struct op_strings *values)
{
	uint64_t bytes = *MEMBER(const uint64_t, settings, setting);

	if (!bytes)
		return op_strings_add(values, NONE);
	return bytes == OP_DEFAULT_MAX_SIZE ||
	       add_in_units(values, bytes, sizes);
}

/* Whoever writes 30 may mean days, and would keep half a minute. */
static struct op_error *set_age(struct op_settings *settings,
				const struct op_setting *setting,
				const char *value)
{
	bool has_unit = value[strspn(value, "0123456789.")];
	uint64_t ns = 0;

	if (!means_none(value) &&
	    (!has_unit || !op_duration_parse(value, &ns) || ns < OP_NS_PER_S))
		return op_error_new(
			0,
			"give a time of at least 1s with its unit, such as 12h or 30d, or " NONE,
			"bad value '%s' for --%s", value, setting->option);
	*MEMBER(uint64_t, settings, setting) =
		(ns + OP_NS_PER_MS / 2) / OP_NS_PER_MS;
	return NULL;
}

static bool get_age(const struct op_settings *settings,
		    const struct op_setting *setting, struct op_strings *values)
{
	uint64_t ms = *MEMBER(const uint64_t, settings, setting);

	return !ms || add_in_units(values, ms, ages);
}

const struct op_setting_type op_setting_size = { .set = set_size,
						 .get = get_size };
const struct op_setting_type op_setting_age = { .set = set_age,
						.get = get_age };
