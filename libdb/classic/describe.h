/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a session's records from the names and headers of classic files. */
#ifndef LIBDB_CLASSIC_DESCRIBE_H
#define LIBDB_CLASSIC_DESCRIBE_H

#include "libdb/catalog.h"
#include "libdb/classic/file.h"
#include "libdb/classic/name.h"

struct odb_describer {
	struct odb_catalog *catalog;
	bool by_operf; /* the session directory has operf's log, and no other */
	struct op_map by_content; /* every record */
	struct op_map by_path; /* the first image of each name */
};

/** A sample file, as far as it says whose counts it has. */
struct odb_classic_source {
	char *path; /* whole */
	char *words; /* the memory of @name */
	struct odb_classic_name name;
	uint64_t header[ODB_CLASSIC_HEADER_FIELDS];
};

/** Set the image, event, thread and CPU of @group. False without memory. */
OP_MUST_CHECK bool odb_describe_own(struct odb_describer *describer,
				    const struct odb_classic_source *source,
				    struct odb_group *group);

/**
 * Set the application and callee, once odb_describe_own() has seen every file:
 * only their own files have their time stamps. False without memory.
 */
OP_MUST_CHECK bool odb_describe_others(struct odb_describer *describer,
				       const struct odb_classic_source *source,
				       struct odb_group *group);

/** Add an interval with the machine of @source. False without memory. */
OP_MUST_CHECK bool
odb_describe_machine(struct odb_describer *describer,
		     const struct odb_classic_source *source);

void odb_describer_release(struct odb_describer *describer);

#endif
