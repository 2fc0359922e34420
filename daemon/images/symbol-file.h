/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the symbols of the kernel or a module in images/. The kernel gives no
 * sizes, so a symbol reaches to the next one, or to an end that the caller
 * knows. A file appears whole or not at all.
 */
#ifndef DAEMON_IMAGES_SYMBOL_FILE_H
#define DAEMON_IMAGES_SYMBOL_FILE_H

#include "libdb/symbols.h"
#include "libop/identity.h"
#include "libutil/dir.h"

struct opd_symbol_file;

/** The name, in images/, for the symbols of @identity; to be freed, or NULL. */
char *opd_symbol_file_name(const struct op_identity *identity);

/** As odb_symbols_read(), on images/@name; false if missing or damaged. */
bool opd_symbol_file_read(
	struct op_dir *dir, const char *name,
	struct op_error *(*visit)(void *context,
				  const struct odb_symbol *symbol),
	void *context);

/** Where the symbols in images/@name end; 0 if it is missing or damaged. */
uint64_t opd_symbol_file_extent(struct op_dir *dir, const char *name);

/**
 * Begin images/@name; NULL without memory. The first failure of any step is
 * kept for opd_symbol_file_finish().
 */
struct opd_symbol_file *opd_symbol_file_begin(struct op_dir *dir,
					      const char *name);

/** Add a symbol whose size is known. Offsets must not decrease. */
void opd_symbol_file_put(struct opd_symbol_file *file,
			 const struct odb_symbol *symbol);

/** Likewise, one that reaches to the next. */
void opd_symbol_file_add(struct opd_symbol_file *file, uint64_t offset,
			 char type, const char *name);

/** The symbols last added end at @offset. */
void opd_symbol_file_bound(struct opd_symbol_file *file, uint64_t offset);

/**
 * Give the file its name, unless the caller met an error, @failure, which is
 * then returned. Either way @file is released.
 */
OP_MUST_CHECK struct op_error *
opd_symbol_file_finish(struct opd_symbol_file *file, struct op_error *failure);

/** Make images/@name as readable as a new file would be, after --private. */
OP_MUST_CHECK struct op_error *opd_symbol_file_share(struct op_dir *dir,
						     const char *name);

#endif
