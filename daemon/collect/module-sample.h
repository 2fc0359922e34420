/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the module's record to the pipeline's. */
#ifndef DAEMON_COLLECT_MODULE_SAMPLE_H
#define DAEMON_COLLECT_MODULE_SAMPLE_H

#include "daemon/collect/collector.h"
#include "daemon/collect/module-moved.h"
#include "daemon/collect/module-stacks.h"
#include "daemon/counts.h"
#include "module/oprofile_uapi.h"

#define OPD_ORIGIN_BITS 10

/** A recent record. The next that has its thread and image is counted at once.
 */
struct opd_module_origin {
	/* All that it has between its offset and its neighbour's address. */
	uint64_t words[(offsetof(struct oprofile_sample, neighbour_address) -
			offsetof(struct oprofile_sample, image)) /
		       sizeof(uint64_t)];
	struct opd_shortcut shortcut;
	/* These last as long as the shortcut. */
	const struct opd_image *image;
	struct opd_process *process;
};

struct opd_module_sink {
	const struct opd_pipeline *pipeline;
	const struct opd_collector *collector;
	struct opd_module_files *files;
	struct opd_module_stacks *stacks; /* NULL unless they are recorded */
	struct opd_image *vdso[2]; /* 32-bit and 64-bit, once they are met */
	struct op_map verdicts; /* see opd_module_moved_text() */
	struct opd_module_origin origins[1 << OPD_ORIGIN_BITS];
};

/** Count @record, which @cpu took. Records must come in the order of time. */
void opd_module_sink_add(struct opd_module_sink *sink,
			 const struct oprofile_sample *record, uint32_t cpu);

void opd_module_sink_release(struct opd_module_sink *sink);

#endif
