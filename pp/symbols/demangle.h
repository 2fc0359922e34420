/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Symbols' names as people read them. */
#ifndef PP_SYMBOLS_DEMANGLE_H
#define PP_SYMBOLS_DEMANGLE_H

#include "pp/symbols/image.h"

enum pp_demangle {
	PP_DEMANGLE_NORMAL,
	PP_DEMANGLE_NONE,
	PP_DEMANGLE_SMART
};

/**
 * The name to show, which is made once, so keep to one @style. C++ and Rust are
 * demangled; a name that would take too long or too much room stays as it is.
 * For one thread only: it uses ITIMER_VIRTUAL and SIGVTALRM.
 */
const char *pp_symbol_shown(struct pp_symbol *symbol, enum pp_demangle style);

/**
 * Likewise without parameters, return type or marks, for the caller to free.
 * NULL without memory.
 */
char *pp_symbol_plain(const struct pp_symbol *symbol, enum pp_demangle style);

#endif
