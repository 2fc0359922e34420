/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What recorder-open.c builds and recorder.c runs. No other file sees it. */
#ifndef DAEMON_RECORDER_STATE_H
#define DAEMON_RECORDER_STATE_H

#include "daemon/counts.h"
#include "daemon/health.h"
#include "daemon/idleness.h"
#include "daemon/machine.h"
#include "daemon/recorder.h"
#include "daemon/upkeep.h"

struct opd_recorder {
	const struct opd_recorder_config *config;
	struct opd_pipeline pipeline;
	struct opd_collector *collector;
	struct opd_keeper *keeper;
	struct opd_copier *copier;
	struct odb_writer *writer; /* NULL until there is something to write */
	struct odb_ledger ledger; /* since the last commit */
	struct op_event_choice choice;
	struct opd_health health;
	struct opd_upkeep upkeep;
	struct opd_idleness idleness; /* during @interval */
	struct opd_machine machine;
	struct opd_usage usage;
	struct odb_interval
		interval; /* the latest; it ends at the last flush */
	uint64_t stopped_ms, flush_due_ns;
	bool running, started, held, swept;
	bool unsaved; /* there is something for a flush to commit */
	bool reserved; /* opd_reserve_take() has worked */
	struct op_error *failure; /* of the last flush; the log has it */
};

bool opd_recorder_samples_kernel(const struct opd_recorder *recorder);

#endif
