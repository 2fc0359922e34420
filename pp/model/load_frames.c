/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/load_frames.h"

#include "pp/symbols/generated.h"

/*
 * Generated code is named for its time, so a stored node at or below such a
 * frame holds for one span only.
 */
struct loaded {
	uint32_t node; /* 0 until it is needed */
	uint32_t span; /* 0 if it holds for all */
};

struct tree {
	struct loaded *at;
	size_t count, room;
};

/* What a sample in an image would be to the query. */
struct role {
	bool known, selected;
	bool dependent; /* it would count for the application */
};

struct pp_owner_key pp_owner_key_of(const struct odb_group *group,
				    uint64_t image)
{
	return (struct pp_owner_key){
		.image = image,
		.application = group->application->id,
		.event = group->event->id,
		.thread = group->thread ? group->thread->id : 0,
		.cpu = group->cpu,
		.separate = group->separate & ~ODB_STACKED,
	};
}

/* NULL without memory. */
static const struct role *role_of(struct pp_frame_loader *loader,
				  const struct odb_group *group, uint64_t image)
{
	struct pp_owner_key key = pp_owner_key_of(group, image);
	struct role *role =
		op_map_ensure(&loader->roles, &key, sizeof(key), sizeof(*role));
	if (!role || role->known)
		return role;

	struct odb_group there = *group;
	there.image = odb_session_image(loader->session->db, image);

	struct pp_subject subject = pp_subject_of(&there);
	role->known = true;
	role->selected = pp_query_matches(loader->query, &subject);
	role->dependent = subject.application != subject.image &&
			  !(loader->query->merge & PP_MERGE_LIB);
	return role;
}

struct op_error *pp_frames_passage(struct pp_frame_loader *loader,
				   const struct odb_group *group, uint32_t node,
				   bool *ret)
{
	const struct odb_frame *inner = NULL;

	*ret = false;
	while (node && group->frames[node - 1].kind != ODB_FRAME_CUT) {
		const struct odb_frame *frame = &group->frames[node - 1];

		if (!inner || inner->image != frame->image) {
			const struct role *role =
				role_of(loader, group, frame->image);

			if (!role)
				return op_error_nomem();
			if (role->selected) {
				*ret = inner;
				break;
			}
		}
		inner = frame;
		node = frame->parent;
	}
	return NULL;
}

static uint32_t append(struct pp_frame_loader *loader, struct pp_frame frame)
{
	struct pp_stacks *stacks = &loader->profile->stacks;

	if (frame.parent)
		frame.cut = stacks->frames.at[frame.parent - 1].cut;
	return stacks->frames.count < UINT32_MAX &&
			       op_vec_push(&stacks->frames, frame) ?
		       stacks->frames.count :
		       0;
}

static uint32_t share(struct pp_frame_loader *loader, struct pp_frame frame)
{
	const uint64_t key[] = { (uint64_t)frame.parent << 1 | frame.after_call,
				 (uintptr_t)frame.image, frame.offset,
				 (uintptr_t)frame.application };
	uint32_t *node =
		op_map_ensure(&loader->shared, key, sizeof(key), sizeof(*node));

	if (node && !*node)
		*node = append(loader, frame);
	return node ? *node : 0;
}

static uint32_t cut_root(struct pp_frame_loader *loader, enum pp_cut cut)
{
	return share(loader, (struct pp_frame){ .cut = cut, .offset = cut });
}

static struct pp_image *image_of(struct pp_frame_loader *loader, uint64_t id)
{
	uint64_t known = op_tally_get(&loader->images, id);
	if (known)
		return loader->profile->images.at[known - 1];

	struct pp_image *image = pp_profile_image(
		loader->profile, odb_session_image(loader->session->db, id),
		loader->session->store);
	return image && op_tally_add(&loader->images, id, image->index + 1) ?
		       image :
		       NULL;
}

/* False without memory. */
static bool date_frame(const struct odb_group *when, struct pp_frame *frame)
{
	if (!pp_is_generated(frame->image->record))
		return true;

	uint64_t key = frame->offset - frame->after_call;
	if (!pp_generated_key(frame->image, when, &key))
		return false;
	frame->offset = key + frame->after_call;
	return true;
}

