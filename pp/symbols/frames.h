/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bounds of functions, from their unwind information. libdw splits that
 * into entries, but tells only the range of one row of an entry, so the range
 * of the entry itself is decoded here.
 */
#ifndef PP_SYMBOLS_FRAMES_H
#define PP_SYMBOLS_FRAMES_H

#include "pp/symbols/symtab.h"

/**
 * Offer the function of @elf around each place of @cover that is still in
 * PP_NO_SYMBOL. A symbol without a size names it if there is one, and else its
 * address does. Damaged entries are passed over. False without memory.
 */
OP_MUST_CHECK bool pp_frames_offer(Elf *elf, struct pp_cover *cover);

#endif
