/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/load_stacks.h"

#include "libop/settings.h"
#include "pp/model/load.h"
#include "pp/model/wait_sites.h"

/* The samples of one image, application, event, thread and CPU. */
struct owner {
	struct pp_stack like;
	struct pp_cuts *cuts; /* of its kind of event */
	bool preempted; /* its stacks are to end in a frame that says so */
	struct op_tally expected, found; /* of those with stacks, by offset */
	uint64_t start_ms, end_ms; /* around all that are expected */
	/* Of the stacks in the last time span that it was asked for. */
	uint32_t class;
};

/* Make @owner stand for its stacks at @when. False without memory. */
static bool classify(struct pp_stack_loader *loader, struct owner *owner,
		     const struct odb_group *when)
{
	struct pp_stack *like = &owner->like;

	if (loader->needs & PP_NEED_TIMES &&
	    (like->start_ms != when->start_ms ||
	     like->end_ms != when->end_ms)) {
		like->start_ms = when->start_ms;
		like->end_ms = when->end_ms;
	} else if (owner->class) {
		return true;
	}

	const uint64_t key[] = { (uintptr_t)like->slice,
				 (uintptr_t)like->application,
				 (uintptr_t)like->thread,
				 like->start_ms,
				 like->end_ms,
				 like->separate };
	uint32_t *class = op_map_ensure(&loader->classes, key, sizeof(key),
					sizeof(*class));
	if (class && !*class)
		*class = loader->classes.count;
	owner->class = class ? *class : 0;
	return class;
}

/* One owner may have samples with stacks, and others without. */
static void set_stacked(struct owner *owner, bool stacked)
{
	if (stacked == !(owner->like.separate & ODB_STACKED)) {
		owner->like.separate ^= ODB_STACKED;
		owner->class = 0;
	}
}

/* False without memory, as when there is no @node. */
static bool add_stack(struct pp_stack_loader *loader, struct owner *owner,
		      const struct odb_group *when, uint32_t node,
		      uint32_t site, uint64_t count)
{
	if (owner->preempted)
		node = pp_frames_preempted(&loader->frames, node);
	if (!node || !site || !classify(loader, owner, when))
		return false;

	struct pp_stacks *stacks = &loader->frames.profile->stacks;
	uint64_t key = (uint64_t)owner->class << 32 | node;
	uint64_t number = op_tally_get(&loader->stacks, key);
	if (!number) {
		number = stacks->counts.count + 1;
		if (!op_vec_push(&stacks->counts, owner->like) ||
		    !op_tally_add(&loader->stacks, key, number))
			return false;
	}

	struct pp_stack *stack = &stacks->counts.at[number - 1];
	stack->node = node;
	stack->site = site;
	stack->count = op_add_saturating(stack->count, count);
	return true;
}

static bool add_lone(struct pp_stack_loader *loader, struct owner *owner,
		     const struct odb_group *when, struct op_count count,
		     enum pp_cut cut)
{
	struct pp_frame frame = { .image = owner->like.slice->image,
				  .application = owner->like.slice->application,
				  .selected = true,
				  .offset = count.key,
				  .cut = cut };

	if (!count.count)
		return true;

	uint32_t node = pp_frames_lone(&loader->frames, when, frame);
	return add_stack(loader, owner, when, node, node, count.count);
}

static struct pp_cuts *cuts_of(struct pp_stacks *stacks,
			       const struct odb_group *group)
{
	return odb_event_is_wait(group->event) ? &stacks->waits :
						 &stacks->samples;
}

static struct owner *make_owner(struct pp_stack_loader *loader,
				const struct odb_group *group,
				struct pp_slice *slice)
{
	struct pp_owner_key key = pp_owner_key_of(group, group->image->id);
	struct owner *owner = op_map_ensure(&loader->owners, &key, sizeof(key),
					    sizeof(*owner));
	if (!owner || owner->like.slice)
		return owner;

