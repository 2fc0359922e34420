/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gets a loaded module's symbols from the kernel. */
#ifndef DAEMON_IMAGES_MODULE_SYMBOLS_H
#define DAEMON_IMAGES_MODULE_SYMBOLS_H

#include "daemon/images/symbol-list.h"
#include "daemon/privilege/opener.h"
#include "libutil/vec.h"

struct opd_code_section {
	uint64_t start, end; /* equal while its symbols are unknown */
	bool init; /* freed once the module has started */
};

struct opd_code_sections {
	struct opd_code_section *at;
	size_t count, room;
};

struct opd_outer_symbol;

/** It serves the modules that were loaded before its first use. */
struct opd_symbol_source {
	struct opd_opener *opener;
	int device; /* oprofile.ko's; with -1, /proc/kallsyms is read, once */
	bool scanned;
	OP_VEC(struct opd_outer_symbol) outer;
};

/** Add the functions of @module in its @sections, at ODB_MODULE_OFFSET()s. */
OP_MUST_CHECK struct op_error *
opd_module_symbols_read(struct opd_symbol_source *source, const char *module,
			const struct opd_code_sections *sections,
			struct opd_symbol_list *symbols);

void opd_symbol_source_release(struct opd_symbol_source *source);
OP_DEFINE_AUTO_VALUE(struct opd_symbol_source, opd_symbol_source_release)

#endif
