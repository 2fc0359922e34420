/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records that are no samples: forks, execs, mappings and exits. They have
 * a ring of their own on each CPU, and feed the address maps.
 */
#ifndef DAEMON_COLLECT_PERF_SIDEBAND_H
#define DAEMON_COLLECT_PERF_SIDEBAND_H

#include "daemon/collect/perf-ring.h"
#include "daemon/maps/maps.h"

struct opd_sideband {
	struct opd_perf_ring ring;
	uint64_t gap; /* records may be missing past this position; or 0 */
};

/** An event that makes these records, and takes no samples. It is off. */
struct perf_event_attr opd_sideband_attr(void);

/** Begin a round of reading. */
void opd_sideband_refresh(struct opd_sideband *side);

/** Pass the next record to @maps, and tell it if some may then be missing. */
void opd_sideband_step(struct opd_sideband *side, struct opd_maps *maps,
		       struct opd_perf_scratch *scratch);

/** End the round. If @recovering, the caller then reads /proc anew. */
void opd_sideband_free(struct opd_sideband *side, bool recovering);

/**
 * Look a little ahead for the next file that the process @tgid maps. Returns
 * the time of that, or UINT64_MAX. *@ret is good as long as a record is.
 */
uint64_t opd_sideband_peek(const struct opd_sideband *side, uint32_t tgid,
			   struct opd_perf_scratch *scratch,
			   struct opd_region *ret);

#endif
