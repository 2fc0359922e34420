// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdw joins the halves of a unit only if it finds the .dwo file by itself,
 * and before 0.191 reads no package. So it is shown a file that stands alone:
 * the unit's own sections, and its share of the image's addresses and ranges.
 */
#include "pp/symbols/debug_split.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"

enum {
	INFO,
	ABBREV,
	STR_OFFSETS,
	RNGLISTS,
	STR,
	ADDR,
	RANGES,
	SECTIONS
};

static const struct {
	const char *name;
	uint32_t column; /* what the index of a package calls it, or 0 */
} kinds[SECTIONS] = {
	[INFO] = { ".debug_info.dwo", DW_SECT_INFO },
	[ABBREV] = { ".debug_abbrev.dwo", DW_SECT_ABBREV },
	[STR_OFFSETS] = { ".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS },
	[RNGLISTS] = { ".debug_rnglists.dwo", DW_SECT_RNGLISTS },
	[STR] = { ".debug_str.dwo", 0 },
	[ADDR] = { ".debug_addr.dwo", 0 },
	[RANGES] = { ".debug_ranges.dwo", 0 },
};

struct joining {
	struct pp_part_hunt hunt;
	struct pp_split *split;
	Dwarf_Die *skeleton;
	uint64_t id;
	struct pp_section sections[SECTIONS];
};

static struct pp_section slice(struct pp_section whole, uint64_t start,
			       uint64_t size)
{
	if (start >= whole.size)
		return (struct pp_section){ .name = whole.name };
	return (struct pp_section){ whole.name, whole.bytes + start,
				    OP_MIN(size, whole.size - start) };
}

/* The 32-bit word @number of @section; 0 beyond its end. */
static uint64_t word(struct pp_section section, uint64_t number)
{
	uint32_t value = 0;

	if (number < section.size / sizeof(value))
		memcpy(&value, section.bytes + number * sizeof(value),
		       sizeof(value));
	return value;
}

/*
 * A package's index is a version and the numbers of columns, rows and slots;
 * an id for each slot; a row for each slot; a heading for each column; and by
 * row, first the offsets and then the sizes. This returns the row of @id, or 0.
 */
static uint64_t row_of(struct pp_section index, uint64_t id)
{
	uint64_t slots = OP_MIN(word(index, 3), index.size);

	for (uint64_t i = 0; i < slots; i++)
		if ((word(index, 4 + 2 * i) | word(index, 5 + 2 * i) << 32) ==
		    id)
			return word(index, 4 + 2 * slots + i);
	return 0;
}

static struct pp_section share_of(struct pp_section whole, uint32_t heading,
				  struct pp_section index, uint64_t row)
{
	uint64_t columns = OP_MIN(word(index, 1), index.size);
	uint64_t headings = 4 + 3 * word(index, 3);
	uint64_t offsets = headings + row * columns;
	uint64_t sizes = offsets + word(index, 2) * columns;

	for (uint64_t i = 0; i < columns; i++)
		if (word(index, headings + i) == heading)
			return slice(whole, word(index, offsets + i),
				     word(index, sizes + i));
	return slice(whole, 0, 0);
}

static bool take_own_sections(struct joining *joining, Elf *elf)
{
	struct pp_section index = pp_debug_elf_section(elf, ".debug_cu_index");
	uint64_t row = row_of(index, joining->id);

	for (size_t i = 0; i < ADDR; i++) {
		struct pp_section whole =
			pp_debug_elf_section(elf, kinds[i].name);

		joining->sections[i] =
			row && kinds[i].column ?
				share_of(whole, kinds[i].column, index, row) :
				whole;
	}
	return row || !index.size;
}

/* DWARF 5 has one attribute for what GNU's extension to 4 had another. */
static Dwarf_Attribute *either(Dwarf_Die *die, int standard, int gnu,
			       Dwarf_Attribute *ret)
{
	return dwarf_attr(die, standard, ret) ?: dwarf_attr(die, gnu, ret);
}

static struct pp_section image_share(Dwarf_Die *skeleton, const char *name,
				     Dwarf_Attribute *base)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
	Dwarf_Word start = 0;

	dwarf_formudata(base, &start);
	return slice(pp_debug_elf_section(elf, name), start, UINT64_MAX);
}

/*
 * Ranges may count from the skeleton's address, which libdw takes to be 0 here.
 * So all other addresses are made to count from there too.
 */
static bool rebase(struct pp_split *split, Dwarf_Die *skeleton,
		   struct pp_section *addresses)
{
	uint8_t width = 0;
	Dwarf_Die same;

	if (dwarf_lowpc(skeleton, &split->bias) != 0)
		split->bias = 0;
	if (!split->bias || !addresses->size)
		return true;

