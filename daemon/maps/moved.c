/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/moved.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

static bool is_file(const struct opd_region *region)
{
	return region->readable && !opd_region_is_anonymous(region);
}

/*
 * As the module does: the next mapping of a file, unless a file begins there;
 * else the one just below, unless that is the data with which a file ends.
 */
static bool choose(struct opd_surroundings *around,
		   const struct opd_region *below,
		   const struct opd_region *above)
{
	if (is_file(above) && above->offset) {
		around->file = *above;
		around->neighbour = (struct opd_neighbour){ above->start,
							    above->offset,
							    above->executable };
		return true;
	}

	uint64_t last = below->end - getpagesize();
	around->file = *below;
	around->neighbour = (struct opd_neighbour){
		last, below->offset + (last - below->start), below->executable
	};
	return is_file(below) && !below->writable;
}

bool opd_surroundings_read(struct opd_opener *opener, uint32_t pid,
			   uint64_t address, struct opd_surroundings *ret)
{
	struct opd_region below = { 0 }, own = { 0 }, above = { 0 };
	char *at = opd_proc_read_maps(opener, pid);

	*ret = (struct opd_surroundings){ .pid = pid, .text = at };
	while (opd_proc_next_mapping(&at, &own) && own.end <= address)
		if (is_file(&own))
			below = own;
	if (address < own.start || address >= own.end || !own.executable ||
	    !opd_region_is_anonymous(&own))
		return false;
	while (opd_proc_next_mapping(&at, &above) && !is_file(&above))
		;
	return choose(ret, &below, &above);
}

static int open_file(struct opd_opener *opener,
		     const struct opd_surroundings *around)
{
	const struct opd_mapped_file file = { .start = around->file.start,
					      .end = around->file.end,
					      .device = around->file.device,
					      .inode = around->file.inode,
					      .pid = around->pid };

	return opd_open_mapped(opener, &file, around->file.path);
}

static bool has_gone(struct opd_opener *opener, uint32_t pid, uint64_t address)
{
	OP_AUTO(opd_surroundings_release) struct opd_surroundings now = { 0 };

	return !opd_surroundings_read(opener, pid, address, &now);
}

bool opd_moved_text_differs(struct opd_opener *opener,
			    const struct opd_surroundings *around,
			    const struct opd_segment *text, uint64_t address)
{
	uint8_t bytes[OPD_COMPARED_BYTES] = { 0 };
	uint64_t start = address - address % sizeof(bytes);
	OP_AUTO(close) int fd = open_file(opener, around);
	if (fd < 0 || pread(fd, bytes, sizeof(bytes),
			    (off_t)(start - text->address + text->offset)) <= 0)
		return has_gone(opener, around->pid, address);

	int result = opd_compare_page(opener, around->pid, start,
				      XXH3_64bits(bytes, sizeof(bytes)));
	if (result != -EILSEQ)
		return result && has_gone(opener, around->pid, address);

	/* Some copy the segment alone, not the rest of its pages. */
	uint64_t end = text->address + text->size - start;
	if (start < text->address)
		memset(bytes, 0, text->address - start);
	if (end < sizeof(bytes))
		memset(bytes + end, 0, sizeof(bytes) - end);
	return opd_compare_page(opener, around->pid, start,
				XXH3_64bits(bytes, sizeof(bytes))) != 0;
}
