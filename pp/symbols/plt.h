/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names a linker's stubs. Linkers order and size them differently, so each is
 * decoded: it jumps through a slot, and the slot's relocation says to what.
 */
#ifndef PP_SYMBOLS_PLT_H
#define PP_SYMBOLS_PLT_H

#include "pp/symbols/symtab.h"

#define PP_PLT_SUFFIX "@plt"

/**
 * Offer each sampled stub of @elf as "NAME@plt", and the rest of its section
 * under the section's name. Offer the symbols first: an IFUNC's stub is named
 * from the marks of @cover. False without memory.
 */
OP_MUST_CHECK bool pp_plt_offer(Elf *elf, struct pp_cover *cover);

#endif
