/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the server says to one query. It points into the server's answers. */
#ifndef PP_FLEET_RESULT_H
#define PP_FLEET_RESULT_H

#include "libutil/map.h"
#include "pp/fleet/schema.h"
#include "pp/fleet/server.h"
#include "pp/select/query.h"

struct pp_result_count {
	uint64_t stack, count;
	uint64_t sender; /* 0 unless hosts are told apart */
	uint64_t start_ms, end_ms; /* 0 unless times are */
};

/** The caller fills in the first three; the rest is zero at first. */
struct pp_result {
	struct pp_server *server;
	const struct pp_query *query;
	const struct op_warnings *warnings;

	struct odb_span asked;
	char *batches; /* the condition for those that overlap that time */

	/* From pp_result_find_hosts(): */
	struct op_map hosts; /* the names of the selected, by sender */
	uint64_t first_day, last_day;
	uint64_t recorded_ms; /* summed over them */
	struct odb_interval machine; /* what they have in common */
	char *machine_name;
	struct odb_ledger ledger;

	/* From pp_result_count(): */
	struct odb_span covered;
	enum pp_level level;
	OP_VEC(struct pp_result_count) counts;
	struct op_map entries[PP_DICTIONARIES]; /* records, by id */
};

/** Choose the hosts. If there is none, the error's code is ENODATA. */
OP_MUST_CHECK struct op_error *pp_result_find_hosts(struct pp_result *result);

/** Get their counts, with all that those refer to. Likewise if there is none.
 */
OP_MUST_CHECK struct op_error *pp_result_count(struct pp_result *result);

/**
 * Get the records of @table whose ids are the keys of @ids, and all that they
 * refer to. It is an error if one is missing.
 */
OP_MUST_CHECK struct op_error *pp_result_look_up(struct pp_result *result,
						 enum pp_table_index table,
						 const struct op_tally *ids);

/** The record with @id, if it has been looked up. */
static inline const void *pp_result_get(const struct pp_result *result,
					enum pp_table_index table, uint64_t id)
{
	return op_map_get(&result->entries[table], &id, sizeof(id));
}

/** The image with @id, which has been looked up, as a session would have it. */
struct odb_image pp_result_image(const struct pp_result *result, uint64_t id);

/** Make @result a session, in which every image has its names. */
OP_MUST_CHECK struct op_error *pp_result_open(const struct pp_result *result,
					      struct odb_session **ret);

void pp_result_release(struct pp_result *result);
OP_DEFINE_AUTO_VALUE(struct pp_result, pp_result_release)

#endif
