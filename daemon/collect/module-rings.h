/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The module's rings, read as one stream in the order of time. */
#ifndef DAEMON_COLLECT_MODULE_RINGS_H
#define DAEMON_COLLECT_MODULE_RINGS_H

#include "libdb/records.h"
#include "libutil/error.h"
#include "module/oprofile_uapi.h"

struct opd_module_rings;

/** For @cpus rings of @ring_bytes each, none mapped; NULL without memory. */
struct opd_module_rings *opd_module_rings_new(uint32_t cpus,
					      uint32_t ring_bytes);
/** NULL is allowed. */
void opd_module_rings_free(struct opd_module_rings *rings);

/** Map those of the @count rings of @device that are new. */
OP_MUST_CHECK struct op_error *
opd_module_rings_map(struct opd_module_rings *rings, int device,
		     uint32_t count);

/** Begin a pass over the samples that are in the rings now. */
void opd_module_rings_begin(struct opd_module_rings *rings);

/** The pass's next sample, good until the next call, and its *@cpu; or NULL. */
const struct oprofile_sample *
opd_module_rings_next(struct opd_module_rings *rings, uint32_t *cpu);

/** The sample that will follow it, or NULL. */
const struct oprofile_sample *
opd_module_rings_peek(const struct opd_module_rings *rings);

/**
 * End a pass that has been read to its end, and add to @ledger what the module
 * took and lost since the last one. Samples that the module wrote but the pass
 * could not read count as invalid.
 */
void opd_module_rings_end(struct opd_module_rings *rings,
			  struct odb_ledger *ledger);

/** The time in which CPUs took no sample, summed, as of the last pass. */
uint64_t opd_module_rings_missed_ns(const struct opd_module_rings *rings);

#endif
