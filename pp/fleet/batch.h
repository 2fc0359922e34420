/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One segment of a session, named, as the rows of a fleet's tables. */
#ifndef PP_FLEET_BATCH_H
#define PP_FLEET_BATCH_H

#include "pp/fleet/schema.h"
#include "pp/select/sessions.h"

struct pp_batch_entry {
	uint64_t id;
	size_t first, size; /* its row, in the dictionary's bytes */
};

struct pp_dictionary {
	struct odb_bytes rows;
	OP_VEC(struct pp_batch_entry) entries;
	struct op_tally ids;
};

/** The caller fills in the first two; the rest is zero at first. */
struct pp_batch {
	struct pp_batch_row row;
	uint64_t stored; /* the samples that the segment should have */
	struct pp_dictionary dictionaries[PP_DICTIONARIES];
	struct odb_bytes samples;
};

/** Add all that scans of @session visit; release @batch whatever the result. */
OP_MUST_CHECK struct op_error *
pp_batch_build(struct pp_batch *batch, const struct pp_session *session,
	       const struct pp_search *search,
	       const struct op_warnings *warnings);

void pp_batch_release(struct pp_batch *batch);
OP_DEFINE_AUTO_VALUE(struct pp_batch, pp_batch_release)

#endif
