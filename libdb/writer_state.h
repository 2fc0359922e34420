/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a writer. */
#ifndef LIBDB_WRITER_STATE_H
#define LIBDB_WRITER_STATE_H

#include "libdb/batch.h"

struct odb_writer {
	char *prefix;
	struct odb_folder folder;
	bool durable;
	struct odb_commit commit; /* the last one, growing into the next */
	struct odb_registry registry;
	struct odb_placement placement;
	struct odb_batch batch;
	struct odb_bytes files; /* without a folder, they go here */
};

#endif
