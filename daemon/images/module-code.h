/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Learns where one loaded module's code lies, and keeps its symbols. */
#ifndef DAEMON_IMAGES_MODULE_CODE_H
#define DAEMON_IMAGES_MODULE_CODE_H

#include "daemon/images/images.h"
#include "daemon/images/module-symbols.h"

struct opd_module_code {
	struct op_identity identity;
	struct opd_code_sections sections; /* in the order of the image's */
	char *section_names;
	struct opd_image *image; /* NULL until its symbols are known */
};

/**
 * Read the identity and the sections of the module @name, which is quick. Where
 * the kernel hides their addresses, there are no sections.
 */
OP_MUST_CHECK struct op_error *
opd_module_code_read(struct opd_opener *opener, const char *name,
		     struct opd_module_code *code);

/** Whether @name is loaded, as that build and at that place. */
bool opd_module_code_is_there(struct opd_opener *opener, const char *name,
			      const struct opd_module_code *code);

/**
 * Give @code its image and the ends of its sections, by the symbols in images/
 * and those that @source adds to them. If they cannot be kept, the image says
 * so. Without any symbols there is no image.
 */
OP_MUST_CHECK struct op_error *
opd_module_code_name(struct opd_images *images,
		     struct opd_symbol_source *source, const char *name,
		     struct opd_module_code *code);

void opd_module_code_release(struct opd_module_code *code);
OP_DEFINE_AUTO_VALUE(struct opd_module_code, opd_module_code_release)

#endif
