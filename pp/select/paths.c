/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/paths.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "libutil/path.h"
#include "libutil/text.h"

static bool add_new(struct op_strings *patterns, const char *pattern)
{
	return op_strings_contain(patterns, pattern) ||
	       op_strings_add(patterns, pattern);
}

/*
 * Resolve as much of the absolute @path as exists: the rest is a glob, or has
 * been deleted since it was profiled.
 */
static bool add_resolved(struct op_strings *patterns, char *path)
{
	for (size_t end = strlen(path); end; end--) {
		char cut = path[end];
		if (cut && cut != '/')
			continue;

		path[end] = '\0';
		OP_AUTO(free) char *real = realpath(path, NULL);
		path[end] = cut;
		if (real) {
			OP_AUTO(free)
			char *whole = op_format("%s%s", real, path + end);

			return whole && add_new(patterns, whole);
		}
	}
	return true;
}

/* A glob may match links, whose targets are what was recorded. */
static bool add_link_targets(struct op_strings *patterns, const char *word)
{
	glob_t found;
	bool ok = true;

	if (!strchr(word, '/') || glob(word, GLOB_NOSORT, NULL, &found) != 0)
		return true;
	for (size_t i = 0; ok && i < found.gl_pathc; i++) {
		OP_AUTO(free) char *real = realpath(found.gl_pathv[i], NULL);

		if (real && !pp_paths_match(patterns, real))
			ok = op_strings_add(patterns, real);
	}
	globfree(&found);
	return ok;
}

struct op_error *pp_paths_add(struct op_strings *patterns, const char *word)
{
	OP_AUTO(free) char *absolute = NULL;

	OP_TRY(op_path_absolute(word, &absolute));
	if (add_new(patterns, word) && add_new(patterns, absolute) &&
	    add_resolved(patterns, absolute) &&
	    add_link_targets(patterns, word))
		return NULL;
	return op_error_nomem();
}

bool pp_paths_match(const struct op_strings *patterns, const char *path)
{
	op_vec_for_each(pattern, patterns)
		if (strcmp(*pattern, path) == 0 ||
		    fnmatch(*pattern, path, 0) == 0)
			return true;
	return false;
}
