/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of functions that Go's runtime needs, which stripping leaves. */
#ifndef PP_SYMBOLS_GO_TABLE_H
#define PP_SYMBOLS_GO_TABLE_H

#include "pp/symbols/object.h"

/**
 * Offer the functions in the table of @object, if it has one of Go 1.18 or
 * later that says where its code begins. A damaged table offers none.
 */
OP_MUST_CHECK struct op_error *pp_go_table_offer(bfd *object,
						 struct pp_cover *cover);

#endif
