/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/plt.h"

#include <limits.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/symbols/plt_decode.h"

#define PUSH_FROM_EBX "\xff\xb3"

struct plt {
	Elf *elf;
	struct pp_cover *cover;
	OP_VEC(struct pp_stub) stubs; /* the sampled ones, by their slots */
	size_t unnamed; /* how many of them */
};

struct relocations {
	GElf_Shdr header;
	Elf_Data *data;
};

/* False unless @section has relocations that are applied at run time. */
static bool open_relocations(Elf_Scn *section, struct relocations *ret)
{
	if (!gelf_getshdr(section, &ret->header) ||
	    !(ret->header.sh_flags & SHF_ALLOC) ||
	    (ret->header.sh_type != SHT_RELA && ret->header.sh_type != SHT_REL))
		return false;
	ret->data = elf_getdata(section, NULL);
	return true;
}

static bool read_relocation(const struct relocations *all, int index,
			    GElf_Rela *ret)
{
	GElf_Rel plain;

	if (all->header.sh_type == SHT_RELA)
		return gelf_getrela(all->data, index, ret);
	if (!gelf_getrel(all->data, index, &plain))
		return false;
	*ret = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* 0 if the file lacks @tag. */
static uint64_t dynamic_value(Elf *elf, int tag)
{
	Elf_Data *data =
		elf_getdata(pp_elf_section_of_type(elf, SHT_DYNAMIC), NULL);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

static Elf_Scn *section_at(Elf *elf, uint64_t address, GElf_Shdr *header)
{
	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));)
		if (gelf_getshdr(at, header) && header->sh_flags & SHF_ALLOC &&
		    header->sh_type != SHT_NOBITS &&
		    address - header->sh_addr < header->sh_size)
			return at;
	return NULL;
}

/*
 * What %ebx holds in an i386 stub that adds @distance to it. By the ABI that is
 * DT_PLTGOT, and the table's head pushes from it; mold counts from .got.
 */
static uint64_t got_base(Elf *elf, int32_t distance)
{
	uint64_t got = 0;
	bool standard = distance < 0;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));) {
		GElf_Shdr header;
		const char *name = pp_elf_section_name(elf, at, &header);
		const Elf_Data *code = strcmp(name, ".plt") == 0 ?
					       elf_rawdata(at, NULL) :
					       NULL;

		if (strcmp(name, ".got") == 0)
			got = header.sh_addr;
		if (code && code->d_buf &&
		    code->d_size >= strlen(PUSH_FROM_EBX))
			standard |= memcmp(code->d_buf, PUSH_FROM_EBX,
					   strlen(PUSH_FROM_EBX)) == 0;
	}
	return standard ? dynamic_value(elf, DT_PLTGOT) : got;
}

/* The address of the slot of @stub, or 0. */
static uint64_t slot_of(Elf *elf, const struct pp_stub *stub)
{
	if (stub->kind == PP_STUB_SLOT)
		return stub->target;
	if (stub->kind == PP_STUB_GOT)
		return (uint32_t)(got_base(elf, (int32_t)stub->target) +
				  stub->target);

	struct relocations all;
	GElf_Rela relocation;
	uint64_t table = dynamic_value(elf, DT_JMPREL);
	bool found =
		open_relocations(section_at(elf, table, &all.header), &all) &&
		all.header.sh_addr == table &&
		read_relocation(&all, (int)stub->target, &relocation);
	return found ? relocation.r_offset : 0;
}

static bool find_stubs(struct plt *plt, const Elf_Data *code, uint64_t address)
{
	GElf_Ehdr file;
	if (!code || !code->d_buf || !gelf_getehdr(plt->elf, &file))
		return true;

	for (size_t at = 0; at < code->d_size;) {
		uint8_t bytes[PP_STUB_SIZE_MAX] = { 0 };
		memcpy(bytes, (const char *)code->d_buf + at,
		       OP_MIN(sizeof(bytes), code->d_size - at));

		struct pp_stub stub =
			pp_stub_decode(file.e_machine, bytes, address + at);
		stub.size = OP_MIN(stub.size, code->d_size - at);
		at += stub.size;
		if (!stub.kind ||
		    !pp_cover_touches(plt->cover, stub.address, stub.size))
			continue;
		stub.target = slot_of(plt->elf, &stub);
		if (!op_vec_push(&plt->stubs, stub))
			return false;
	}
	return true;
}

