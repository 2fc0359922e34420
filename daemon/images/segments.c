/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/segments.h"

#include <gelf.h>

#define HEADERS_MAX 64

OP_DEFINE_AUTO(Elf, elf_end)

void opd_segments_read(opd_segments *segments, int fd)
{
	elf_version(EV_CURRENT);

	OP_AUTO(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	if (!elf || !gelf_getehdr(elf, &header) || header.e_phnum > HEADERS_MAX)
		return;

	GElf_Phdr at;
	for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &at); i++) {
		const struct opd_segment segment = { at.p_vaddr, at.p_offset,
						     at.p_filesz,
						     at.p_flags & PF_X };

		if (at.p_type == PT_LOAD && !op_vec_push(segments, segment))
			return;
	}
}

static bool may_hold(const struct opd_segment *segment,
		     const struct opd_neighbour *page)
{
	return segment->executable == page->executable &&
	       page->offset + getpagesize() > segment->offset &&
	       page->offset < segment->offset + segment->size;
}

static bool find_with_bias(const opd_segments *segments, uint64_t bias,
			   uint64_t address, struct opd_segment *ret)
{
	op_vec_for_each(text, segments) {
		if (text->executable &&
		    address - bias - text->address < text->size) {
			*ret = *text;
			ret->address += bias;
			return true;
		}
	}
	return false;
}

/*
 * Segments may share a page of the file. Then the neighbour is in the one that
 * is nearest to the text, unless that would put no text at @address.
 */
bool opd_segments_find_text(const opd_segments *segments,
			    const struct opd_neighbour *neighbour,
			    uint64_t address, struct opd_segment *ret)
{
	size_t count = segments->count;
	bool above = neighbour->address > address;

	for (size_t i = 0; i < count; i++) {
		const struct opd_segment *own =
			&segments->at[above ? i : count - 1 - i];
		uint64_t linked =
			own->address - own->offset + neighbour->offset;

		if (may_hold(own, neighbour) &&
		    find_with_bias(segments, neighbour->address - linked,
				   address, ret))
			return true;
	}
	return false;
}
