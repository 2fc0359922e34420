/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Creates a fleet's tables, and drops their old days. Each acts on one server,
 * so that shards need no ZooKeeper, and repeating it is harmless.
 */
#ifndef PP_FLEET_ADMIN_H
#define PP_FLEET_ADMIN_H

#include <stdint.h>

#include "libutil/error.h"

/** With a @cluster, as one of its shards. Both say on @out what they did. */
OP_MUST_CHECK struct op_error *pp_fleet_create(const char *url,
					       const char *cluster, FILE *out);

/** Drop the days, in UTC, that ended more than @max_age_ms ago. */
OP_MUST_CHECK struct op_error *pp_fleet_expire(const char *url,
					       uint64_t max_age_ms, FILE *out);

#endif
