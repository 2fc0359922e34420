/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to record, and how: the settings that opcontrol saves. */
#ifndef LIBOP_SETTINGS_H
#define LIBOP_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"
#include "libutil/vec.h"

#define OP_DEFAULT_FREQUENCY_HZ 1000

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
	/* In samples; 0 is the default. */
	uint64_t buffer_size, buffer_watershed, cpu_buffer_size;
	uint64_t frequency_hz;
	enum op_collector collector;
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

void op_settings_release(struct op_settings *settings);
OP_DEFINE_AUTO_VALUE(struct op_settings, op_settings_release)

#endif
