/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stored arc does not say which of its ends are return addresses, so that is
 * worked out from the rest of the session. A callee is one if it is another
 * arc's caller, and was never sampled. A caller is one, unless it is where the
 * kernel was entered, or is the sampled address, which 0.9.x pairs with itself.
 */
#include "pp/model/load_arcs.h"

#include "libop/settings.h"
#include "pp/model/load.h"

enum role {
	RETURNED_TO = 1,
	SAMPLED = 2,
};

struct loader {
	const struct pp_query *query;
	const struct pp_session *session;
	struct pp_profile *profile;
	struct op_map roles; /* of each caller, by image and offset */
	bool has_arcs;
	unsigned int separate; /* the kinds of image seen in an application */
};

static struct pp_subject callee_of(struct odb_group group)
{
	group.image = group.callee;
	return pp_subject_of(&group);
}

bool pp_arcs_selected(const struct pp_query *query,
		      const struct odb_group *group)
{
	struct pp_subject caller = pp_subject_of(group);
	struct pp_subject callee = callee_of(*group);
	int ends = pp_query_matches(query, &caller) +
		   pp_query_matches(query, &callee);

	return ends > query->exclude_dependent;
}

bool pp_group_selected(const struct pp_query *query,
		       const struct odb_group *group)
{
	struct pp_subject subject = pp_subject_of(group);

	return group->kind == ODB_ARCS ? pp_arcs_selected(query, group) :
					 pp_query_matches(query, &subject);
}

static bool enters_kernel(const struct odb_group *group)
{
	return odb_image_is_kernel(group->callee) &&
	       !odb_image_is_kernel(group->image);
}

static unsigned int separation_of(const struct odb_image *image)
{
	return odb_image_is_kernel(image) ? OP_SEPARATE_KERNEL :
					    OP_SEPARATE_LIB;
}

static void note_separation(struct loader *loader,
			    const struct odb_group *group)
{
	if (group->image->kind != ODB_IMAGE_ANONYMOUS &&
	    pp_subject_of(group).application != group->image)
		loader->separate |= separation_of(group->image);
}

/*
 * An arc has only its caller's application. Where the session was recorded
 * without separation, the callee's samples are under its own image.
 */
static struct pp_subject true_callee_of(const struct loader *loader,
					struct odb_group group)
{
	if (!(loader->separate & separation_of(group.callee)))
		group.separate = 0;
	return callee_of(group);
}

static unsigned int *roles_of(const struct loader *loader,
			      const struct odb_image *image, uint64_t offset)
{
	const uint64_t key[] = { image->id, offset };

	return op_map_get(&loader->roles, key, sizeof(key));
}

static struct op_error *note_callers(void *context, struct odb_group *group)
{
	struct loader *loader = context;

	loader->has_arcs = true;
	note_separation(loader, group);
	for (struct op_count arc;
	     !enters_kernel(group) && odb_group_next(group, &arc);) {
		const uint64_t key[] = { group->image->id, arc.key >> 32 };
		unsigned int *roles = op_map_ensure(
			&loader->roles, key, sizeof(key), sizeof(*roles));

		if (!roles)
			return op_error_nomem();
		*roles = RETURNED_TO;
	}
	return NULL;
}

static struct op_error *note_samples(void *loader, struct odb_group *group)
{
	note_separation(loader, group);
	for (struct op_count sample; odb_group_next(group, &sample);) {
		unsigned int *roles =
			roles_of(loader, group->image, sample.key);

		if (roles)
			*roles |= SAMPLED;
	}
	return NULL;
}

static void place_ends(const struct loader *loader,
		       const struct odb_group *group, uint64_t key,
		       struct pp_arc *arc)
{
	struct pp_site *caller = &arc->caller, *callee = &arc->callee;

	caller->offset = key >> 32;
	callee->offset = (uint32_t)key;

	const unsigned int *roles =
		roles_of(loader, group->callee, callee->offset);
	callee->after_call = callee->offset && roles && *roles == RETURNED_TO;
	if (caller->image == callee->image && caller->offset == callee->offset)
		caller->after_call = callee->after_call;
	else
		caller->after_call = caller->offset && !enters_kernel(group);
}

/* False without memory. */
static bool own_site(const struct loader *loader, struct pp_subject subject,
		     struct pp_site *site)
{
	const struct pp_session *session = loader->session;
	const struct odb_image *application =
		loader->query->merge & PP_MERGE_LIB ? subject.image :
						      subject.application;

	site->selected = pp_query_matches(loader->query, &subject);
	site->image = pp_profile_image(loader->profile, subject.image,
				       session->store);
	site->application =
		pp_profile_image(loader->profile, application, session->store);
	return site->image && site->application;
}

static struct op_error *add_arcs(void *context, struct odb_group *group)
{
	const struct loader *loader = context;
	if (!pp_arcs_selected(loader->query, group))
		return NULL;

	struct pp_column column = pp_column_of(group, loader->query->merge);
	struct pp_arc arc = { .column = pp_profile_column(loader->profile,
							  &column) };
	if (!arc.column ||
	    !own_site(loader, pp_subject_of(group), &arc.caller) ||
	    !own_site(loader, true_callee_of(loader, *group), &arc.callee))
		return op_error_nomem();

	for (struct op_count count; odb_group_next(group, &count);) {
		place_ends(loader, group, count.key, &arc);
		arc.count = count.count;
		if (arc.count && !op_vec_push(&loader->profile->arcs, arc))
			return op_error_nomem();
	}
	return NULL;
}

static struct op_error *load(struct loader *loader)
{
	const struct odb_scan passes[] = {
		{ .kinds = 1 << ODB_ARCS, .visit = note_callers },
		{ .kinds = 1 << ODB_SAMPLES, .visit = note_samples },
		{ .kinds = 1 << ODB_ARCS, .visit = add_arcs },
	};

	for (size_t i = 0; i < OP_COUNT(passes); i++) {
		struct odb_scan scan = passes[i];

		scan.context = loader;
		if (i == 0 || loader->has_arcs)
			OP_TRY(odb_session_scan(loader->session->db, &scan));
	}
	return NULL;
}

struct op_error *pp_arcs_load(const struct pp_query *query,
			      const struct pp_session *session,
			      struct pp_profile *profile)
{
	struct loader loader = { .query = query,
				 .session = session,
				 .profile = profile };
	struct op_error *err = load(&loader);

	op_map_release(&loader.roles, free);
	return err;
}
