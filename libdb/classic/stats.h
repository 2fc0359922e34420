/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The losses that a classic recorder noted in a session's stats/. */
#ifndef LIBDB_CLASSIC_STATS_H
#define LIBDB_CLASSIC_STATS_H

#include "libdb/records.h"

/**
 * Add the losses of the session at @path to @ledger, as taken and as lost.
 * Returns whether the kernel throttled an event.
 */
bool odb_classic_stats_read(const char *path, struct odb_ledger *ledger,
			    const struct op_warnings *warnings);

#endif
