/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/collector.h"

struct odb_event opd_event_record(const struct op_event *event)
{
	return (struct odb_event){
		.name = event->name,
		.description = event->description,
		.period = event->period,
		.unit = event->clock ? ODB_UNIT_NANOSECONDS : ODB_UNIT_EVENTS,
		.count = event->timer ? 0 : event->period,
		.code = event->code,
		.unit_mask = event->unit_mask,
		.unit_mask_text =
			*event->unit_mask_text ? event->unit_mask_text : NULL,
		.exclude_kernel = !event->kernel,
		.exclude_user = !event->user,
	};
}
