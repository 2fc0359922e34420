/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/writer.h"

#include "libdb/append.h"
#include "libdb/fields.h"
#include "libdb/reader.h"
#include "libdb/segments.h"
#include "libdb/writer_state.h"
#include "libop/layout.h"
#include "libutil/text.h"

static struct op_error *make_directory(const struct odb_writer *writer,
				       const char *name)
{
	const struct odb_folder top = { writer->folder.dir, "" };
	const struct odb_folder samples = { top.dir, OP_SAMPLES_DIR "/" };

	OP_TRY(odb_folder_error(&top, odb_folder_mkdir(&top, OP_SAMPLES_DIR),
				"create", OP_SAMPLES_DIR));

	int result = odb_folder_mkdir(&samples, name);
	if (!result && writer->durable)
		result = odb_folder_sync(&samples, ".");
	return odb_folder_error(&samples, result, "create", name);
}

static struct op_error *resume(struct odb_writer *writer)
{
	const struct odb_folder *folder = &writer->folder;
	struct odb_commit *commit = &writer->commit;

	OP_TRY(odb_commit_read(folder, commit));
	commit->state.next_serial = OP_MAX(commit->state.next_serial, 1);
	if (commit->health == ODB_COMMIT_NONE)
		return odb_commit_write(folder, commit, writer->durable);
	if (commit->health == ODB_COMMIT_RECOVERED)
		OP_TRY(odb_session_find_ids(folder, &commit->state));
	OP_TRY(odb_files_resume(folder, commit));
	if (commit->health == ODB_COMMIT_RECOVERED &&
	    !odb_segments_recover(commit))
		return op_error_nomem();
	OP_TRY(odb_registry_load(&writer->registry, folder));
	if (!odb_placement_load(&writer->placement))
		return op_error_nomem();
	/* Or readers would take uncommitted files for recovered ones. */
	if (commit->health == ODB_COMMIT_RECOVERED)
		return odb_commit_write(folder, commit, writer->durable);
	return NULL;
}

/* NULL without memory. */
static struct odb_writer *new_writer(void)
{
	struct odb_writer *writer = calloc(1, sizeof(*writer));

	if (writer)
		writer->registry.commit = writer->placement.commit =
			&writer->commit;
	return writer;
}

struct op_error *odb_writer_open_memory(struct odb_writer **ret)
{
	struct odb_writer *writer = new_writer();
	if (!writer)
		return op_error_nomem();

	writer->commit.state.next_serial = 1;
	*ret = writer;
	return NULL;
}

const struct odb_bytes *odb_writer_files(const struct odb_writer *writer)
{
	return &writer->files;
}

struct op_error *odb_writer_open(struct op_dir *dir, const char *name,
				 unsigned int flags, struct odb_writer **ret)
{
	OP_AUTO(odb_writer_close) struct odb_writer *writer = new_writer();
	if (!writer)
		return op_error_nomem();

	writer->prefix = op_format(OP_SAMPLES_DIR "/%s/", name);
	if (!writer->prefix)
		return op_error_nomem();
	writer->folder = (struct odb_folder){ dir, writer->prefix };
	writer->durable = flags & ODB_DURABLE;
	OP_TRY(make_directory(writer, name));
	OP_TRY(resume(writer));
	*ret = OP_MOVE(writer);
	return NULL;
}

void odb_writer_close(struct odb_writer *writer)
{
	if (!writer)
		return;
	odb_batch_release(&writer->batch);
	odb_placement_release(&writer->placement);
	odb_registry_release(&writer->registry);
	odb_commit_release(&writer->commit);
	odb_bytes_release(&writer->files);
	free(writer->prefix);
	free(writer);
}

static struct op_error *nomem_unless(bool ok)
{
	return ok ? NULL : op_error_nomem();
}

struct op_error *odb_put_image(struct odb_writer *writer,
			       struct odb_image *image)
{
	return nomem_unless(odb_registry_image(&writer->registry, image));
}

