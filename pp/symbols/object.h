/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An ELF file, through libbfd. Only worker processes open one. */
#ifndef PP_SYMBOLS_OBJECT_H
#define PP_SYMBOLS_OBJECT_H

#include <bfd.h>

#include "pp/symbols/cover.h"

OP_DEFINE_AUTO(bfd, bfd_close)

/** Read @fd, which stays the caller's, as the ELF file @path. */
OP_MUST_CHECK struct op_error *pp_object_open(int fd, const char *path,
					      bfd **ret);

/**
 * Set the address of each place of @cover's image that lies in the code of
 * @object, and begin @cover with those places.
 */
OP_MUST_CHECK struct op_error *pp_object_place(bfd *object,
					       struct pp_cover *cover);

/** The first section with all of @flags that holds @address, or NULL. */
asection *pp_object_section_at(bfd *object, uint64_t address, flagword flags);

/** The same, for offsets that count from byte @shift of the file. */
OP_MUST_CHECK struct op_error *
pp_object_place_shifted(bfd *object, uint64_t shift, struct pp_cover *cover);

/** A symbol @offset bytes into @section, which its file owns; or NULL. */
asymbol *pp_object_make_function(asection *section, const char *name,
				 uint64_t offset, uint64_t size);

/**
 * Fill @table with the .symtab or the .dynsym of @object as libbfd does, and
 * note the sizes, which libbfd does not tell. Returns their number, or -1.
 */
long pp_object_read_table(bfd *object, bool dynamic, asymbol **table);

/** The size of a @symbol that one of the two calls above gave. */
uint64_t pp_object_symbol_size(const asymbol *symbol);

/** Whether it has a .symtab. */
bool pp_object_has_symtab(bfd *object);

/** Offer the functions of its .symtab, or without one, of its .dynsym. */
OP_MUST_CHECK struct op_error *pp_object_offer(bfd *object,
					       struct pp_cover *cover);

/**
 * After the symbols, offer what they leave out: the linker's stubs, and the
 * functions that unwind information bounds. @debug may be NULL.
 */
OP_MUST_CHECK struct op_error *pp_object_offer_rest(bfd *object, bfd *debug,
						    struct pp_cover *cover);

#endif
