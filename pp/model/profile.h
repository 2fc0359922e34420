/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile: the selected samples, added up by application, image and column.
 * It is the input of every report, and says nothing of where it came from: a
 * loader (load.h for sessions) interns images, columns and slices, adds counts,
 * and calls pp_profile_finish().
 */
#ifndef PP_MODEL_PROFILE_H
#define PP_MODEL_PROFILE_H

#include "libutil/dense.h"
#include "libutil/map.h"
#include "pp/model/arcs.h"
#include "pp/model/stacks.h"
#include "pp/model/waits.h"
#include "pp/select/sessions.h"
#include "pp/symbols/image.h"

/** A column's tgid, tid, cpu or unit mask, where it is not told apart. */
#define PP_ALL UINT64_MAX

struct pp_column {
	const struct odb_event *event;
	uint64_t unit_mask, tgid, tid, cpu;
	bool several_masks; /* were merged, so that of @event is only one */
	/* Set by pp_profile_finish(): */
	size_t index;
	uint64_t total;
	uint64_t period; /* what one of its counts stands for */
	bool several_applications;
	/* Of one count, where running and waiting rank rows together; else 0.
	 */
	double weight;
};

/** The samples that one application has in one image and one column. */
struct pp_slice {
	struct pp_image *application, *image;
	struct pp_column *column;
	uint64_t period; /* of its event, as recorded */
	uint64_t total;
	struct op_tally
		counts; /* by offset; empty if offsets were not loaded */
	struct op_dense pending; /* for @counts, while a loader is at work */
	uint64_t scaled; /* how many of its stacks' samples have been */
};

/** All zero is the empty profile. */
struct pp_profile {
	struct pp_sessions sessions; /* what its records point into, if any */
	const struct odb_interval
		*machine; /* the latest recording's, or NULL */
	OP_VEC(struct pp_image *) images;
	/* Once finished, in the order that reports show them. */
	OP_VEC(struct pp_column *) columns;
	/* Once finished, by application, image and column. */
	OP_VEC(struct pp_slice *) slices;
	struct pp_arcs arcs; /* empty if they were not loaded */
	struct pp_stacks stacks; /* likewise */
	struct op_map group_map; /* the records of groups.h, by name */
	struct pp_waits waits;
	bool in_time; /* once finished, every count is a microsecond */
	struct op_map image_map, column_map,
		slice_map; /* these own the items */
};

/*
 * Each of these returns the profile's one item that is like its argument, which
 * is new if there was none; NULL without memory. Records and @store must
 * outlive the profile.
 */

/** Images of one kind, path and identity are one. */
struct pp_image *pp_profile_image(struct pp_profile *profile,
				  const struct odb_image *record,
				  const char *store);
/** Events of one name and count are one. */
struct pp_column *pp_profile_column(struct pp_profile *profile,
				    const struct pp_column *like);
struct pp_slice *pp_profile_slice(struct pp_profile *profile,
				  const struct pp_slice *like);

/**
 * Put columns and slices in order, and total them. Where a column was sampled
 * at several rates, its counts are scaled to the highest, with a warning;
 * or if the profile is to be in time, to microseconds.
 */
void pp_profile_finish(struct pp_profile *profile,
		       const struct op_warnings *warnings);

/** Name the offsets of every slice, arc and frame, and any that images want. */
OP_MUST_CHECK struct op_error *
pp_profile_name(struct pp_profile *profile, const struct pp_search *search,
		const struct op_warnings *warnings);

void pp_profile_release(struct pp_profile *profile);
OP_DEFINE_AUTO_VALUE(struct pp_profile, pp_profile_release)

#endif
