/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every wait is stored in the scheduler, which tells nothing. So a profile has
 * it at its site: the innermost frame outside the kernel and the libraries that
 * only pass a system call on.
 */
#ifndef PP_MODEL_WAIT_SITES_H
#define PP_MODEL_WAIT_SITES_H

#include "libdb/session.h"

/** Nodes of a group of stacks. */
struct pp_wait_site {
	uint32_t node;
	uint32_t call; /* the library function that it called, or 0 */
};

/** Of the stack that ends at @node of @group. */
struct pp_wait_site pp_wait_site_of(const struct odb_session *db,
				    const struct odb_group *group,
				    uint32_t node);

/** The offset that names @frame: for a return address, the byte before. */
static inline uint64_t pp_stored_offset(const struct odb_frame *frame)
{
	return frame->offset -
	       (frame->kind == ODB_FRAME_RETURN && frame->offset);
}

/**
 * Like odb_session_scan() for ODB_SAMPLES, but each wait is at its site, unless
 * its stack is missing. During a visit, *@call is the frame that the site
 * called, or NULL.
 */
OP_MUST_CHECK struct op_error *
pp_wait_sites_scan(struct odb_session *db, const struct odb_scan *scan,
		   const struct odb_frame **call);

#endif
