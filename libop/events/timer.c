/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/counter.h"
#include "libutil/clock.h"

struct op_event op_event_timer(uint64_t frequency_hz)
{
	return (struct op_event){
		.name = OP_EVENT_TIMER,
		.description = "CPU time, sampled by a timer",
		.period = OP_NS_PER_S / frequency_hz,
		.kernel = true,
		.user = true,
		.timer = true,
		.clock = true,
		.counter_count = 1,
		.counters = { { .type = PERF_TYPE_SOFTWARE,
				.config = PERF_COUNT_SW_CPU_CLOCK,
				.everywhere = true } },
	};
}
