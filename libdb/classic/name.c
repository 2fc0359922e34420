/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/name.h"

#include <string.h>

#include "libutil/text.h"

/* End @text at the first @separator, and return what follows; or NULL. */
static char *cut(char *text, const char *separator)
{
	char *at = strstr(text, separator);

	if (!at)
		return NULL;
	*at = '\0';
	return at + strlen(separator);
}

/* Take the last dotted field off @text. */
static bool take_number(char *text, int base, uint64_t *ret)
{
	char *dot = strrchr(text, '.');

	if (!dot)
		return false;
	*dot = '\0';
	*ret = ODB_CLASSIC_ALL;
	return strcmp(dot + 1, "all") == 0 || op_parse_u64(dot + 1, base, ret);
}

static bool parse_anonymous(char *text, struct odb_classic_part *ret)
{
	char *range = cut(text, "}/");

	ret->marker = ODB_CLASSIC_ANON;
	/* The earliest releases wrote no label. */
	ret->name = op_skip_prefix(text, "{anon:") ?: "anon";
	return range && ret->name[0] != '/' &&
	       take_number(range, 0, &ret->end) &&
	       take_number(range, 0, &ret->start) &&
	       op_parse_u64(range, 10, &ret->tgid);
}

static bool parse_part(char *text, struct odb_classic_part *ret)
{
	if (op_skip_prefix(text, "{anon"))
		return parse_anonymous(text, ret);

	const char *kernel = op_skip_prefix(text, "{kern}");
	ret->marker = kernel ? ODB_CLASSIC_KERN : ODB_CLASSIC_ROOT;
	ret->name = kernel ?: op_skip_prefix(text, "{root}");
	return ret->name && ret->name[0] == '/';
}

static bool parse_leaf(char *leaf, struct odb_classic_name *ret)
{
	ret->event = leaf;
	return take_number(leaf, 10, &ret->cpu) &&
	       take_number(leaf, 10, &ret->tid) &&
	       take_number(leaf, 10, &ret->tgid) &&
	       take_number(leaf, 10, &ret->unit_mask) &&
	       take_number(leaf, 10, &ret->count) && leaf[0] &&
	       (ret->cpu < UINT32_MAX || ret->cpu == ODB_CLASSIC_ALL);
}

bool odb_classic_name_parse(char *path, struct odb_classic_name *ret)
{
	char *slash = strrchr(path, '/');

	*ret = (struct odb_classic_name){ 0 };
	if (!slash)
		return false;
	*slash = '\0';

	char *image = cut(path, "/{dep}/");
	char *callee = image ? cut(image, "/{cg}/") : NULL;
	return image && parse_leaf(slash + 1, ret) &&
	       parse_part(path, &ret->application) &&
	       parse_part(image, &ret->image) &&
	       (!callee || parse_part(callee, &ret->callee));
}
