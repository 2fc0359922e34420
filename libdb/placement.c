/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/placement.h"

#include "libdb/fields.h"
#include "libdb/segments.h"

struct place {
	uint64_t role, image, tid;
};

static struct place place_of(const struct odb_file *file)
{
	return (struct place){ file->role, file->image, file->tid };
}

static struct odb_output *find(const struct odb_placement *placement,
			       struct place place)
{
	return op_map_get(&placement->outputs, &place, sizeof(place));
}

static struct odb_output *adopt(struct odb_placement *placement,
				struct odb_file *file)
{
	struct place place = place_of(file);

	if (file->image && !op_map_put(&placement->directories, &file->image,
				       sizeof(file->image), placement))
		return NULL;

	struct odb_output *output = op_map_ensure(
		&placement->outputs, &place, sizeof(place), sizeof(*output));
	if (!output)
		return NULL;
	placement->thread_files += file->tid && !output->file;
	output->file = file;
	output->fd = -1;
	return output;
}

bool odb_placement_load(struct odb_placement *placement)
{
	op_vec_for_each(file, &placement->commit->files)
		if (!(*file)->sealed &&
		    odb_file_is_live(placement->commit, *file) &&
		    !adopt(placement, *file))
			return false;
	return true;
}

static struct place within_limits(const struct odb_placement *placement,
				  struct place place)
{
	if (placement->directories.count >= ODB_IMAGE_DIRECTORIES_MAX &&
	    !op_map_get(&placement->directories, &place.image,
			sizeof(place.image)))
		place.image = 0;
	if (!place.image || (placement->thread_files >= ODB_THREAD_FILES_MAX &&
			     !find(placement, place)))
		place.tid = 0;
	return place;
}

static struct odb_output *add_file(struct odb_placement *placement,
				   struct place place,
				   const struct odb_image *image)
{
	struct odb_commit *commit = placement->commit;
	struct odb_file fresh = { .role = place.role,
				  .image = place.image,
				  .tid = place.tid };
	OP_AUTO(free)
	char *name = odb_name_make(&fresh, place.image ? image : NULL,
				   commit->state.next_serial++);
	if (!name || !op_vec_reserve(&commit->files, commit->files.count + 1))
		return NULL;
	fresh.name = name;

	OP_AUTO(free)
	struct odb_file *file = odb_record_copy(ODB_KIND_FILES, &fresh);
	struct odb_output *output = file ? adopt(placement, file) : NULL;
	if (!output)
		return NULL;
	commit->files.at[commit->files.count++] = OP_MOVE(file);
	odb_header_add(&output->waiting, place.role);
	return output;
}

struct odb_output *odb_place(struct odb_placement *placement,
			     enum odb_role role, const struct odb_image *image,
			     uint64_t tid)
{
	struct place place = within_limits(
		placement, (struct place){ role, image ? image->id : 0, tid });
	struct odb_output *output = find(placement, place);

	if (output && output->turn)
		return output;
	if (!op_vec_reserve(&placement->touched, placement->touched.count + 1))
		return NULL;
	if (!output)
		output = add_file(placement, place, image);
	if (!output)
		return NULL;
	placement->touched.at[placement->touched.count++] = output;
	output->turn = placement->touched.count;
	output->committed = *output->file;
	return output;
}

static void free_output(void *value)
{
	struct odb_output *output = value;

	odb_bytes_release(&output->waiting);
	op_map_release(&output->repeated, free);
	free(output);
}

/* What would have gone to @output gets a new file. */
static void retire(struct odb_placement *placement, struct odb_output *output)
{
	struct place place = place_of(output->file);

	placement->thread_files -= place.tid != 0;
	free_output(op_map_remove(&placement->outputs, &place, sizeof(place)));
}

static void undo(struct odb_placement *placement, struct odb_output *output)
{
	*output->file = output->committed;
	op_map_release(&output->repeated, free);
	if (!output->file->length || output->file->sealed)
		retire(placement, output);
}

void odb_placement_settle(struct odb_placement *placement, bool committed)
{
	struct odb_commit *commit = placement->commit;

	op_vec_for_each(touched, &placement->touched) {
		struct odb_output *output = *touched;

		odb_bytes_release(&output->waiting);
		op_close(&output->fd);
		output->turn = 0;
		output->changed = false;
		if (!committed)
			undo(placement, output);
	}
	placement->touched.count = 0;

	/* The files that were never made are the last of the list. */
	while (commit->files.count &&
	       !commit->files.at[commit->files.count - 1]->length &&
	       !commit->files.at[commit->files.count - 1]->sealed)
		free(commit->files.at[--commit->files.count]);
}

void odb_placement_release(struct odb_placement *placement)
{
	op_map_release(&placement->outputs, free_output);
	op_map_release(&placement->directories, NULL);
	op_vec_release(&placement->touched);
	placement->thread_files = 0;
}
