/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Learns where one loaded module's code lies, and keeps its symbols. */
#ifndef DAEMON_IMAGES_MODULE_CODE_H
#define DAEMON_IMAGES_MODULE_CODE_H

#include "daemon/images/images.h"
#include "daemon/privilege/opener.h"

struct opd_outer_symbol {
	uint64_t address;
	char type;
	char *name; /* the owner's name follows, in the same memory */
	const char *owner;
};

/** The symbols of /proc/kallsyms that are not the kernel's own, by address. */
struct opd_outer_symbols {
	struct opd_outer_symbol *at;
	size_t count, room;
};

OP_MUST_CHECK struct op_error *
opd_outer_symbols_read(struct opd_opener *opener,
		       struct opd_outer_symbols *symbols);
void opd_outer_symbols_release(struct opd_outer_symbols *symbols);
OP_DEFINE_AUTO_VALUE(struct opd_outer_symbols, opd_outer_symbols_release)

struct opd_code_section {
	uint64_t start, end;
};

struct opd_module_code {
	struct opd_image *image;
	/* In the order of the image's sections; an empty one has no code now.
	 */
	OP_VEC(struct opd_code_section) sections;
};

/**
 * Fill in @code for the module @name, whose init code is there only while it is
 * @loading. If only the symbols cannot be kept, the image says so.
 *
 * Without @symbols it goes by those that images/ has already, and fails if
 * there are none. Each section may then lack the end of its last function.
 */
OP_MUST_CHECK struct op_error *
opd_module_code_read(struct opd_images *images, struct opd_opener *opener,
		     const struct opd_outer_symbols *symbols, const char *name,
		     bool loading, struct opd_module_code *code);
/** Whether the module that is loaded as @name is another build than @code. */
bool opd_module_code_replaced(struct opd_opener *opener, const char *name,
			      const struct opd_module_code *code);

void opd_module_code_release(struct opd_module_code *code);

#endif
