/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The call tree: the stacks of a profile, merged from one end or the other. */
#ifndef PP_MODEL_CALL_TREE_H
#define PP_MODEL_CALL_TREE_H

#include "pp/model/report.h"

/** Make the rows and the totals of @report, whose view has a tree. */
OP_MUST_CHECK struct op_error *pp_call_tree_build(struct pp_report *report);

#endif
