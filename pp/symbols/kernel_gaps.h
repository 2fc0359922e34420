/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One missing package fails the kernel and every module: it is said once. */
#ifndef PP_SYMBOLS_KERNEL_GAPS_H
#define PP_SYMBOLS_KERNEL_GAPS_H

#include "pp/select/list.h"
#include "pp/symbols/kernel_file.h"

/** All zero has none. */
struct pp_kernel_gaps {
	struct pp_list names;
	struct op_error *first;
	const char *release;
};

/** Note @err, which stays the caller's, if its code is PP_NO_KERNEL_FILE. */
bool pp_kernel_gaps_take(struct pp_kernel_gaps *gaps,
			 const struct pp_image *image,
			 const struct op_error *err);

/** Empty @gaps into one error, or NULL. @need is of lines or of code. */
OP_MUST_CHECK struct op_error *pp_kernel_gaps_sum(struct pp_kernel_gaps *gaps,
						  enum pp_kernel_need need);

#endif
