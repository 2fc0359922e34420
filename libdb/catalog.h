/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reader's records, by kind and id. */
#ifndef LIBDB_CATALOG_H
#define LIBDB_CATALOG_H

#include "libdb/schema.h"
#include "libdb/session.h"
#include "libutil/map.h"

/** All zero is the empty one. */
struct odb_catalog {
	struct op_map records[ODB_RECORD_KINDS];
	struct odb_tables tables; /* see odb_catalog_list() */
};

/** For a struct odb_record_sink, whose context is the catalog. */
bool odb_catalog_take(void *context, enum odb_kind kind, void *record);

/** The record with @id, or NULL. */
void *odb_catalog_find(const struct odb_catalog *catalog, enum odb_kind kind,
		       uint64_t id);

/** The record with @id, if need be a placeholder. NULL without memory. */
void *odb_catalog_need(struct odb_catalog *catalog, enum odb_kind kind,
		       uint64_t id);

/** Fill in the lists, once all records are taken. False without memory. */
OP_MUST_CHECK bool odb_catalog_list(struct odb_catalog *catalog);

void odb_catalog_release(struct odb_catalog *catalog);

#endif
