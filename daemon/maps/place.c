/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says what a mapping holds, and what is at an address. */
#include <fnmatch.h>
#include <string.h>

#include "daemon/maps/maps.h"
#include "daemon/maps/moved.h"
#include "libutil/clock.h"
#include "libutil/text.h"

#define PAGES_COMPARED 16

struct opd_mapping opd_maps_mapping(struct opd_maps *maps,
				    const struct opd_region *region)
{
	struct opd_mapping mapping = { .start = region->start,
				       .end = region->end };

	if (!region->inode && strcmp(region->path, "[vdso]") == 0) {
		mapping.image = opd_images_vdso(maps->images,
						region->start > UINT32_MAX);
	} else if (!opd_region_is_anonymous(region)) {
		mapping.offset = region->offset;
		mapping.file = opd_files_get(&maps->files, region);
		if (!mapping.file)
			mapping.image = opd_image_hold(
				opd_images_unknown(maps->images));
	}
	return mapping;
}

static struct opd_file_use use_of(const struct opd_live_process *process,
				  const struct opd_mapping *mapping,
				  uint64_t time_ns)
{
	return (struct opd_file_use){
		.start = mapping->start,
		.end = mapping->end,
		.time_ns = time_ns,
		.pid = opd_live_process_pid(process),
		.parent = process->parent,
	};
}

void opd_maps_open(struct opd_maps *maps,
		   const struct opd_live_process *process,
		   struct opd_mapping *mapping, uint64_t time_ns)
{
	if (mapping->again_ns && mapping->again_ns <= time_ns)
		opd_image_put(OP_MOVE(mapping->image));
	if (!mapping->file || mapping->image)
		return;

	const struct opd_file_use use = use_of(process, mapping, time_ns);
	mapping->image = opd_files_image(&maps->files, mapping->file, &use,
					 &mapping->again_ns);
	if (!mapping->image)
		opd_file_put(OP_MOVE(mapping->file));
}

static void keep_copy(struct opd_maps *maps,
		      const struct opd_live_process *process,
		      struct opd_mapping *mapping, uint64_t time_ns)
{
	if (!mapping->file || mapping->again_ns)
		return;

	const struct opd_file_use use = use_of(process, mapping, time_ns);
	opd_files_keep(&maps->files, mapping->file, &use, mapping->image);
	opd_file_put(OP_MOVE(mapping->file));
}

/* Compares the page at @address, and others from all over @part. */
static bool differs(struct opd_maps *maps,
		    const struct opd_surroundings *around,
		    const struct opd_segment *text,
		    const struct opd_mapping *part, uint64_t address)
{
	uint64_t step = OP_MAX((part->end - part->start) / PAGES_COMPARED,
			       OPD_COMPARED_BYTES);

	for (uint64_t at = part->start; at < part->end; at += step)
		if (opd_moved_text_differs(maps->opener, around, text, at))
			return true;
	return opd_moved_text_differs(maps->opener, around, text, address);
}

bool opd_maps_reclaim(struct opd_maps *maps, struct opd_live_process *process,
		      uint64_t start, uint64_t end, uint64_t address)
{
	OP_AUTO(opd_surroundings_release)
	struct opd_surroundings around = { 0 };
	if (!opd_surroundings_read(maps->opener, opd_live_process_pid(process),
				   address, &around))
		return false;

	OP_AUTO(opd_mapping_release)
	struct opd_mapping part = opd_maps_mapping(maps, &around.file);
	struct opd_segment text;
	opd_maps_open(maps, process, &part, op_monotonic_ns());
	if (!part.image ||
	    !opd_segments_find_text(&part.image->segments, &around.neighbour,
				    address, &text))
		return false;

	keep_copy(maps, process, &part, op_monotonic_ns());
	part.start = OP_MAX(start, text.address);
	part.end = OP_MIN(end, text.address + text.size);
	part.offset = text.offset + (part.start - text.address);
	if (differs(maps, &around, &text, &part, address))
		return false;
	opd_space_insert(&process->space, &part);
	return true;
}

void opd_maps_offer_program(struct opd_live_process *process,
			    const struct opd_mapping *mapping, const char *path)
{
	enum opd_program_state state = process->program_state;
	if (state != OPD_PROGRAM_AWAITED && state != OPD_PROGRAM_LOADER)
		return;

	const char *name = op_base_name(path);
	if (state == OPD_PROGRAM_LOADER && strstr(name, ".so"))
		return;

	bool loader = fnmatch("ld[-.]*so*", name, 0) == 0 &&
		      strstr(name, ".so");
	opd_mapping_release(&process->program);
	process->program = opd_mapping_copy(mapping);
	process->program_state = loader ? OPD_PROGRAM_LOADER :
					  OPD_PROGRAM_KNOWN;
}

struct opd_image *opd_maps_application(struct opd_maps *maps,
				       struct opd_live_process *process,
				       uint64_t time_ns)
{
	if (process->program_state == OPD_PROGRAM_KERNEL)
		return maps->kernel;
	if (!opd_maps_hold_at(maps, process, time_ns))
		return opd_images_unknown(maps->images);
	if (process->program_state == OPD_PROGRAM_AWAITED)
		return maps->kernel;

	opd_maps_open(maps, process, &process->program, time_ns);
	return process->program.image ? process->program.image :
					opd_images_unknown(maps->images);
}

struct opd_image *opd_maps_place(struct opd_maps *maps,
				 struct opd_live_process *process,
				 uint64_t time_ns, uint64_t address,
				 uint64_t *offset)
{
	struct opd_mapping *mapping =
		opd_maps_hold_at(maps, process, time_ns) ?
			opd_space_find(process->space, address) :
			NULL;

	if (mapping && mapping->may_be_text) {
		mapping->may_be_text = false;
		if (opd_maps_reclaim(maps, process, mapping->start,
				     mapping->end, address))
			mapping = opd_space_find(process->space, address);
	}
	*offset = 0;
	if (!mapping)
		return opd_images_unknown(maps->images);
	opd_maps_open(maps, process, mapping, time_ns);
	keep_copy(maps, process, mapping, time_ns);
	if (mapping->image && mapping->image->record.kind != ODB_IMAGE_UNKNOWN)
		*offset = address - mapping->start + mapping->offset;
	return mapping->image;
}
