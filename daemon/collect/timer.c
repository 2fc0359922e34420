/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/collector.h"
#include "libutil/clock.h"

struct odb_event opd_timer_event(uint64_t frequency_hz)
{
	return (struct odb_event){
		.name = "TIMER",
		.description = "CPU time, sampled by a timer",
		.period = OP_NS_PER_S / frequency_hz,
		.unit = ODB_UNIT_NANOSECONDS,
	};
}
