/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>

#include "libdb/fields.h"
#include "libdb/reader.h"

#define REPEATED_KINDS (1 << ODB_KIND_IMAGES | 1 << ODB_KIND_EVENTS)
#define TABLE_KINDS                                                         \
	(REPEATED_KINDS | 1 << ODB_KIND_THREADS | 1 << ODB_KIND_INTERVALS | \
	 1 << ODB_KIND_LABELS | 1 << ODB_KIND_MARKS)

/* Read the records of each file with @role, and note any fault in *@damaged. */
static struct op_error *read_files(struct odb_session *session,
				   enum odb_role role,
				   const struct odb_record_sink *sink,
				   bool *damaged)
{
	op_vec_for_each(mapped, &session->snapshot.files) {
		bool faulty = !odb_mapped_whole(mapped);

		if (mapped->file->role != role)
			continue;
		if (!odb_records_read(mapped->bytes, sink, &faulty))
			return op_error_nomem();
		if (faulty)
			odb_snapshot_warn(&session->snapshot, mapped,
					  session->warnings);
		*damaged |= faulty;
	}
	return NULL;
}

static bool take_if_missing(void *catalog, enum odb_kind kind, void *record)
{
	if (!odb_catalog_find(catalog, kind, odb_record_id(record)))
		return odb_catalog_take(catalog, kind, record);
	free(record);
	return true;
}

static struct op_error *ignore_group(void *context, struct odb_group *group)
{
	(void)context;
	(void)group;
	return NULL;
}

/*
 * Make up for damaged tables with the records that sample files repeat. The
 * scan leaves a placeholder for each id that is still undefined.
 */
static struct op_error *salvage(struct odb_session *session)
{
	const struct odb_record_sink sink = { REPEATED_KINDS, take_if_missing,
					      &session->catalog };
	const struct odb_scan all = { .kinds = ~0U, .visit = ignore_group };
	bool damaged = false;

	OP_TRY(read_files(session, ODB_ROLE_SAMPLES, &sink, &damaged));
	OP_TRY(read_files(session, ODB_ROLE_STACKS, &sink, &damaged));
	return odb_session_scan(session, &all);
}

static void warn_of_missing(struct odb_session *session)
{
	struct odb_snapshot *snapshot = &session->snapshot;

	if (snapshot->commit.health == ODB_COMMIT_RECOVERED)
		op_warn(session->warnings,
			op_error_new(
				0,
				"the files beside it are read instead, and lost samples may go unreported",
				"%s" ODB_COMMIT_FILE " is %s", snapshot->path,
				snapshot->commit.hash ? "damaged" : "missing"));
	op_vec_for_each(mapped, &snapshot->files)
		if (!odb_mapped_whole(mapped))
			odb_snapshot_warn(snapshot, mapped, session->warnings);
}

/* A writer that went on after damage sealed files, but restored no record. */
static bool has_seen_damage(const struct odb_commit *commit)
{
	op_vec_for_each(file, &commit->files)
		if ((*file)->sealed)
			return true;
	return commit->health != ODB_COMMIT_SOUND;
}

static struct op_error *load(struct odb_session *session)
{
	struct odb_commit *commit = &session->snapshot.commit;
	struct odb_catalog *catalog = &session->catalog;
	struct odb_record_sink sink = { TABLE_KINDS, odb_catalog_take,
					catalog };
	bool damaged = has_seen_damage(commit);

	warn_of_missing(session);
	OP_TRY(read_files(session, ODB_ROLE_TABLES, &sink, &damaged));
	if (damaged)
		OP_TRY(salvage(session));
	sink.kinds = 1 << ODB_KIND_ARGUMENTS;
	OP_TRY(read_files(session, ODB_ROLE_ARGUMENTS, &sink, &damaged));
	if (commit->interval && !odb_catalog_take(catalog, ODB_KIND_INTERVALS,
						  OP_MOVE(commit->interval)))
		return op_error_nomem();
	catalog->tables.ledger = commit->ledger;
	return NULL;
}

struct op_error *odb_session_load(struct odb_session *session)
{
	OP_TRY(load(session));
	return odb_catalog_list(&session->catalog) ? NULL : op_error_nomem();
}