	owner->like = (struct pp_stack){
		.slice = slice,
		.column = slice->column,
		.application =
			slice->application->record->kind == PP_IMAGE_GROUP ?
				slice->application :
				pp_profile_image(loader->frames.profile,
						 group->application,
						 loader->frames.session->store),
		.thread = loader->needs & PP_NEED_THREADS ? group->thread :
							    NULL,
		.separate = group->separate,
	};
	owner->cuts = cuts_of(&loader->frames.profile->stacks, group);
	owner->preempted = loader->needs & PP_NEED_STACKS &&
			   odb_event_is_wait(group->event) &&
			   group->event->unit_mask == ODB_WAIT_PREEMPTED;
	owner->start_ms = UINT64_MAX;
	return owner->like.application ? owner : NULL;
}

static struct op_error *add_unrecorded(struct pp_stack_loader *loader,
				       struct odb_group *group,
				       struct pp_slice *slice)
{
	struct pp_cuts *cuts = cuts_of(&loader->frames.profile->stacks, group);
	bool wanted = loader->needs & PP_NEED_STACKS;
	struct owner *owner = wanted ? make_owner(loader, group, slice) : NULL;

	if (wanted && !owner)
		return op_error_nomem();
	if (owner)
		set_stacked(owner, false);
	for (struct op_count count; odb_group_next(group, &count);) {
		cuts->unrecorded =
			op_add_saturating(cuts->unrecorded, count.count);
		if (owner && !add_lone(loader, owner, group, count, PP_WHOLE))
			return op_error_nomem();
	}
	return NULL;
}

struct op_error *pp_stacks_expect(struct pp_stack_loader *loader,
				  struct odb_group group,
				  struct pp_slice *slice)
{
	struct pp_stacks *stacks = &loader->frames.profile->stacks;
	/* A group that is one symbol has no callers. */
	if (!(group.separate & ODB_STACKED) ||
	    slice->image->record->kind == PP_IMAGE_GROUP)
		return add_unrecorded(loader, &group, slice);

	struct owner *owner = make_owner(loader, &group, slice);
	struct op_count count;
	if (!owner)
		return op_error_nomem();
	owner->start_ms = OP_MIN(owner->start_ms, group.start_ms);
	owner->end_ms = OP_MAX(owner->end_ms, group.end_ms);
	while (odb_group_next(&group, &count)) {
		stacks->recorded = true;
		owner->cuts->recorded =
			op_add_saturating(owner->cuts->recorded, count.count);
		if (!op_tally_add(&owner->expected, count.key, count.count))
			return op_error_nomem();
	}
	return NULL;
}

static uint64_t missing(const struct owner *owner, uint64_t offset)
{
	return op_tally_get(&owner->expected, offset) -
	       op_tally_get(&owner->found, offset);
}

static void note_cut(struct pp_stacks *stacks, struct pp_cuts *cuts,
		     enum pp_cut cut, uint64_t count)
{
	if (cut == PP_WHOLE || !count)
		return;
	stacks->cut = true;
	cuts->cut = op_add_saturating(cuts->cut, count);
	cuts->cut_by[cut] = op_add_saturating(cuts->cut_by[cut], count);
}

static size_t depth_of(const struct odb_group *group, uint32_t node)
{
	size_t depth = 0;

	for (; node; node = group->frames[node - 1].parent)
		depth += group->frames[node - 1].kind != ODB_FRAME_CUT;
	return depth;
}

/* A selected function keeps its callees in code that is not selected. */
static struct op_error *add_passage(struct pp_stack_loader *loader,
				    const struct odb_group *group,
				    struct op_count count)
{
	struct pp_profile *profile = loader->frames.profile;
	bool passes = false;

	OP_TRY(pp_frames_passage(&loader->frames, group, count.key, &passes));
	if (!passes)
		return NULL;

	struct pp_column column =
		pp_column_of(group, loader->frames.query->merge);
	struct pp_passage like = {
		.node = pp_frames_load(&loader->frames, group, count.key),
		.column = pp_profile_column(profile, &column),
		.period = group->event->period,
	};
	const uint64_t key[] = { like.node, (uintptr_t)like.column,
				 like.period };
	size_t *number = op_map_ensure(&loader->passages, key, sizeof(key),
				       sizeof(*number));
	if (!like.node || !like.column || !number ||
	    (!*number && !op_vec_push(&profile->stacks.passages, like)))
		return op_error_nomem();
	*number = *number ?: profile->stacks.passages.count;

	uint64_t *sum = &profile->stacks.passages.at[*number - 1].count;
	*sum = op_add_saturating(*sum, count.count);
	return NULL;
}