static bool read_section(struct plt *plt, Elf_Scn *section)
{
	GElf_Shdr header;
	const char *name = pp_elf_section_name(plt->elf, section, &header);
	struct pp_candidate whole = { .name = name,
				      .address = header.sh_addr,
				      .size = header.sh_size,
				      .binding = PP_LOCAL };

	if (!pp_is_plt_section(name) ||
	    !pp_cover_touches(plt->cover, whole.address, whole.size))
		return true;
	return pp_cover_offer(plt->cover, &whole) &&
	       find_stubs(plt, elf_rawdata(section, NULL), header.sh_addr);
}

static const char *symbol_name(Elf *elf, size_t table, int index)
{
	Elf_Scn *section = elf_getscn(elf, table);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) ||
	    !gelf_getsym(elf_getdata(section, NULL), index, &symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

/* On i386 the slot itself holds the addend. */
static uint32_t slot_contents(Elf *elf, uint64_t slot)
{
	GElf_Shdr header;
	if (!section_at(elf, slot, &header))
		return 0;

	Elf_Data *word = elf_getdata_rawchunk(
		elf, (int64_t)(header.sh_offset + slot - header.sh_addr),
		sizeof(uint32_t), ELF_T_WORD);
	return word ? *(const uint32_t *)word->d_buf : 0;
}

/* A relocation without a symbol gives the address of an IFUNC's resolver. */
static const char *target_name(const struct plt *plt,
			       const struct relocations *all,
			       const GElf_Rela *relocation)
{
	int symbol = (int)GELF_R_SYM(relocation->r_info);
	if (symbol)
		return symbol_name(plt->elf, all->header.sh_link, symbol);

	uint64_t resolver =
		all->header.sh_type == SHT_RELA ?
			(uint64_t)relocation->r_addend :
			slot_contents(plt->elf, relocation->r_offset);
	const struct pp_candidate *best = NULL;
	op_vec_for_each(mark, &plt->cover->marks)
		if (mark->indirect && mark->address == resolver &&
		    (!best || pp_candidate_compare(mark, best) < 0))
			best = mark;
	return best ? best->name : NULL;
}

static bool offer_stub(struct pp_cover *cover, const struct pp_stub *stub,
		       const char *target)
{
	if (!target || !*target)
		return pp_cover_offer_nameless(cover, stub->address,
					       stub->size);

	OP_AUTO(free) char *name = op_format("%s" PP_PLT_SUFFIX, target);
	struct pp_candidate candidate = { .name = name,
					  .address = stub->address,
					  .size = stub->size };
	return name && pp_cover_offer(cover, &candidate);
}

static int by_slot(const void *a, const void *b)
{
	return OP_COMPARE(((const struct pp_stub *)a)->target,
			  ((const struct pp_stub *)b)->target);
}

/* Under IBT a function has two stubs. */
static bool offer_stubs_of(struct plt *plt, const struct relocations *all,
			   const GElf_Rela *relocation)
{
	const struct pp_stub *first = plt->stubs.at;
	const struct pp_stub key = { .target = relocation->r_offset };
	const struct pp_stub *at =
		bsearch(&key, first, plt->stubs.count, sizeof(key), by_slot);
	if (!at)
		return true;

	const char *target = target_name(plt, all, relocation);
	while (at > first && at[-1].target == key.target)
		at--;
	for (; at < first + plt->stubs.count && at->target == key.target;
	     at++) {
		if (!offer_stub(plt->cover, at, target))
			return false;
		plt->unnamed -= plt->unnamed > 0;
	}
	return true;
}

static bool name_stubs(struct plt *plt, Elf_Scn *section)
{
	struct relocations all;
	GElf_Rela relocation;

	if (!open_relocations(section, &all) || !all.data)
		return true;

	size_t size = gelf_fsize(plt->elf, all.data->d_type, 1, EV_CURRENT);
	int count = size ? (int)OP_MIN(all.data->d_size / size, INT_MAX) : 0;
	while (plt->unnamed && count--)
		if (read_relocation(&all, count, &relocation) &&
		    !offer_stubs_of(plt, &all, &relocation))
			return false;
	return true;
}

bool pp_plt_offer(Elf *elf, struct pp_cover *cover)
{
	struct plt plt = { .elf = elf, .cover = cover };
	bool ok = true;

	for (Elf_Scn *at = NULL; ok && (at = elf_nextscn(elf, at));)
		ok = read_section(&plt, at);
	op_vec_sort(&plt.stubs, by_slot);
	plt.unnamed = plt.stubs.count;

	/* Backwards: the relocations of data come first, and are far more. */
	size_t sections = 0;
	if (elf_getshdrnum(elf, &sections) == 0)
		while (ok && plt.unnamed && sections--)
			ok = name_stubs(&plt, elf_getscn(elf, sections));
	op_vec_release(&plt.stubs);
	return ok;
}
