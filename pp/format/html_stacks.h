/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stacks of a page, with the threads and times that they belong to. */
#ifndef PP_FORMAT_HTML_STACKS_H
#define PP_FORMAT_HTML_STACKS_H

#include "pp/format/json_writer.h"
#include "pp/model/paths.h"

/**
 * Add "counts", "paths", "threads" and "spans" to the open object. Each stack
 * begins with its application, as a function whose index follows those of
 * @paths by that of its image. @numbers are those of pp_html_code().
 */
OP_MUST_CHECK struct op_error *pp_html_stacks(struct pp_json *json,
					      const struct pp_profile *profile,
					      const struct pp_paths *paths,
					      const struct op_tally *numbers);

#endif
