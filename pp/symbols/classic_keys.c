/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/classic_keys.h"

#include "pp/symbols/symtab.h"

#define PAGE_SIZE_MIN 4096ULL

/* False unless the file has exactly one executable segment. */
static bool find_code_segment(int fd, GElf_Phdr *ret)
{
	elf_version(EV_CURRENT);

	OP_AUTO(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Phdr segment;
	int found = 0;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
			*ret = segment;
			found++;
		}
	}
	return found == 1;
}

static bool all_within(const struct pp_image *image, uint64_t shift,
		       const GElf_Phdr *segment)
{
	op_vec_for_each(place, &image->places)
		if (place->offset + shift - segment->p_offset >
		    segment->p_filesz)
			return false;
	return true;
}

/*
 * Until 1.4, operf counted from the start of the mapping, and no header says
 * so. Keys are file offsets unless they cannot be, and fit the mapping instead.
 */
static uint64_t mapping_shift(int fd, const struct pp_image *image)
{
	GElf_Phdr segment = { 0 };
	if (!find_code_segment(fd, &segment))
		return 0;

	uint64_t shift = segment.p_offset & ~(PAGE_SIZE_MIN - 1);
	if (image->record->classic == ODB_CLASSIC_MAPPED)
		return shift;
	return !all_within(image, 0, &segment) &&
			       all_within(image, shift, &segment) ?
		       shift :
		       0;
}

struct op_error *pp_classic_place(bfd *object, int fd, struct pp_cover *cover)
{
	const struct odb_image *record = cover->image->record;

	if (record->kind == ODB_IMAGE_FILE)
		return pp_object_place_shifted(
			object, mapping_shift(fd, cover->image), cover);
	if (record->kind == ODB_IMAGE_ANONYMOUS)
		return pp_cover_begin_at(cover, record->start);

	const asection *text = bfd_get_section_by_name(object, ".text");
	if (!text)
		return op_error_new(0, "check the file with readelf",
				    "%s has no .text",
				    bfd_get_filename(object));
	return pp_cover_begin_at(cover, text->vma);
}
