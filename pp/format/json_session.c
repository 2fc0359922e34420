/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/json_session.h"

#include "libdb/notes.h"

void pp_json_ledger(struct pp_json *json, const struct odb_ledger *ledger)
{
	pp_json_object(json, "ledger");
	pp_json_number(json, "taken", ledger->taken);
	pp_json_number(json, "stored", ledger->stored);
	pp_json_number(json, "lost", odb_ledger_lost(ledger));
	pp_json_object(json, "lost_by_cause");
	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		pp_json_number(json, odb_loss_key(i), ledger->lost[i]);
	pp_json_end(json);
	pp_json_object(json, "stored_without");
	for (int i = 0; i < ODB_DETAIL_COUNT; i++)
		pp_json_number(json, odb_detail_key(i), ledger->without[i]);
	pp_json_end(json);
	pp_json_number(json, "throttled_ns", ledger->throttled_ns);
	pp_json_end(json);
}

void pp_json_notes(struct pp_json *json, const struct odb_session *db)
{
	const struct odb_tables *tables = odb_session_tables(db);
	struct odb_span span = odb_session_span(db);

	pp_json_number_unless(json, "start_ms", span.start_ms, 0);
	pp_json_number_unless(json, "end_ms", span.end_ms, 0);
	pp_json_object(json, "labels");
	op_vec_for_each(label, &tables->labels)
		if (odb_label_is_users(*label))
			pp_json_pair(json, (*label)->key, (*label)->value);
	pp_json_end(json);
	pp_json_array(json, "marks");
	op_vec_for_each(mark, &tables->marks) {
		pp_json_object(json, NULL);
		pp_json_text(json, "name", (*mark)->name);
		pp_json_number(json, "time_ms", (*mark)->time_ms);
		pp_json_end(json);
	}
	pp_json_end(json);
}
