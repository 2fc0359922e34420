/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stacks of a named profile by function: frames with the same caller's path
 * and the same function are one path. Trees and flame graphs are made of these.
 * With --inlines, a frame has a path for each function that is inlined at it.
 */
#ifndef PP_MODEL_PATHS_H
#define PP_MODEL_PATHS_H

#include "pp/model/profile.h"
#include "pp/model/view.h"

/** The name of the root of the stacks that stop short. */
#define PP_CUT_NAME "[truncated]"

struct pp_function {
	struct pp_image *image; /* NULL for PP_CUT_NAME */
	struct pp_symbol *symbol; /* likewise */
	/*
	 * Demangled as the view says, but without parameters or return type. It
	 * has the image's name where the symbol alone would not tell which code
	 * it is. It may hold any byte but NUL.
	 */
	const char *name;
};

/** Path N is paths.at[N - 1], and comes after its parent. */
struct pp_path {
	uint32_t parent; /* the caller's path; 0 for an outermost function */
	uint32_t function; /* an index of the functions */
};

/** A stack of the profile that the view shows. */
struct pp_path_count {
	uint32_t path; /* of its innermost function */
	const struct pp_stack *stack; /* its owners, and how many */
};

struct pp_paths {
	OP_VEC(struct pp_function) functions;
	OP_VEC(struct pp_path) paths;
	OP_VEC(struct pp_path_count) counts;
	uint32_t *of_node; /* the innermost path of node N is of_node[N - 1] */
};

static inline const struct pp_function *
pp_path_function(const struct pp_paths *paths, uint32_t path)
{
	return &paths->functions.at[paths->paths.at[path - 1].function];
}

/** Fill the empty @paths; release it whatever the result. */
OP_MUST_CHECK struct op_error *pp_paths_build(const struct pp_profile *profile,
					      const struct pp_view *view,
					      struct pp_paths *paths);

void pp_paths_release(struct pp_paths *paths);
OP_DEFINE_AUTO_VALUE(struct pp_paths, pp_paths_release)

#endif
