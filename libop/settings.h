/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to record, and how: the settings that opcontrol saves. */
#ifndef LIBOP_SETTINGS_H
#define LIBOP_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"
#include "libutil/vec.h"

#define OP_MAX_STACK_DEPTH 1024

#define OP_DEFAULT_FREQUENCY_HZ 1000
#define OP_MAX_FREQUENCY_HZ 100000

#define OP_DEFAULT_MAX_SIZE (1ULL << 30)
#define OP_LEAST_MAX_SIZE (1ULL << 20)

/** Stored in sample files: the values are fixed. */
enum op_separate {
	OP_SEPARATE_LIB = 1,
	OP_SEPARATE_KERNEL = 2,
	OP_SEPARATE_THREAD = 4,
	OP_SEPARATE_CPU = 8,
};

enum op_collector {
	OP_COLLECTOR_AUTO, /* the module if it is loaded, else perf_event */
	OP_COLLECTOR_MODULE,
	OP_COLLECTOR_PERF,
};

/** It owns its strings. */
struct op_settings {
	char *session_dir; /* NULL: the default */
	unsigned int separate; /* enum op_separate */
	char *vmlinux; /* NULL if none was given */
	bool no_vmlinux; /* call the kernel image "no-vmlinux" */
	char *kernel_range; /* kept for scripts; nothing needs it */
	struct op_strings images; /* record only these; empty: all */
	struct op_strings events; /* specifications; empty: the default */
	uint64_t callgraph_depth;
	bool off_cpu; /* record waiting time too */
	/* In samples; 0 is the default. */
	uint64_t buffer_size, buffer_watershed, cpu_buffer_size;
	uint64_t frequency_hz;
	enum op_collector collector;
	/* What the daemon keeps: bytes in all, and how long. 0 is no limit. */
	uint64_t max_size, max_age_ms;
	bool private; /* only the owner may read the session */
};

/** The defaults. */
void op_settings_init(struct op_settings *settings);

/**
 * Check @value and apply it as opcontrol's option --@option does; @value is
 * NULL for an option that takes none. On failure nothing has changed.
 */
OP_MUST_CHECK struct op_error *op_settings_set(struct op_settings *settings,
					       const char *option,
					       const char *value);

/** The most frames in a stack, or 0 for no stacks. --off-cpu implies them. */
uint64_t op_settings_stack_depth(const struct op_settings *settings);

void op_settings_release(struct op_settings *settings);
OP_DEFINE_AUTO_VALUE(struct op_settings, op_settings_release)

/** One option, with its place in daemonrc and in opcontrol --status. */
struct op_setting {
	const char *option;
	const char *argument; /* its name in help; NULL if it takes none */
	const char *help;
	const char *key; /* NULL where one key cannot hold it */
	const char
		*word; /* without an argument: the key's value that means it */
	const char *label, *unit; /* NULL: not shown */
	const char *unset; /* shown when it has no value; NULL: no line */
	char letter; /* the short option, or 0 */
	bool repeats; /* each use adds a value */
	bool inert; /* the daemon has no use for it */
	/* The rest is for settings.c. */
	const struct op_setting_type *type;
	size_t offset;
	uint64_t min, max;
};

/** In the order of --status, and ended by a row without an option. */
extern const struct op_setting op_setting_table[];

#define op_setting_for_each(setting)                              \
	for (const struct op_setting *setting = op_setting_table; \
	     (setting)->option; (setting)++)

/** The setting of --@option, or NULL. */
const struct op_setting *op_setting_find(const char *option);

/** Like op_settings_set(), but a file that @value names need not exist. */
OP_MUST_CHECK struct op_error *
op_setting_apply(const struct op_setting *setting, struct op_settings *settings,
		 const char *value);

/**
 * Append the value of each use of the option that it takes to turn the defaults
 * into @settings: "" for an option without an argument.
 */
OP_MUST_CHECK struct op_error *
op_setting_values(const struct op_setting *setting,
		  const struct op_settings *settings,
		  struct op_strings *values);

#endif
