/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What reports and opcontrol --status both say of a session in JSON. */
#ifndef PP_FORMAT_JSON_SESSION_H
#define PP_FORMAT_JSON_SESSION_H

#include "libdb/session.h"
#include "pp/format/json_writer.h"

/** The member "ledger". */
void pp_json_ledger(struct pp_json *json, const struct odb_ledger *ledger);

/** The members "start_ms", "end_ms", "labels" and "marks". */
void pp_json_notes(struct pp_json *json, const struct odb_session *db);

#endif
