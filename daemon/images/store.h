/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes copies of files into images/. A copy appears whole or not at all. One
 * thread at a time may use a store.
 */
#ifndef DAEMON_IMAGES_STORE_H
#define DAEMON_IMAGES_STORE_H

#include "daemon/budget.h"
#include "libop/copy_name.h"
#include "libutil/dir.h"

#define OPD_COPY_MAX_BYTES (1ULL << 30)
#define OPD_STORE_MAX_BYTES (4ULL << 30) /* unless there is a --max-size */

struct opd_store {
	struct op_dir *dir; /* the session directory */
	bool durable; /* a copy survives a power cut */
	uint64_t bytes; /* of all its copies */
	struct opd_budget budget;
};

/**
 * See that the store has the contents of @fd, provided that they still have
 * @identity, and give their name. The error's code is EDQUOT or ENOSPC if
 * dropping other copies may help.
 */
OP_MUST_CHECK struct op_error *opd_store_add(struct opd_store *store, int fd,
					     const struct op_identity *identity,
					     bool public,
					     struct op_copy_name *ret);

#endif
