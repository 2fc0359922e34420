/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds and reads a source file that debug information names. */
#ifndef PP_ANNOTATE_SOURCE_TEXT_H
#define PP_ANNOTATE_SOURCE_TEXT_H

#include <sys/stat.h>

#include "pp/annotate/annotate.h"

/** All zero is a file that was not found. */
struct pp_source_text {
	char *path; /* where it was found */
	struct stat status;
	OP_VEC(const char *) lines; /* without their ends; line 1 comes first */
	char *bytes;
};

/**
 * Read the source that @image knows as @name into the empty @text. A warning
 * tells of an unusable file, or one newer than @image. If there is none, it
 * joins the missing files of @annotation.
 */
void pp_source_text_read(struct pp_source_text *text,
			 const struct pp_annotation *annotation,
			 const struct pp_image *image, const char *name);

/** One warning for all the @missing files of an annotation, or NULL. */
OP_MUST_CHECK struct op_error *
pp_source_explain_missing(struct pp_list *missing);

/** The copy of @name that oparchive --sources took, to be freed; or NULL. */
char *pp_source_in_archive(const struct pp_image *image, const char *name);

/** The text of line @number, or NULL if there is none. */
const char *pp_source_text_line(const struct pp_source_text *text,
				uint64_t number);

void pp_source_text_release(struct pp_source_text *text);
OP_DEFINE_AUTO_VALUE(struct pp_source_text, pp_source_text_release)

/**
 * @name without "." and spare slashes, and without ".." but at the start of a
 * relative name, for the caller to free. NULL without memory.
 */
char *pp_source_plain_name(const char *name);

#endif
