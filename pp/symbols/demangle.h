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

/** A string that the caller frees, or NULL if @name stays as it is. */
char *pp_demangle(const char *name, enum pp_demangle style);

/** The name to show. It is made once, so keep to one @style. */
const char *pp_symbol_shown(struct pp_symbol *symbol, enum pp_demangle style);

#endif
