/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of rows. */
#ifndef PP_MODEL_SORT_H
#define PP_MODEL_SORT_H

#include "pp/model/row.h"
#include "pp/model/view.h"

/** Sort @rows, but not their children. */
void pp_rows_sort(struct pp_rows *rows, const struct pp_view *view);

#endif
