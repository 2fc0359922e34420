/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols of a file in images/, held in memory so that more can join. */
#ifndef DAEMON_IMAGES_SYMBOL_LIST_H
#define DAEMON_IMAGES_SYMBOL_LIST_H

#include <stdbool.h>

#include "libdb/symbols.h"
#include "libutil/dir.h"

/** It owns the names. All zero is the empty one. */
struct opd_symbol_list {
	struct odb_symbol *at;
	size_t count, room;
};

OP_MUST_CHECK struct op_error *
opd_symbol_list_add(struct opd_symbol_list *list,
		    const struct odb_symbol *symbol);

/** Add what is sound of images/@name. False if it is missing or damaged. */
bool opd_symbol_list_load(struct opd_symbol_list *list, struct op_dir *dir,
			  const char *name);

/** Sort @list, and make images/@name of it. What repeats is written once. */
OP_MUST_CHECK struct op_error *
opd_symbol_list_save(struct opd_symbol_list *list, struct op_dir *dir,
		     const char *name);

void opd_symbol_list_release(struct opd_symbol_list *list);
OP_DEFINE_AUTO_VALUE(struct opd_symbol_list, opd_symbol_list_release)

#endif