/* False without memory. */
static bool make_site(struct pp_frame_loader *loader,
		      const struct odb_group *group, uint64_t image,
		      struct pp_frame *frame)
{
	const struct role *role = role_of(loader, group, image);
	if (!role)
		return false;

	frame->selected = role->selected;
	frame->application = role->dependent ?
				     image_of(loader, group->application->id) :
				     frame->image;
	return frame->application;
}

static struct loaded load_one(struct pp_frame_loader *loader,
			      const struct odb_group *group,
			      const struct odb_frame *stored,
			      struct loaded parent)
{
	if (stored->kind == ODB_FRAME_CUT) {
		bool known = stored->offset && stored->offset < PP_CUT_OTHER;

		return (struct loaded){ .node = cut_root(
						loader, known ? stored->offset :
								PP_CUT_OTHER) };
	}

	struct pp_frame frame = {
		.parent = parent.node,
		.after_call = stored->kind == ODB_FRAME_RETURN &&
			      stored->offset,
		.image = image_of(loader, stored->image),
		.offset = stored->offset,
	};
	if (!frame.image || !date_frame(group, &frame) ||
	    (loader->query && !make_site(loader, group, stored->image, &frame)))
		return (struct loaded){ 0 };
	if (parent.span || pp_is_generated(frame.image->record))
		return (struct loaded){ share(loader, frame), loader->span };
	return (struct loaded){ .node = append(loader, frame) };
}

static struct tree *tree_of(struct pp_frame_loader *loader,
			    const struct odb_group *group)
{
	struct tree *tree = op_map_ensure(&loader->trees, &group->tree,
					  sizeof(group->tree), sizeof(*tree));

	if (!tree || !op_vec_reserve(tree, group->frame_count + 1))
		return NULL;
	while (tree->count <= group->frame_count)
		tree->at[tree->count++] = (struct loaded){ 0 };
	return tree;
}

static void note_span(struct pp_frame_loader *loader,
		      const struct odb_group *group)
{
	if (!loader->span || loader->start_ms != group->start_ms ||
	    loader->end_ms != group->end_ms)
		loader->span++;
	loader->start_ms = group->start_ms;
	loader->end_ms = group->end_ms;
}

static bool holds(const struct pp_frame_loader *loader, struct loaded loaded)
{
	return loaded.node && (!loaded.span || loaded.span == loader->span);
}

uint32_t pp_frames_load(struct pp_frame_loader *loader,
			const struct odb_group *group, uint32_t node)
{
	struct tree *tree = tree_of(loader, group);
	if (!tree)
		return 0;

	note_span(loader, group);
	for (uint32_t at = node; at && !holds(loader, tree->at[at]);
	     at = group->frames[at - 1].parent)
		if (!op_vec_push(&loader->pending, at))
			return 0;
	while (loader->pending.count) {
		uint32_t at = loader->pending.at[--loader->pending.count];
		const struct odb_frame *stored = &group->frames[at - 1];

		tree->at[at] = load_one(loader, group, stored,
					tree->at[stored->parent]);
		if (!tree->at[at].node)
			return 0;
	}
	return tree->at[node].node;
}

uint32_t pp_frames_lone(struct pp_frame_loader *loader,
			const struct odb_group *when, struct pp_frame frame)
{
	frame.parent = frame.cut ? cut_root(loader, frame.cut) : 0;
	if ((frame.cut && !frame.parent) || !date_frame(when, &frame))
		return 0;
	return share(loader, frame);
}

uint32_t pp_frames_preempted(struct pp_frame_loader *loader, uint32_t node)
{
	struct pp_frame frame = {
		.parent = node, .image = pp_preempted_image(loader->profile)
	};

	return node && frame.image ? share(loader, frame) : 0;
}

static void free_tree(void *tree)
{
	op_vec_release((struct tree *)tree);
	free(tree);
}

void pp_frame_loader_release(struct pp_frame_loader *loader)
{
	op_tally_release(&loader->images);
	op_map_release(&loader->trees, free_tree);
	op_map_release(&loader->shared, free);
	op_map_release(&loader->roles, free);
	op_vec_release(&loader->pending);
}
