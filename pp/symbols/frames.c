/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <endian.h>
#include <string.h>

#define FORMAT_MASK 0x07
#define BASE_MASK 0xf0

/* The one form of .eh_frame_hdr that linkers write, if they write a table. */
#define TABLE_FORM "\x01\x1b\x03\x3b"
struct table {
	char form[4];
	int32_t frames; /* from this field */
	uint32_t count;
	struct {
		int32_t start, entry; /* from the table's start */
	} rows[];
};

/* .eh_frame or .debug_frame */
struct frames {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	bool eh;
};

struct range {
	uint64_t start, size;
};

struct bytes {
	const uint8_t *at, *end;
};

/* The forms of variable length, which no compiler uses here, are refused. */
static bool take_number(const struct frames *frames, struct bytes *from,
			uint8_t encoding, uint64_t *ret)
{
	static const uint8_t sizes[FORMAT_MASK + 1] = { [DW_EH_PE_udata2] = 2,
							[DW_EH_PE_udata4] = 4,
							[DW_EH_PE_udata8] = 8 };
	size_t size = sizes[encoding & FORMAT_MASK];
	uint64_t number = 0;

	if ((encoding & FORMAT_MASK) == DW_EH_PE_absptr)
		size = frames->ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	if (!size || from->end - from->at < (ptrdiff_t)size)
		return false;
	memcpy(&number, from->at, size);
	from->at += size;

	uint64_t sign = encoding & DW_EH_PE_signed ? 1ULL << (8 * size - 1) : 0;
	*ret = (le64toh(number) ^ sign) - sign;
	return true;
}

/* How the entries of @cie write addresses; DW_EH_PE_omit if it is unclear. */
static uint8_t encoding_of(const struct frames *frames, const Dwarf_CIE *cie)
{
	if (cie->augmentation[0] != 'z')
		return DW_EH_PE_absptr;

	struct bytes data = { cie->augmentation_data,
			      cie->augmentation_data +
				      cie->augmentation_data_size };
	for (const char *at = cie->augmentation + 1; *at; at++) {
		uint64_t personality;

		if (strchr("SBG", *at))
			continue;
		if (!strchr("RLP", *at) || data.at >= data.end)
			return DW_EH_PE_omit;

		uint8_t encoding = *data.at++;
		if (*at == 'R')
			return encoding;
		if (*at == 'P' &&
		    !take_number(frames, &data, encoding, &personality))
			return DW_EH_PE_omit;
	}
	return DW_EH_PE_absptr;
}

static bool read_entry(const struct frames *frames, Dwarf_Off offset,
		       Dwarf_Off *next, Dwarf_CFI_Entry *ret)
{
	return offset < frames->data->d_size &&
	       dwarf_next_cfi(frames->ident, frames->data, frames->eh, offset,
			      next, ret) == 0;
}

/* False unless the entry at @offset describes a function. */
static bool read_range(const struct frames *frames, Dwarf_Off offset,
		       Dwarf_Off *next, struct range *ret)
{
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off unused;
	if (!read_entry(frames, offset, next, &entry) ||
	    dwarf_cfi_cie_p(&entry) ||
	    !read_entry(frames, entry.fde.CIE_pointer, &unused, &common) ||
	    !dwarf_cfi_cie_p(&common))
		return false;

	uint8_t encoding = encoding_of(frames, &common.cie);
	struct bytes data = { entry.fde.start, entry.fde.end };
	uint64_t here = frames->address +
			(data.at - (const uint8_t *)frames->data->d_buf);
	if (!take_number(frames, &data, encoding, &ret->start) ||
	    !take_number(frames, &data, encoding, &ret->size))
		return false;
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel) {
		ret->start += here;
		return true;
	}
	/* Linkers leave the entries of discarded functions at address 0. */
	return (encoding & BASE_MASK) == DW_EH_PE_absptr && ret->start;
}

/* Further in, a global or typed label is another way in; others are loops. */
static bool offer_range(struct pp_cover *cover, struct range range)
{
	bool named = false;

	for (size_t i = pp_cover_first_mark(cover, range.start);
	     i < cover->marks.count; i++) {
		struct pp_candidate label = cover->marks.at[i];
		uint64_t into = label.address - range.start;

		if (into >= range.size)
			break;
		if (label.size ||
		    (into && label.untyped && label.binding == PP_LOCAL))
			continue;
		named |= !into;
		label.size = range.size - into;
		if (!pp_cover_keep(cover, &label))
			return false;
	}
	return named || pp_cover_offer_nameless(cover, range.start, range.size);
}