	split->addresses = malloc(addresses->size);
	if (!split->addresses || !dwarf_diecu(skeleton, &same, &width, NULL) ||
	    !width || width > sizeof(uint64_t))
		return false;
	for (size_t at = 0; at + width <= addresses->size; at += width) {
		uint64_t address = 0;

		memcpy(&address, addresses->bytes + at, width);
		address -= split->bias;
		memcpy(split->addresses + at, &address, width);
	}
	addresses->bytes = split->addresses;
	return true;
}

static bool take_image_sections(struct joining *joining)
{
	struct pp_section *sections = joining->sections;
	Dwarf_Die *skeleton = joining->skeleton;
	Dwarf_Attribute base;

	sections[ADDR] = image_share(skeleton, ".debug_addr",
				     either(skeleton, DW_AT_addr_base,
					    DW_AT_GNU_addr_base, &base));
	sections[RANGES] =
		image_share(skeleton, ".debug_ranges",
			    dwarf_attr(skeleton, DW_AT_GNU_ranges_base, &base));
	sections[ADDR].name = kinds[ADDR].name;
	sections[RANGES].name = kinds[RANGES].name;
	return rebase(joining->split, skeleton, &sections[ADDR]);
}

static bool find_unit(struct joining *joining)
{
	struct pp_split *split = joining->split;
	Dwarf_CU *unit = NULL;
	uint8_t type;
	uint64_t id;

	while (dwarf_get_units(split->joined.dwarf, unit, &unit, NULL, &type,
			       &split->unit, NULL) == 0)
		if (type == DW_UT_split_compile &&
		    dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL,
				  NULL) == 0 &&
		    id == joining->id)
			return true;
	return false;
}

static bool join(struct pp_part_hunt *hunt)
{
	struct joining *joining = OP_CONTAINER_OF(hunt, struct joining, hunt);
	struct pp_debug_elf *joined = &joining->split->joined;

	if (take_own_sections(joining, hunt->found->elf) &&
	    pp_debug_elf_compose(hunt->found->elf, joining->sections, SECTIONS,
				 joined) &&
	    find_unit(joining))
		return true;
	pp_debug_elf_close(joined);
	return false;
}

static bool try_package_of(struct pp_part_hunt *hunt, const char *file)
{
	return file && pp_part_try(hunt, op_format("%s.dwp", file));
}

static bool try_package(struct pp_part_hunt *hunt, struct pp_split *split)
{
	const struct pp_reading *reading = split->reading;
	const char *recorded = reading->image->record->path;
	OP_AUTO(free) char *name = op_format("%s.dwp", op_base_name(recorded));

	hunt->found = &split->package;
	hunt->kept_name = name;
	if (split->package_sought || !name)
		return split->package.elf && join(hunt);
	split->package_sought = true;
	return pp_part_try_kept(hunt) || try_package_of(hunt, reading->file) ||
	       try_package_of(hunt, recorded) ||
	       try_package_of(hunt, reading->debug_file);
}

static bool try_file(struct joining *joining, const char *name)
{
	struct pp_part_hunt *hunt = &joining->hunt;
	const char *file = hunt->reading->file;
	Dwarf_Attribute attribute;
	const char *dir = dwarf_formstring(
		dwarf_attr(joining->skeleton, DW_AT_comp_dir, &attribute));
	OP_AUTO(free) char *kept = op_format("%016" PRIx64 ".dwo", joining->id);
	OP_AUTO(free)
	char *built = name[0] == '/' || !dir ? strdup(name) :
					       op_format("%s/%s", dir, name);

	hunt->found = &joining->split->file;
	hunt->kept_name = kept;
	return kept &&
	       (pp_part_try_kept(hunt) || pp_part_try_rooted(hunt, built) ||
		pp_part_try_beside(hunt, file, name) ||
		pp_part_try_beside(hunt, file, op_base_name(name)));
}

static void close_unit(struct pp_split *split)
{
	pp_debug_elf_close(&split->joined);
	pp_debug_elf_close(&split->file);
	free(OP_MOVE(split->addresses));
}

struct op_error *pp_split_open(struct pp_split *split, Dwarf_Die *skeleton)
{
	struct joining joining = { .hunt = { .reading = split->reading,
					     .matches = join },
				   .split = split,
				   .skeleton = skeleton };
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(either(
		skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &attribute));

	close_unit(split);
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &joining.id, NULL,
		      NULL);
	if (take_image_sections(&joining) &&
	    (try_package(&joining.hunt, split) ||
	     (name && try_file(&joining, name)))) {
		op_warn(split->reading->warnings, joining.hunt.refusal);
		return NULL;
	}
	return op_error_advise(
		joining.hunt.refusal ?:
				       op_error_new(0, NULL,
						    "cannot find %s, split DWARF of %s",
					    name ?: "a .dwo file",
						    split->reading->image->record->path),
		"for its inlined functions, put that build's .dwo or .dwp files beside the image");
}

void pp_split_release(struct pp_split *split)
{
	close_unit(split);
	pp_debug_elf_close(&split->package);
}
