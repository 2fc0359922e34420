/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/meters.h"

#include <math.h>
#include <string.h>

#include "libutil/clock.h"
#include "pp/model/columns.h"

/* The counts of a wait are no samples. It is taken to be this well known. */
#define WAIT_GRAIN_NS OP_NS_PER_MS

#define INCOMPARABLE "the sides cannot be compared: "

static enum pp_unit unit_of(const struct odb_event *event)
{
	if (!event->period)
		return PP_SAMPLES;
	return event->unit == ODB_UNIT_NANOSECONDS ? PP_NANOSECONDS : PP_EVENTS;
}

struct pp_meter *pp_meter_of(const struct pp_comparison *comparison,
			     const struct pp_column *column)
{
	op_vec_for_each(meter, &comparison->meters)
		if (meter->column->unit_mask == column->unit_mask &&
		    !strcmp(meter->column->event->name, column->event->name))
			return meter;
	return NULL;
}

static const char *name_of(const struct pp_column *column)
{
	const struct odb_event *event = column->event;

	if (!odb_event_is_wait(event))
		return strcmp(event->name, "TIMER") ? event->name : "running";
	if (column->unit_mask == PP_ALL)
		return "waiting";
	return column->unit_mask == ODB_WAIT_PREEMPTED ? "preempted" :
							 "blocked";
}

static bool add_meter(struct pp_comparison *comparison,
		      const struct pp_column *column)
{
	bool waiting = odb_event_is_wait(column->event);
	struct pp_meter meter = {
		.column = column,
		.name = name_of(column),
		.unit = unit_of(column->event),
		.waiting = waiting,
		.preempted = waiting && column->unit_mask == ODB_WAIT_PREEMPTED,
		.readings =
			calloc(comparison->runs.count, sizeof(*meter.readings)),
	};

	if (meter.readings && op_vec_push(&comparison->meters, meter))
		return true;
	free(meter.readings);
	return false;
}

/* A run that recorded waits may have had none of one kind. */
static bool records(const struct odb_event *event, const struct pp_meter *meter)
{
	const struct pp_column *column = meter->column;

	return strcmp(event->name, column->event->name) == 0 &&
	       (meter->waiting || column->unit_mask == PP_ALL ||
		column->unit_mask == event->unit_mask);
}

static struct op_error *check_alike(const struct odb_event *event,
				    const struct pp_meter *meter,
				    const char *path)
{
	const struct odb_event *other = meter->column->event;

	if (unit_of(event) != meter->unit)
		return op_error_new(0, "compare shares, without --absolute",
				    INCOMPARABLE
				    "session %s counts %s in another unit",
				    path, event->name);
	if (!meter->waiting &&
	    (event->exclude_kernel != other->exclude_kernel ||
	     event->exclude_user != other->exclude_user))
		return op_error_new(
			0, "record both with the same event and privilege",
			INCOMPARABLE
			"session %s differs in whether %s counts kernel and user code",
			path, event->name);
	return NULL;
}

static struct op_error *find_grain(const struct pp_run *run,
				   const struct pp_meter *meter, double *ret)
{
	const struct pp_session *session = pp_run_session(run);

	op_vec_for_each(event, &odb_session_tables(session->db)->events) {
		if (!records(*event, meter))
			continue;

		uint64_t period = meter->waiting   ? WAIT_GRAIN_NS :
				  (*event)->period ?:
						     1;
		OP_TRY(check_alike(*event, meter, session->path));
		*ret = fmax(*ret, (double)period / run->work);
	}
	if (*ret > 0)
		return NULL;
	return op_error_new(
		0,
		"record the same events on both sides, or choose one that both have with event:NAME",
		INCOMPARABLE "session %s did not record the event %s%s",
		session->path, meter->column->event->name,
		!meter->waiting && meter->column->event->unit_mask ?
			" with that unit mask" :
			"");
}

static double ticks_of(const struct pp_run *run, const struct pp_meter *meter)
{
	if (meter->waiting || meter->unit != PP_NANOSECONDS)
		return 0;
	return (double)odb_session_tables(pp_run_session(run)->db)
		->ledger.taken;
}

static int by_column(const void *left, const void *right)
{
	const struct pp_meter *a = left, *b = right;

	return OP_COMPARE(a->waiting, b->waiting) ?:
		       pp_column_compare(a->column, b->column);
}

struct op_error *pp_meters_find(struct pp_comparison *comparison)
{
	op_vec_for_each(run, &comparison->runs)
		op_vec_for_each(column, &run->profile.columns)
			if (!pp_meter_of(comparison, *column) &&
			    !add_meter(comparison, *column))
				return op_error_nomem();
	op_vec_sort(&comparison->meters, by_column);
	op_vec_for_each(meter, &comparison->meters) {
		for (size_t i = 0; i < comparison->runs.count; i++) {
			const struct pp_run *run = &comparison->runs.at[i];

			OP_TRY(find_grain(run, meter,
					  &meter->readings[i].grain));
			meter->readings[i].ticks = ticks_of(run, meter);
		}
	}
	return NULL;
}
