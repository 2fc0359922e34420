/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/demangle.h"

#include <string.h>

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "libutil/text.h"
#include "pp/symbols/shorten.h"

char *pp_demangle(const char *name, enum pp_demangle style)
{
	if (style == PP_DEMANGLE_NONE || name[0] != '_')
		return NULL;

	char *plain = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	if (plain && style == PP_DEMANGLE_SMART)
		pp_shorten(plain);
	return plain;
}

const char *pp_symbol_shown(struct pp_symbol *symbol, enum pp_demangle style)
{
	if (!symbol->shown) {
		OP_AUTO(free) char *plain = pp_demangle(symbol->name, style);

		symbol->shown = op_format("%s%s", plain ?: symbol->name,
					  symbol->inlined ? " [inlined]" : "");
	}
	return symbol->shown ?: symbol->name;
}
