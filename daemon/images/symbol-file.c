/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/symbol-file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "libop/layout.h"
#include "libutil/text.h"
#include "libutil/vec.h"

#define UNFINISHED OP_IMAGES_DIR "/symbols.new"

struct opd_symbol_file {
	struct op_dir *dir;
	char *path;
	int fd;
	struct odb_symbols_writer *writer;
	struct op_error *failure;
	/* The symbols at @offset, whose size is not known yet: type, then name.
	 */
	struct op_strings aliases;
	uint64_t offset;
};

char *opd_symbol_file_name(const struct op_identity *identity)
{
	char hex[2 * OP_BUILD_ID_MAX + 1];

	op_hex(hex, identity->build_id, identity->build_id_size);
	return op_format("%s.symbols", hex);
}

static int open_kept(struct op_dir *dir, const char *name)
{
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);

	return path ? dir->open(dir, path, O_RDONLY, 0) : -ENOMEM;
}

bool opd_symbol_file_read(
	struct op_dir *dir, const char *name,
	struct op_error *(*visit)(void *context,
				  const struct odb_symbol *symbol),
	void *context)
{
	OP_AUTO(close) int fd = open_kept(dir, name);
	if (fd < 0)
		return false;

	OP_AUTO(op_error_free)
	struct op_error *damage = odb_symbols_read(fd, visit, context);
	return !damage;
}

static struct op_error *extend(void *extent, const struct odb_symbol *symbol)
{
	*(uint64_t *)extent = symbol->offset + symbol->size;
	return NULL;
}

uint64_t opd_symbol_file_extent(struct op_dir *dir, const char *name)
{
	uint64_t extent = 0;

	return opd_symbol_file_read(dir, name, extend, &extent) ? extent : 0;
}

struct opd_symbol_file *opd_symbol_file_begin(struct op_dir *dir,
					      const char *name)
{
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);
	struct opd_symbol_file *file = path ? calloc(1, sizeof(*file)) : NULL;
	if (!file)
		return NULL;

	file->dir = dir;
	file->path = OP_MOVE(path);
	dir->remove(dir, UNFINISHED);
	file->fd =
		dir->open(dir, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL, 0666);
	file->failure =
		file->fd < 0 ?
			op_error_new(-file->fd, NULL, "cannot create it") :
			odb_symbols_begin(file->fd, &file->writer);
	return file;
}

void opd_symbol_file_put(struct opd_symbol_file *file,
			 const struct odb_symbol *symbol)
{
	if (!file->failure)
		file->failure = odb_symbols_add(file->writer, symbol);
}

/* The linker's names for the ends of a region of code. */
static bool is_marker(const char *name)
{
	static const char *const patterns[] = {
		"_text",	   "_stext",	     "__*_text_start",
		"__*_text_end",	   "__*_text_begin", "__start_*",
		"__end_*",	   "__stop_*",	     "__*_thunk_array",
		"__*_thunk_start", "__*_thunk_end",
	};

	for (size_t i = 0; i < OP_COUNT(patterns); i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

/* A marker must not be preferred to the function that it stands at. */
static bool has_function(const struct op_strings *aliases)
{
	op_vec_for_each(alias, aliases)
		if (!is_marker(*alias + 1))
			return true;
	return false;
}

void opd_symbol_file_bound(struct opd_symbol_file *file, uint64_t offset)
{
	bool choose = file->aliases.count > 1 && has_function(&file->aliases);

	op_vec_for_each(alias, &file->aliases) {
		const struct odb_symbol symbol = { .offset = file->offset,
						   .size = offset -
							   file->offset,
						   .type = **alias,
						   .name = *alias + 1 };

		if (offset > file->offset &&
		    !(choose && is_marker(symbol.name)))
			opd_symbol_file_put(file, &symbol);
		free(*alias);
	}
	file->aliases.count = 0;
}

void opd_symbol_file_add(struct opd_symbol_file *file, uint64_t offset,
			 char type, const char *name)
{
	if (offset != file->offset)
		opd_symbol_file_bound(file, offset);
	file->offset = offset;

	size_t size = strlen(name) + 1;
	char *alias = malloc(size + 1);
	if (alias && op_vec_push(&file->aliases, alias)) {
		alias[0] = type;
		memcpy(alias + 1, name, size);
		return;
	}
	free(alias);
	if (!file->failure)
		file->failure = op_error_nomem();
}

static struct op_error *publish(struct opd_symbol_file *file)
{
	OP_TRY(OP_MOVE(file->failure));
	OP_TRY(odb_symbols_finish(file->writer));

	int result =
		fdatasync(file->fd) < 0 ?
			-errno :
			file->dir->rename(file->dir, UNFINISHED, file->path);
	return result ? op_error_new(-result, NULL, "cannot write it") : NULL;
}

struct op_error *opd_symbol_file_finish(struct opd_symbol_file *file,
					struct op_error *failure)
{
	struct op_error *err = op_error_wrap(failure ? failure : publish(file),
					     "cannot keep its symbols in %s/%s",
					     file->dir->path, file->path);

	if (err)
		file->dir->remove(file->dir, UNFINISHED);
	op_error_free(file->failure);
	odb_symbols_free(file->writer);
	op_strings_release(&file->aliases);
	op_close(&file->fd);
	free(file->path);
	free(file);
	return err;
}

static struct op_error *put(void *file, const struct odb_symbol *symbol)
{
	opd_symbol_file_put(file, symbol);
	return NULL;
}

/* The file is not the worker's to chmod, so it is written anew. */
struct op_error *opd_symbol_file_share(struct op_dir *dir, const char *name)
{
	OP_AUTO(close) int fd = open_kept(dir, name);
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	if (fd < 0 || fstat(fd, &status) < 0 ||
	    !(~status.st_mode & ~mask & (S_IRGRP | S_IROTH)))
		return NULL;

	struct opd_symbol_file *file = opd_symbol_file_begin(dir, name);
	if (!file)
		return op_error_nomem();
	return opd_symbol_file_finish(file, odb_symbols_read(fd, put, file));
}
