/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of this folder as one document, which `embed` makes. */
#ifndef PP_PAGE_PAGE_H
#define PP_PAGE_PAGE_H

/** What goes before the data, which types.js describes, and what goes after. */
extern const char pp_page_head[], pp_page_tail[];

#endif
