/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A recorder for the targets of rings. It has no broker, so nothing of the
 * machine is opened, and its perf_event collector has rings but no events.
 */
#ifndef TESTS_FUZZ_PIPELINE_H
#define TESTS_FUZZ_PIPELINE_H

#include "daemon/collect/collector.h"
#include "tests/fuzz/fuzz.h"

/** There is one at a time. */
const struct opd_pipeline *fuzz_pipeline_open(void);

/** Store the counts, and check the ledger. Whether there were any. */
bool fuzz_pipeline_flush(const struct opd_collector *collector);

void fuzz_pipeline_close(void);

#endif
