/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/import/convert.h"

#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

#include "libdb/copy.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define CODE_SIZE_MAX (1ULL << 31)

struct conversion {
	struct odb_session *from;
	struct op_dir *dir;
	char *copy; /* the name of the code that was kept last */
};

static void release_conversion(struct conversion *conversion)
{
	free(conversion->copy);
	op_dir_close(conversion->dir);
	odb_session_close(conversion->from);
}
OP_DEFINE_AUTO_VALUE(struct conversion, release_conversion)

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

static struct op_error *point_to_code(void *context,
				      const struct odb_image *image,
				      struct odb_image *copy)
{
	struct conversion *conversion = context;

	if (image->kind != ODB_IMAGE_ANONYMOUS || image->path[0] != '/')
		return NULL;
	free(OP_MOVE(conversion->copy));
	OP_TRY(keep_code(conversion->dir, image->path, &conversion->copy));
	copy->copy = conversion->copy;
	return NULL;
}

static struct op_error *write_session(struct conversion *conversion,
				      const char *name)
{
	const struct odb_copy_filter filter = { .edit = point_to_code,
						.context = conversion };
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	OP_TRY(odb_writer_open(conversion->dir, name, ODB_DURABLE, &writer));
	return odb_session_copy(conversion->from, writer, &filter);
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

	if (!made)
		return op_error_nomem();
	OP_TRY(odb_session_open_classic(path, import->abi, import->warnings,
					&conversion.from));

	const struct odb_tables *tables = odb_session_tables(conversion.from);
	if (!tables->events.count)
		return op_error_new(
			0,
			"if it is from another kind of machine, give its --abi",
			"%s has no samples that can be read", path);
	OP_TRY(op_dir_open(import->output, &conversion.dir));

	struct op_error *err = write_session(&conversion, name);
	if (err)
		op_warn(import->warnings, op_remove_tree(made));
	else if (import->log)
		log_session(import->log, name, &tables->ledger);
	return err;
}