struct op_error *odb_put_event(struct odb_writer *writer,
			       struct odb_event *event)
{
	return nomem_unless(odb_registry_event(&writer->registry, event));
}

struct op_error *odb_put_thread(struct odb_writer *writer,
				struct odb_thread *thread)
{
	return nomem_unless(odb_registry_thread(&writer->registry, thread));
}

struct op_error *odb_put_interval(struct odb_writer *writer,
				  struct odb_interval *interval)
{
	return nomem_unless(odb_registry_interval(&writer->registry, interval));
}

struct op_error *odb_put_label(struct odb_writer *writer,
			       const struct odb_label *label)
{
	return nomem_unless(odb_registry_label(&writer->registry, label));
}

struct op_error *odb_put_mark(struct odb_writer *writer,
			      const struct odb_mark *mark)
{
	return nomem_unless(
		odb_registry_queue(&writer->registry, ODB_KIND_MARKS, mark));
}

struct op_error *odb_put_counts(struct odb_writer *writer,
				const struct odb_counts *counts,
				const struct op_tally *tally)
{
	return nomem_unless(odb_batch_counts(&writer->batch, counts, tally));
}

struct op_error *odb_put_frames(struct odb_writer *writer, uint64_t application,
				uint32_t first, const struct odb_frame *frames,
				size_t count)
{
	return odb_batch_frames(&writer->batch, &writer->commit.state,
				application, first, frames, count);
}

static bool place_records(struct odb_writer *writer)
{
	for (int kind = 0; kind < ODB_RECORD_KINDS; kind++) {
		const struct odb_bytes *list = &writer->registry.waiting[kind];
		if (!list->count)
			continue;

		enum odb_role role = kind == ODB_KIND_ARGUMENTS ?
					     ODB_ROLE_ARGUMENTS :
					     ODB_ROLE_TABLES;
		struct odb_output *output =
			odb_place(&writer->placement, role, NULL, 0);
		if (!output)
			return false;
		odb_records_add_blocks(&output->waiting, kind, list);
	}
	return true;
}

static bool keep_in_memory(struct odb_writer *writer)
{
	const struct odb_commit *commit = &writer->commit;
	OP_AUTO(odb_bytes_release) struct odb_bytes head = { 0 };

	odb_header_add(&head, ODB_ROLE_COMMIT);
	odb_record_add_block(&head, ODB_KIND_LEDGER, &commit->ledger);
	if (commit->interval)
		odb_record_add_block(&head, ODB_KIND_INTERVALS,
				     commit->interval);
	odb_bytes_nest(&writer->files, &head);
	op_vec_for_each(output, &writer->placement.touched)
		odb_bytes_nest(&writer->files, &(*output)->waiting);
	return !writer->files.failed;
}

static struct op_error *publish(struct odb_writer *writer)
{
	if (!place_records(writer) ||
	    !odb_batch_place(&writer->batch, &writer->registry,
			     &writer->placement))
		return op_error_nomem();
	if (!writer->folder.dir)
		return nomem_unless(keep_in_memory(writer));
	OP_TRY(odb_files_append(&writer->folder, &writer->placement,
				writer->durable));
	return odb_commit_write(&writer->folder, &writer->commit,
				writer->durable);
}

struct op_error *odb_writer_commit(struct odb_writer *writer,
				   const struct odb_ledger *change)
{
	const struct odb_ledger before = writer->commit.ledger;

	odb_ledger_add(&writer->commit.ledger, change);

	struct op_error *err = publish(writer);
	if (err) {
		writer->commit.ledger = before;
		if (writer->folder.dir)
			odb_files_roll_back(&writer->folder,
					    &writer->placement);
	} else {
		odb_registry_settle(&writer->registry);
	}
	odb_placement_settle(&writer->placement, !err);
	odb_batch_settle(&writer->batch, !err);
	return err;
}

const struct odb_ledger *odb_writer_ledger(const struct odb_writer *writer)
{
	return &writer->commit.ledger;
}
