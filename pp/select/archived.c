/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/archived.h"

#include <string.h>

#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

bool pp_archived_session_dirs(const char *archive, struct op_strings *dirs)
{
	OP_AUTO(free) char *top = op_format("%s/.", archive);
	OP_AUTO(fts_close) FTS *tree = top ? op_tree_open(top) : NULL;

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D ||
		    strcmp(entry->fts_name, OP_SAMPLES_DIR) != 0)
			continue;

		const char *path = entry->fts_path + strlen(top);
		size_t length = strrchr(path, '/') - path;
		OP_AUTO(free) char *dir = strndup(path, OP_MAX(length, 1UL));
		if (!dir || !op_strings_add(dirs, dir))
			return false;
		fts_set(tree, entry, FTS_SKIP);
	}
	return tree;
}
