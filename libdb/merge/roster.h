/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads of a merge. Those with one name and cgroup become one, which
 * keeps whatever else they share. Many names that differ only in their numbers
 * count as one. A thread stays itself if it was recorded with
 * --separate=thread, or did little but wait: reports fold such threads away one
 * by one.
 */
#ifndef LIBDB_MERGE_ROSTER_H
#define LIBDB_MERGE_ROSTER_H

#include "libdb/bytes.h"
#include "libdb/merge/grid.h"

/** All zero is the empty one. The sessions' records must outlive it. */
struct odb_roster {
	OP_VEC(const struct odb_thread *) members;
	struct op_map
		speakers; /* by process: a member that has its arguments */
	struct op_map families; /* by pattern */
	struct op_map lives; /* by tid and start */
	struct op_map
		results; /* struct odb_thread, by what its members share */
	struct op_tally ids; /* of each member, that of its result */
};

/* Each of these is false without memory. */

OP_MUST_CHECK bool odb_roster_add(struct odb_roster *roster,
				  const struct odb_tables *tables);

/** Learn from flat samples which threads are to stay. */
OP_MUST_CHECK bool odb_roster_note(struct odb_roster *roster,
				   struct odb_group *group);

/** Find the results. Unless @merge, only repeated records become one. */
OP_MUST_CHECK bool odb_roster_settle(struct odb_roster *roster,
				     const struct odb_grid *grid, bool merge);

/** The id that @thread has from now on. NULL is allowed. */
uint64_t odb_roster_id(const struct odb_roster *roster,
		       const struct odb_thread *thread);

/** Add the results' blocks of records. */
void odb_roster_write(const struct odb_roster *roster, struct odb_bytes *tables,
		      struct odb_bytes *arguments);

void odb_roster_release(struct odb_roster *roster);

#endif
