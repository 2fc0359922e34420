/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a row of op_setting_table reads and writes its value. */
#ifndef LIBOP_SETTINGS_TYPES_H
#define LIBOP_SETTINGS_TYPES_H

#include "libop/settings.h"

/* The member of @settings that @setting describes. */
#define MEMBER(type, settings, setting) \
	((__typeof__(type) *)((char *)(settings) + (setting)->offset))

struct op_setting_type {
	/* On failure nothing has changed. */
	struct op_error *(*set)(struct op_settings *settings,
				const struct op_setting *setting,
				const char *value);
	/* False without memory. */
	bool (*get)(const struct op_settings *settings,
		    const struct op_setting *setting,
		    struct op_strings *values);
	/* Optional: what only holds on this machine, now. */
	struct op_error *(*check)(const char *value);
};

/* settings_limits.c */
extern const struct op_setting_type op_setting_size, op_setting_age;

#endif
