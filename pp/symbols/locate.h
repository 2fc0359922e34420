/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the very file that was profiled. */
#ifndef PP_SYMBOLS_LOCATE_H
#define PP_SYMBOLS_LOCATE_H

#include "pp/symbols/image.h"

struct pp_view;

/** Where to look, beyond an image's own path and the session's copy. */
struct pp_search {
	struct op_strings image_paths; /* searched to any depth, by base name */
	char *root; /* a tree that stands in for "/", or NULL */
	bool trust_images; /* use a classic image whatever its time stamp */
	/* What else to learn of an image: */
	bool symbol_lines; /* the location of each symbol */
	bool only_of_namesakes; /* those, and only in programs and libraries */
	bool namesakes; /* how many of them each symbol has */
	bool place_lines; /* the location of each place */
	bool inlines; /* a symbol for each inlined function, with its places */
	bool inline_calls; /* with @inlines: the calls that lead to them */
	bool from_files; /* not from a saved profile, which has only its own
			    places */
	bool no_debug; /* read no DWARF and no debug file, whatever is asked */
	bool addresses; /* a kernel's, even if that takes a search */
	bool kernel_code; /* its file must be one that has the code */
	bool kernel_lines_optional; /* no warning if its files are missing */
	/* Whether @view shows a symbol, to spare it warnings. NULL: all. */
	bool (*shows)(const struct pp_view *view, const char *name);
	const struct pp_view *view;
};

/**
 * Open a file that has the identity of @image, or for a classic one its time
 * stamp, if that is known. The caller closes *@fd and frees
 * *@path. The error says whether the file is missing or has changed.
 */
OP_MUST_CHECK struct op_error *pp_locate(const struct pp_image *image,
					 const struct pp_search *search,
					 int *fd, char **path);

/**
 * The absolute @path inside the root or archive @prefix, to be freed. NULL if
 * @prefix is NULL or missing.
 */
char *pp_path_below(const char *prefix, const char *path);

/**
 * The path of the file that a record calls @name in the directory @store, to be
 * freed. NULL if @name is NULL, or leads out of it.
 */
char *pp_kept_path(const char *store, const char *name);

#endif
