/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the module's record to the pipeline's. */
#ifndef DAEMON_COLLECT_MODULE_SAMPLE_H
#define DAEMON_COLLECT_MODULE_SAMPLE_H

#include "daemon/collect/collector.h"
#include "daemon/collect/module-moved.h"
#include "daemon/collect/module-stacks.h"
#include "module/oprofile_uapi.h"

struct opd_module_sink {
	const struct opd_pipeline *pipeline;
	const struct opd_collector *collector;
	struct opd_module_files *files;
	struct opd_module_stacks *stacks; /* NULL unless they are recorded */
	struct opd_image *vdso[2]; /* 32-bit and 64-bit, once they are met */
	struct op_map verdicts; /* see opd_module_moved_text() */
};

/** Count @record, which @cpu took. Records must come in the order of time. */
void opd_module_sink_add(struct opd_module_sink *sink,
			 const struct oprofile_sample *record, uint32_t cpu);

void opd_module_sink_release(struct opd_module_sink *sink);

#endif
