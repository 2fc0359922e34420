/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a part of an open session, or all of it, to a new one. */
#ifndef LIBDB_COPY_H
#define LIBDB_COPY_H

#include "libdb/session.h"
#include "libdb/writer.h"

/** Each function may be NULL. */
struct odb_copy_filter {
	/**
	 * Whether to take @group. It is asked of each stack by itself, with the
	 * image of the innermost frame as the group's.
	 */
	bool (*wants)(void *context, const struct odb_group *group);
	/** Change @copy, which is to stand for @image in the new session. */
	struct op_error *(*edit)(void *context, const struct odb_image *image,
				 struct odb_image *copy);
	/** Hear of an offset that is copied, and perhaps change it. */
	struct op_error *(*place)(void *context, const struct odb_image *image,
				  uint64_t *offset, bool after_call);
	void *context;
	bool any_frame; /* a stack is also taken for a caller's image */
};

/**
 * Commit to @to the counts of @from that @filter wants, the records and frames
 * that they use, and every interval, label and mark. The ledger counts the
 * samples left behind as filtered, and those in damaged files as lost, so it
 * balances if that of @from does. Waits are filtered in proportion to their
 * time.
 */
OP_MUST_CHECK struct op_error *
odb_session_copy(struct odb_session *from, struct odb_writer *to,
		 const struct odb_copy_filter *filter);

#endif
