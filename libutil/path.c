/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/path.h"

#include <errno.h>
#include <string.h>

#include "libutil/text.h"

static void tidy(char *path)
{
	char *out = path;

	for (const char *at = path; *at;) {
		size_t length = 1 + strcspn(at + 1, "/"); /* with its slash */

		if (length > 2 || (length == 2 && at[1] != '.')) {
			memmove(out, at, length);
			out += length;
		}
		at += length;
	}
	out[out == path] = '\0';
}

struct op_error *op_path_absolute(const char *path, char **ret)
{
	OP_AUTO(free) char *base = *path == '/' ? strdup("") : getcwd(NULL, 0);
	if (!base)
		return op_error_new(errno, "give an absolute path",
				    "cannot find the directory that holds %s",
				    path);

	char *whole = op_format("%s/%s", base, path);
	if (!whole)
		return op_error_nomem();
	tidy(whole);
	*ret = whole;
	return NULL;
}
