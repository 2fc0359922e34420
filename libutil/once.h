/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes warnings on, except those whose cause it has passed on before. */
#ifndef LIBUTIL_ONCE_H
#define LIBUTIL_ONCE_H

#include "libutil/error.h"
#include "libutil/vec.h"

/** Set @to, and leave the rest zero. */
struct op_once {
	struct op_warnings to;
	struct op_strings causes;
};

/** The way into @once, which must outlive the result. */
struct op_warnings op_once_warnings(struct op_once *once);

void op_once_release(struct op_once *once);
OP_DEFINE_AUTO_VALUE(struct op_once, op_once_release)

#endif
