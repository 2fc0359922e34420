/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/query.h"

#include <sys/stat.h>

#include "libop/layout.h"
#include "libop/settings.h"
#include "libutil/path.h"
#include "libutil/text.h"

struct op_error *pp_query_default_dir(struct pp_query *query)
{
	struct stat status;
	bool local = !pp_spec_archive(&query->spec) &&
		     stat(OP_LOCAL_SESSION_DIR, &status) == 0 &&
		     S_ISDIR(status.st_mode);

	return op_path_absolute(local ? OP_LOCAL_SESSION_DIR :
					OP_SYSTEM_SESSION_DIR,
				&query->session_dir);
}

char *pp_query_directory(const struct pp_query *query)
{
	const char *archive = pp_spec_archive(&query->spec);
	const char *dir = query->session_dir;

	return op_format("%s%s%s", archive ?: "",
			 archive && dir[0] != '/' ? "/" : "", dir);
}

static bool is_separated(const struct odb_group *group)
{
	if (odb_event_is_wait(group->event))
		return true;
	switch (group->image->kind) {
	case ODB_IMAGE_FILE:
		return group->separate & (OP_SEPARATE_LIB | OP_SEPARATE_KERNEL);
	case ODB_IMAGE_KERNEL:
	case ODB_IMAGE_MODULE:
	case ODB_IMAGE_KERNEL_CODE:
		return group->separate & OP_SEPARATE_KERNEL;
	default:
		return true; /* memory without a file is always its process's */
	}
}

struct pp_subject pp_subject_of(const struct odb_group *group)
{
	return (struct pp_subject){
		.application = is_separated(group) ? group->application :
						     group->image,
		.image = group->image,
		.event = group->event,
		.thread = group->thread,
		.cpu = group->cpu,
	};
}

bool pp_query_matches(const struct pp_query *query,
		      const struct pp_subject *subject)
{
	if (query->exclude_dependent && subject->image != subject->application)
		return false;
	return pp_spec_matches(&query->spec, subject);
}

void pp_query_release(struct pp_query *query)
{
	pp_spec_release(&query->spec);
	op_strings_release(&query->search.image_paths);
	free(query->search.root);
	free(query->session_dir);
}
