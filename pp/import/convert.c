/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/import/convert.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

#include "libdb/classic/classic.h"
#include "libdb/writer.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define CODE_SIZE_MAX (1ULL << 31)

struct conversion {
	struct odb_catalog catalog;
	struct odb_classic classic;
	struct op_dir *dir;
	struct odb_writer *writer;
	struct op_map ids; /* each record's new id, by its old one */
};

static void release_conversion(struct conversion *conversion)
{
	odb_writer_close(conversion->writer);
	op_dir_close(conversion->dir);
	op_map_release(&conversion->ids, free);
	odb_classic_release(&conversion->classic);
	odb_catalog_release(&conversion->catalog);
}
OP_DEFINE_AUTO_VALUE(struct conversion, release_conversion)

/* Classic ids are unique across the kinds of record. */
static struct op_error *note_id(struct conversion *conversion, uint64_t old,
				uint64_t new)
{
	uint64_t *id =
		op_map_ensure(&conversion->ids, &old, sizeof(old), sizeof(*id));
	if (!id)
		return op_error_nomem();
	*id = new;
	return NULL;
}

static uint64_t new_id(const struct conversion *conversion, uint64_t old)
{
	return *(uint64_t *)op_map_get(&conversion->ids, &old, sizeof(old));
}

/* Generated code lies inside the old session, so the new one needs a copy. */
static struct op_error *keep_code(struct op_dir *dir, const char *path,
				  char **name)
{
	OP_AUTO(free) char *bytes = NULL;
	size_t size = 0;
	OP_TRY(op_file_read(path, CODE_SIZE_MAX, &bytes, &size));

	OP_AUTO(free)
	char *copy = op_format(OP_IMAGES_DIR "/%016llx.jo",
			       (unsigned long long)XXH3_64bits(bytes, size));
	*name = copy ? strdup(op_base_name(copy)) : NULL;
	if (!*name)
		return op_error_nomem();

	OP_AUTO(close)
	int fd = dir->open(dir, copy, O_WRONLY | O_CREAT, 0666);
	int result = fd < 0 ? fd : op_write_all(fd, bytes, size);
	return result < 0 ? op_error_new(-result, NULL, "cannot write %s/%s",
					 dir->path, copy) :
			    NULL;
}

static struct op_error *put_image(struct conversion *conversion,
				  const struct odb_image *old)
{
	struct odb_image image = *old;
	OP_AUTO(free) char *copy = NULL;

	if (image.kind == ODB_IMAGE_ANONYMOUS && image.path[0] == '/')
		OP_TRY(keep_code(conversion->dir, image.path, &copy));
	image.copy = copy;
	OP_TRY(odb_put_image(conversion->writer, &image));
	return note_id(conversion, old->id, image.id);
}

static struct op_error *put_tables(struct conversion *conversion)
{
	const struct odb_tables *tables = &conversion->catalog.tables;
	struct odb_writer *writer = conversion->writer;

	op_vec_for_each(old, &tables->images)
		OP_TRY(put_image(conversion, *old));
	op_vec_for_each(old, &tables->events) {
		struct odb_event event = **old;

		OP_TRY(odb_put_event(writer, &event));
		OP_TRY(note_id(conversion, (*old)->id, event.id));
	}
	op_vec_for_each(old, &tables->threads) {
		struct odb_thread thread = **old;

		thread.id = 0;
		OP_TRY(odb_put_thread(writer, &thread));
		OP_TRY(note_id(conversion, (*old)->id, thread.id));
	}
	op_vec_for_each(old, &tables->intervals) {
		struct odb_interval interval = **old;

		interval.id = 0;
		OP_TRY(odb_put_interval(writer, &interval));
	}
	op_vec_for_each(label, &tables->labels)
		OP_TRY(odb_put_label(writer, *label));
	return NULL;
}

static struct op_error *put_group(void *context, struct odb_group *group)
{
	const struct conversion *conversion = context;
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };
	struct odb_thread thread;
	struct odb_counts counts = {
		.kind = group->kind,
		.separate = group->separate,
		.image = new_id(conversion, group->image->id),
		.event = new_id(conversion, group->event->id),
		.application = new_id(conversion, group->application->id),
		.cpu = group->cpu,
	};

	if (group->callee)
		counts.callee = new_id(conversion, group->callee->id);
	if (group->thread) {
		thread = *group->thread;
		thread.id = new_id(conversion, thread.id);
		counts.thread = &thread;
	}
	for (struct op_count count; odb_group_next(group, &count);)
		if (!op_tally_add(&tally, count.key, count.count))
			return op_error_nomem();
	return odb_put_counts(conversion->writer, &counts, &tally);
}

static struct op_error *write_session(struct conversion *conversion,
				      const char *name)
{
	const struct odb_scan scan = { .kinds = ~0U,
				       .visit = put_group,
				       .context = conversion };

	OP_TRY(odb_writer_open(conversion->dir, name, ODB_DURABLE,
			       &conversion->writer));
	OP_TRY(put_tables(conversion));
	OP_TRY(odb_classic_scan(&conversion->classic, &scan));
	return odb_writer_commit(conversion->writer,
				 &conversion->catalog.tables.ledger);
}

static void log_session(FILE *log, const char *name,
			const struct odb_ledger *ledger)
{
	OP_AUTO(free) char *text = odb_ledger_describe(ledger);

	fputs("session ", log);
	op_print_text(log, name);
	fprintf(log, ": %s\n", text ?: "imported");
}

struct op_error *pp_import_convert(const struct pp_import *import,
				   const char *path, const char *name)
{
	OP_AUTO(release_conversion) struct conversion conversion = { 0 };
	OP_AUTO(free)
	char *made =
		op_format("%s/" OP_SAMPLES_DIR "/%s", import->output, name);

	OP_TRY(odb_classic_load(path, import->abi, import->warnings,
				&conversion.catalog, &conversion.classic));
	if (!made || !odb_catalog_list(&conversion.catalog))
		return op_error_nomem();
	if (!conversion.classic.groups.count)
		return op_error_new(
			0,
			"if it is from another kind of machine, give its --abi",
			"%s has no samples that can be read", path);
	OP_TRY(op_dir_open(import->output, &conversion.dir));

	struct op_error *err = write_session(&conversion, name);
	if (err)
		op_warn(import->warnings, op_remove_tree(made));
	else if (import->log)
		log_session(import->log, name,
			    &conversion.catalog.tables.ledger);
	return err;
}