static bool moves_to_site(const struct pp_stack_loader *loader,
			  const struct odb_group *group)
{
	return !(loader->needs & PP_NEED_AS_STORED) &&
	       odb_event_is_wait(group->event);
}

/* @site is the node of @group that the flat samples have. */
static struct op_error *load_stack(struct pp_stack_loader *loader,
				   const struct odb_group *group,
				   struct op_count count, uint32_t site)
{
	struct pp_stacks *stacks = &loader->frames.profile->stacks;
	const struct odb_frame *inner = &group->frames[site - 1];
	struct pp_owner_key key = pp_owner_key_of(group, inner->image);
	struct owner *owner = op_map_get(&loader->owners, &key, sizeof(key));
	if (!owner && loader->frames.query)
		return add_passage(loader, group,
				   (struct op_count){ site, count.count });
	if (!owner || inner->kind == ODB_FRAME_CUT)
		return NULL;

	uint64_t offset = moves_to_site(loader, group) ?
				  pp_stored_offset(inner) :
				  inner->offset;
	uint64_t wanted = missing(owner, offset);
	uint64_t taken = OP_MIN(count.count, wanted);
	if (!taken)
		return NULL;

	set_stacked(owner, true);

	/* A call graph ends at the site, whose own time the wait is. */
	uint32_t node = pp_frames_load(
		&loader->frames, group,
		loader->needs & PP_NEED_STACKS ? count.key : site);
	if (!add_stack(loader, owner, group, node,
		       site == count.key ?
			       node :
			       pp_frames_load(&loader->frames, group, site),
		       taken) ||
	    !op_tally_add(&owner->found, offset, taken))
		return op_error_nomem();

	enum pp_cut cut = stacks->frames.at[node - 1].cut;
	note_cut(stacks, owner->cuts, cut, taken);
	if (cut == PP_CUT_DEPTH && !stacks->could_be_deeper)
		stacks->could_be_deeper = depth_of(group, count.key) <
					  OP_MAX_STACK_DEPTH;
	return NULL;
}

static struct op_error *load_group(void *context, struct odb_group *group)
{
	struct pp_stack_loader *loader = context;
	const struct odb_session *db = loader->frames.session->db;
	bool moves = moves_to_site(loader, group);

	if (pp_waits_hide(&loader->frames.profile->waits, group))
		return NULL;
	for (struct op_count count; odb_group_next(group, &count);)
		OP_TRY(load_stack(
			loader, group, count,
			moves ? pp_wait_site_of(db, group, count.key).node :
				count.key));
	return NULL;
}

/* The samples whose stacks were not found stop short at once. */
static bool add_missing(struct pp_stack_loader *loader, struct owner *owner)
{
	const struct odb_group when = { .start_ms = owner->start_ms,
					.end_ms = owner->end_ms };

	set_stacked(owner, true);
	op_tally_for_each(slot, &owner->expected) {
		struct op_count lost = { slot->key, missing(owner, slot->key) };

		if (!add_lone(loader, owner, &when, lost, PP_CUT_LOST))
			return false;
		note_cut(&loader->frames.profile->stacks, owner->cuts,
			 PP_CUT_LOST, lost.count);
	}
	return true;
}

struct op_error *pp_stacks_load(struct pp_stack_loader *loader)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_STACKS,
				       .visit = load_group,
				       .context = loader };

	loader->frames.profile->stacks.by_module |=
		pp_session_is_by_module(loader->frames.session);
	if (loader->frames.profile->stacks.recorded)
		OP_TRY(odb_session_scan(loader->frames.session->db, &scan));
	op_map_for_each(entry, &loader->owners)
		if (!add_missing(loader, entry->value))
			return op_error_nomem();
	return NULL;
}

static void free_owner(void *value)
{
	struct owner *owner = value;

	op_tally_release(&owner->expected);
	op_tally_release(&owner->found);
	free(owner);
}

void pp_stack_loader_release(struct pp_stack_loader *loader)
{
	pp_frame_loader_release(&loader->frames);
	op_map_release(&loader->owners, free_owner);
	op_map_release(&loader->classes, free);
	op_map_release(&loader->passages, free);
	op_tally_release(&loader->stacks);
}
