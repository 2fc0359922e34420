/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first few distinct values of something, for a message. */
#ifndef PP_SELECT_LIST_H
#define PP_SELECT_LIST_H

#include "libutil/vec.h"

/** All zero is the empty list. */
struct pp_list {
	struct op_strings values;
	bool more; /* some were left out */
	char *text;
};

void pp_list_add(struct pp_list *list, const char *value);

/** "a, b, ...". It lasts until the list is next used. */
const char *pp_list_text(struct pp_list *list);

void pp_list_release(struct pp_list *list);
OP_DEFINE_AUTO_VALUE(struct pp_list, pp_list_release)

#endif
