/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --demangle=smart: a C++ name as its author would have written it. */
#ifndef PP_SYMBOLS_SHORTEN_H
#define PP_SYMBOLS_SHORTEN_H

/**
 * Shorten the demangled @name in place: drop "std::", anonymous namespaces and
 * the default arguments of standard templates, use the standard's names for
 * strings and streams, and close up "> >".
 */
void pp_shorten(char *name);

/** Drop the standard library's own version marks from @name, in place. */
void pp_drop_abi_marks(char *name);

#endif
