/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between the stored offsets of a kernel or module and its file's addresses. */
#ifndef PP_SYMBOLS_KERNEL_OFFSETS_H
#define PP_SYMBOLS_KERNEL_OFFSETS_H

#include "pp/symbols/disassemble_names.h"

/**
 * The section of @file that holds @offset of @record, or NULL. *@address is its
 * address in @file: for a module, from the start of that section.
 */
asection *pp_kernel_file_section(bfd *file, const struct odb_image *record,
				 uint64_t offset, uint64_t *address);

/** Offer the functions of @file to @cover, which goes by offsets. */
OP_MUST_CHECK struct op_error *pp_kernel_file_offer(bfd *file,
						    struct pp_cover *cover);

/**
 * A vmlinuz has no symbols, so let the kept ones of @image name what its code
 * calls. Call before pp_names_read().
 */
void pp_kernel_lend_names(const struct pp_image *image, struct pp_names *names);

#endif
