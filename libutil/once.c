/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/once.h"

static void receive(void *context, const struct op_error *warning)
{
	struct op_once *once = context;

	if (op_strings_contain(&once->causes, warning->cause))
		return;
	once->to.receive(once->to.context, warning);
	if (!op_strings_add(&once->causes, warning->cause))
		op_once_release(once); /* repeating one is harmless */
}

struct op_warnings op_once_warnings(struct op_once *once)
{
	return (struct op_warnings){ receive, once };
}

void op_once_release(struct op_once *once)
{
	op_strings_release(&once->causes);
}
