/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which package has the debug information of an installed file. */
#ifndef PP_SYMBOLS_PACKAGE_H
#define PP_SYMBOLS_PACKAGE_H

#include <stdbool.h>
#include <stddef.h>

struct pp_owned_file {
	const char *path; /* absolute */
	char *package; /* "NAME" or "NAME:ARCH", to be freed; or NULL */
};

/** Look up the @count @files in the dpkg database of the tree @root. */
void pp_packages_find(const char *root, struct pp_owned_file *files,
		      size_t count);

/**
 * How to install the debug information of @file, to be freed. NULL if no
 * package manager of @root can have it.
 */
char *pp_package_remedy(const char *root, const struct pp_owned_file *file);

#endif