struct op_error *odb_session_load_all(struct odb_session *session)
{
	const struct odb_scan all = { .kinds = ~0U, .visit = ignore_group };

	OP_TRY(load(session));
	OP_TRY(odb_session_scan(session, &all));
	return odb_catalog_list(&session->catalog) ? NULL : op_error_nomem();
}

/* A session has files of ours, classic ones, or both. */
static struct op_error *load_parts(struct odb_session *session,
				   const char *path)
{
	bool classic = odb_classic_exists(path);
	struct op_error *err = odb_snapshot_open(path, &session->snapshot);

	if (err && (err->code != ENOENT || !classic))
		return err;
	session->only_classic = err;
	if (err)
		op_error_free(err);
	else
		OP_TRY(load(session));
	return classic ?
		       odb_classic_load(path, NULL, session->warnings,
					&session->catalog, &session->classic) :
		       NULL;
}

static struct op_error *open_session(const char *path, bool only_classic,
				     const struct odb_classic_layout *abi,
				     const struct op_warnings *warnings,
				     struct odb_session **ret)
{
	OP_AUTO(odb_session_close)
	struct odb_session *session = calloc(1, sizeof(*session));
	if (!session)
		return op_error_nomem();

	session->warnings = warnings;
	session->only_classic = only_classic;
	OP_TRY(only_classic ?
		       odb_classic_load(path, abi, warnings, &session->catalog,
					&session->classic) :
		       load_parts(session, path));
	if (!odb_catalog_list(&session->catalog))
		return op_error_nomem();
	odb_session_cut_expired(session);
	*ret = OP_MOVE(session);
	return NULL;
}

struct op_error *odb_session_open(const char *path,
				  const struct op_warnings *warnings,
				  struct odb_session **ret)
{
	return open_session(path, false, NULL, warnings, ret);
}

struct op_error *odb_session_open_classic(const char *path,
					  const struct odb_classic_layout *abi,
					  const struct op_warnings *warnings,
					  struct odb_session **ret)
{
	return open_session(path, true, abi, warnings, ret);
}

static void raise_id(uint64_t *last, const struct op_map *records)
{
	op_map_for_each(entry, records)
		*last = OP_MAX(*last, odb_record_id(entry->value));
}

struct op_error *odb_session_open_folder(const struct odb_folder *folder,
					 const struct op_warnings *warnings,
					 struct odb_session **ret)
{
	OP_AUTO(odb_session_close)
	struct odb_session *session = calloc(1, sizeof(*session));
	if (!session)
		return op_error_nomem();

	session->warnings = warnings;
	OP_TRY(odb_snapshot_take(folder, &session->snapshot));
	OP_TRY(odb_session_load(session));
	*ret = OP_MOVE(session);
	return NULL;
}

struct op_error *odb_session_find_ids(const struct odb_folder *folder,
				      struct odb_state *state)
{
	OP_AUTO(odb_session_close) struct odb_session *session = NULL;
	OP_TRY(odb_session_open_folder(folder, NULL, &session));

	const struct op_map *records = session->catalog.records;
	raise_id(&state->last_image, &records[ODB_KIND_IMAGES]);
	raise_id(&state->last_event, &records[ODB_KIND_EVENTS]);
	raise_id(&state->last_thread, &records[ODB_KIND_THREADS]);
	raise_id(&state->last_interval, &records[ODB_KIND_INTERVALS]);
	return NULL;
}

void odb_session_close(struct odb_session *session)
{
	if (!session)
		return;
	odb_classic_release(&session->classic);
	odb_catalog_release(&session->catalog);
	odb_snapshot_release(&session->snapshot);
	odb_lender_drop(session->lender);
	free(session);
}

const struct odb_tables *odb_session_tables(const struct odb_session *session)
{
	return &session->catalog.tables;
}

bool odb_session_is_classic(const struct odb_session *session)
{
	return session->only_classic;
}

const struct odb_image *odb_session_image(const struct odb_session *session,
					  uint64_t id)
{
	static const struct odb_image unknown = { .path = ODB_UNKNOWN_NAME };
	const struct odb_image *image =
		odb_catalog_find(&session->catalog, ODB_KIND_IMAGES, id);

	return image ? image : &unknown;
}
