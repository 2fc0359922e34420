/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/json_profile.h"

#include "libutil/text.h"
#include "pp/format/facts.h"
#include "pp/format/json_session.h"

static void write_machine(struct pp_json *json,
			  const struct odb_interval *machine)
{
	if (!machine) {
		pp_json_null(json, "machine");
		return;
	}
	pp_json_object(json, "machine");
	pp_json_text(json, "host", machine->host);
	pp_json_text(json, "kernel", machine->kernel_release);
	pp_json_text(json, "architecture", machine->architecture);
	pp_json_text(json, "cpu", machine->cpu_label);
	pp_json_number_unless(json, "cpu_count", machine->cpu_count, 0);
	pp_json_number_unless(json, "cpu_khz", machine->cpu_khz, 0);
	pp_json_end(json);
}

static void write_session(struct pp_json *json,
			  const struct pp_session *session)
{
	const struct odb_ledger *ledger =
		&odb_session_tables(session->db)->ledger;

	pp_json_object(json, NULL);
	pp_json_text(json, "name", op_base_name(session->path));
	pp_json_text(json, "path", session->path);
	if (ledger->taken)
		pp_json_ledger(json, ledger);
	else
		pp_json_null(json, "ledger");
	pp_json_notes(json, session->db);
	pp_json_end(json);
}

static void write_column(struct pp_json *json, const struct pp_column *column,
			 uint64_t total)
{
	pp_json_object(json, NULL);
	pp_json_text(json, "event", column->event->name);
	pp_json_number_unless(json, "event_count", column->event->count, 0);
	pp_json_number_unless(json, "unit_mask", column->unit_mask, PP_ALL);
	pp_json_number_unless(json, "period", column->period, 0);
	pp_json_text(json, "unit", pp_column_unit(column));
	pp_json_number_unless(json, "tgid", column->tgid, PP_ALL);
	pp_json_number_unless(json, "tid", column->tid, PP_ALL);
	pp_json_number_unless(json, "cpu", column->cpu, PP_ALL);
	pp_json_number(json, "total", total);
	pp_json_end(json);
}

static void write_waits(struct pp_json *json, const struct pp_waits *waits)
{
	pp_json_object(json, "waits");
	pp_json_number(json, "blocked_us", waits->blocked_us);
	pp_json_number(json, "preempted_us", waits->preempted_us);
	pp_json_number(json, "folded_threads", waits->folded_threads);
	pp_json_number(json, "folded_us", waits->folded_us);
	pp_json_end(json);
}

void pp_json_profile(struct pp_json *json, const struct pp_profile *profile,
		     const uint64_t *totals)
{
	write_machine(json, profile->machine);
	pp_json_array(json, "sessions");
	op_vec_for_each(session, &profile->sessions)
		write_session(json, session);
	pp_json_end(json);
	if (profile->waits.calls.count || profile->waits.folded_threads)
		write_waits(json, &profile->waits);
	pp_json_array(json, "columns");
	op_vec_for_each(column, &profile->columns)
		write_column(json, *column, totals[(*column)->index]);
	pp_json_end(json);
}
