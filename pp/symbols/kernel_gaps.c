/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/kernel_gaps.h"

#define NAME_THEM "name a directory that holds their files with --image-path"

bool pp_kernel_gaps_take(struct pp_kernel_gaps *gaps,
			 const struct pp_image *image,
			 const struct op_error *err)
{
	if (!err || err->code != PP_NO_KERNEL_FILE)
		return false;
	if (!gaps->first)
		gaps->first = op_error_new(0, err->remedy, "%s", err->cause);
	gaps->release = gaps->release ?: image->kernel_release;
	pp_list_add(&gaps->names, image->record->path);
	return true;
}

static struct op_error *for_several(struct pp_kernel_gaps *gaps,
				    enum pp_kernel_need need)
{
	const char *names = pp_list_text(&gaps->names);

	if (need == PP_NEED_CODE)
		return op_error_new(
			0, NAME_THEM,
			"cannot disassemble %s: no file with their code was found",
			names);
	return op_error_advise(
		op_error_new(0, NULL, "%s have no source lines", names),
		PP_KERNEL_PACKAGE_REMEDY NAME_THEM, gaps->release ?: "RELEASE");
}

struct op_error *pp_kernel_gaps_sum(struct pp_kernel_gaps *gaps,
				    enum pp_kernel_need need)
{
	struct op_error *err = gaps->names.values.count > 1 ?
				       for_several(gaps, need) :
				       OP_MOVE(gaps->first);

	op_error_free(gaps->first);
	pp_list_release(&gaps->names);
	*gaps = (struct pp_kernel_gaps){ 0 };
	return err;
}