static bool offer_by_walking(Elf *elf, Elf_Scn *section, struct pp_cover *cover,
			     bool eh)
{
	GElf_Shdr header;
	if (!gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED &&
	     elf_compress(section, 0, 0) < 0))
		return true;

	struct frames frames = { (unsigned char *)elf_getident(elf, NULL),
				 elf_getdata(section, NULL), header.sh_addr,
				 eh };
	if (!frames.data || !frames.data->d_buf)
		return true;
	for (Dwarf_Off at = 0, next = 0;; at = next) {
		struct range range;

		if (read_range(&frames, at, &next, &range) &&
		    pp_cover_touches(cover, range.start, range.size) &&
		    !offer_range(cover, range))
			return false;
		if (next <= at)
			return true;
	}
}

/* The bytes from @address to the end of its segment, or NULL. */
static Elf_Data *bytes_from(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t into = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && into < segment.p_filesz)
			return elf_getdata_rawchunk(
				elf, (int64_t)(segment.p_offset + into),
				segment.p_filesz - into, ELF_T_BYTE);
	}
	return NULL;
}

/* The table of @elf and its address, or NULL. It needs no section header. */
static const struct table *find_table(Elf *elf, uint64_t *address)
{
	GElf_Phdr segment = { 0 };

	for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
		if (!gelf_getphdr(elf, i, &segment))
			return NULL;
	*address = segment.p_vaddr;

	const Elf_Data *data = bytes_from(elf, *address);
	const struct table *table = data ? data->d_buf : NULL;
	if (!table || (uintptr_t)table % _Alignof(struct table) ||
	    data->d_size < sizeof(*table) ||
	    memcmp(table->form, TABLE_FORM, sizeof(table->form)) != 0)
		return NULL;

	size_t room = (data->d_size - sizeof(*table)) / sizeof(table->rows[0]);
	return table->count && table->count <= room ? table : NULL;
}

/* The entry of the last function that starts at or before @distance. */
static int32_t look_up(const struct table *table, int64_t distance)
{
	size_t at = 0;

	for (size_t count = table->count; count > 1; count -= count / 2)
		if (table->rows[at + count / 2].start <= distance)
			at += count / 2;
	return table->rows[at].entry;
}

static bool offer_by_table(Elf *elf, const struct table *table, uint64_t base,
			   struct pp_cover *cover)
{
	uint64_t start = base + offsetof(struct table, frames) + table->frames;
	struct frames frames = { (unsigned char *)elf_getident(elf, NULL),
				 bytes_from(elf, start), start, true };
	struct range last = { 0 }, range;
	Dwarf_Off next;

	op_vec_for_each(place, &cover->places) {
		uint64_t address = (*place)->address;

		if (!frames.data || (*place)->symbol != PP_NO_SYMBOL ||
		    address - last.start < last.size)
			continue;

		uint64_t entry =
			base + look_up(table, (int64_t)(address - base));
		if (!read_range(&frames, entry - start, &next, &range) ||
		    address - range.start >= range.size)
			continue;
		last = range;
		if (!offer_range(cover, range))
			return false;
	}
	return true;
}

bool pp_frames_offer(Elf *elf, struct pp_cover *cover)
{
	const char *ident = elf_getident(elf, NULL);
	if (!ident || ident[EI_DATA] != ELFDATA2LSB)
		return true;

	uint64_t base = 0;
	const struct table *table = find_table(elf, &base);
	bool ok = !table || offer_by_table(elf, table, base, cover);

	for (Elf_Scn *at = NULL; ok && (at = elf_nextscn(elf, at));) {
		GElf_Shdr header;
		const char *name = pp_elf_section_name(elf, at, &header);
		bool eh = !table && strcmp(name, ".eh_frame") == 0;

		if (eh || strcmp(name, ".debug_frame") == 0)
			ok = offer_by_walking(elf, at, cover, eh);
	}
	return ok;
}
