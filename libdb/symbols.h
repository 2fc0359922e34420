/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Symbols kept as offsets, for images that have no file to read them from: the
 * kernel and its modules. The files lie in the session directory's images/.
 */
#ifndef LIBDB_SYMBOLS_H
#define LIBDB_SYMBOLS_H

#include <stdint.h>

#include "libutil/error.h"

struct odb_symbol {
	uint64_t offset, size; /* in the terms of the image's samples */
	char type; /* as nm has it: T global, t local, W weak */
	const char *name;
};

struct odb_symbols_writer;

/** Begin a file of symbols in @fd, which stays the caller's. */
OP_MUST_CHECK struct op_error *
odb_symbols_begin(int fd, struct odb_symbols_writer **ret);

/** Add a symbol; offsets must not decrease. Little is held in memory. */
OP_MUST_CHECK struct op_error *
odb_symbols_add(struct odb_symbols_writer *writer,
		const struct odb_symbol *symbol);

/** Write the rest. */
OP_MUST_CHECK struct op_error *
odb_symbols_finish(struct odb_symbols_writer *writer);

/** NULL is allowed. */
void odb_symbols_free(struct odb_symbols_writer *writer);
OP_DEFINE_AUTO(struct odb_symbols_writer, odb_symbols_free)

/**
 * Pass each symbol of the file @fd to @visit, by ascending offset; its name
 * lasts only for the call. If the file is damaged or cut, what is sound is
 * visited and then an error is returned. An error from @visit ends the reading.
 */
OP_MUST_CHECK struct op_error *
odb_symbols_read(int fd,
		 struct op_error *(*visit)(void *context,
					   const struct odb_symbol *symbol),
		 void *context);

#endif
