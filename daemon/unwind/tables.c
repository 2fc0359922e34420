/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/tables.h"

#include <gelf.h>

#include "daemon/unwind/machine.h"
#include "libutil/text.h"

#define SECTION_SIZE_MAX (32 << 20)
#define VDSO_SIZE_MAX (32 << 10)
#define HEADERS_MAX 4096

OP_DEFINE_AUTO(Elf, elf_end)

/* With read(), since a mapped file that shrinks would raise SIGBUS. */
static void copy_section(struct opd_cfi *cfi, int fd, uint64_t offset,
			 uint64_t size)
{
	if (cfi->bytes || !size || size > SECTION_SIZE_MAX)
		return;
	cfi->bytes = malloc(size);
	if (cfi->bytes &&
	    pread(fd, cfi->bytes, size, (off_t)offset) == (ssize_t)size)
		cfi->size = size;
}

static void unpack_section(struct opd_cfi *cfi, Elf_Scn *section,
			   const GElf_Shdr *header)
{
	GElf_Chdr packed;

	if (cfi->bytes || header->sh_size > SECTION_SIZE_MAX ||
	    !gelf_getchdr(section, &packed) ||
	    packed.ch_size > SECTION_SIZE_MAX ||
	    elf_compress(section, 0, 0) < 0)
		return;

	Elf_Data *data = elf_getdata(section, NULL);
	cfi->bytes = data && data->d_size ? malloc(data->d_size) : NULL;
	if (cfi->bytes) {
		cfi->size = data->d_size;
		memcpy(cfi->bytes, data->d_buf, cfi->size);
	}
}

static void read_section(struct opd_tables *tables, int fd, Elf_Scn *section,
			 const GElf_Shdr *header, const char *name)
{
	bool debug = strcmp(name, ".debug_frame") == 0;

	if (debug || strcmp(name, ".eh_frame") == 0) {
		struct opd_cfi *cfi = &tables->sections[debug];

		cfi->debug = debug;
		cfi->address = header->sh_addr;
		if (header->sh_flags & SHF_COMPRESSED)
			unpack_section(cfi, section, header);
		else
			copy_section(cfi, fd, header->sh_offset,
				     header->sh_size);
	} else if (strstr(name, ".plt") == name || strcmp(name, ".iplt") == 0) {
		const struct opd_range range = { header->sh_addr,
						 header->sh_size };

		(void)op_vec_push(&tables->stubs, range);
	} else if (op_has_suffix(name, ".gopclntab")) {
		tables->go = !OPD_ARM64;
	}
}

static void read_sections(struct opd_tables *tables, int fd, Elf *elf)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names) < 0 ||
	    !gelf_getshdr(elf_getscn(elf, names), &header) ||
	    header.sh_size > SECTION_SIZE_MAX ||
	    header.sh_flags & SHF_COMPRESSED)
		return;
	for (size_t i = 1; i < HEADERS_MAX; i++) {
		Elf_Scn *section = elf_getscn(elf, i);
		if (!gelf_getshdr(section, &header))
			return;

		const char *name = elf_strptr(elf, names, header.sh_name);
		if (name && header.sh_type != SHT_NOBITS)
			read_section(tables, fd, section, &header, name);
	}
}

/* Without section headers: .eh_frame_hdr says where it starts, but no more. */
static void follow_header(struct opd_tables *tables, int fd,
			  const GElf_Phdr *header)
{
	unsigned char bytes[12];
	if (pread(fd, bytes, sizeof(bytes), (off_t)header->p_offset) !=
	    sizeof(bytes))
		return;

	const struct opd_cfi own = { bytes, .address = header->p_vaddr };
	struct opd_bytes in = { bytes + 4, .left = sizeof(bytes) - 4 };
	struct opd_cfi *cfi = &tables->sections[0];
	cfi->address = opd_cfi_address(&own, &in, bytes[1]);
	op_vec_for_each(segment, &tables->segments) {
		uint64_t skip = cfi->address - segment->address;

		if (!in.bad && skip < segment->size)
			copy_section(cfi, fd, segment->offset + skip,
				     segment->size - skip);
	}
}

void opd_tables_read(struct opd_tables *tables, int fd)
{
	opd_segments_read(&tables->segments, fd);
	if (!tables->segments.count)
		return;

	OP_AUTO(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	if (!gelf_getehdr(elf, &header) || header.e_machine != OPD_MACHINE ||
	    gelf_getclass(elf) != ELFCLASS64)
		return;

	tables->entry = header.e_entry;
	read_sections(tables, fd, elf);

	GElf_Phdr segment;
	for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment);
	     i++)
		if (segment.p_type == PT_GNU_EH_FRAME &&
		    !tables->sections[0].bytes)
			follow_header(tables, fd, &segment);
	for (size_t i = 0; i < OP_COUNT(tables->sections); i++) {
		tables->sections[i].origin = tables->segments.at[0].address;
		opd_cfi_index(&tables->sections[i]);
	}
}

void opd_tables_find_sigreturn(struct opd_tables *tables, int fd)
{
	/* mov x8, #__NR_rt_sigreturn; svc #0 */
	static const uint32_t code[] = { 0xd2801168, 0xd4000001 };
	unsigned char bytes[VDSO_SIZE_MAX];
	ssize_t size = OPD_ARM64 ? pread(fd, bytes, sizeof(bytes), 0) : 0;
	const unsigned char *at =
		size > 0 ? memmem(bytes, size, code, sizeof(code)) : NULL;

	tables->sigreturn = at ? at - bytes : 0;
}

bool opd_tables_address(const struct opd_tables *tables, uint64_t offset,
			uint64_t *ret)
{
	op_vec_for_each(segment, &tables->segments) {
		if (segment->executable &&
		    offset - segment->offset < segment->size) {
			*ret = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

const struct opd_cfi *opd_tables_find(const struct opd_tables *tables,
				      uint64_t address, struct opd_fde *ret)
{
	for (size_t i = 0; i < OP_COUNT(tables->sections); i++)
		if (opd_cfi_find(&tables->sections[i], address, ret))
			return &tables->sections[i];
	return NULL;
}

uint64_t opd_tables_next(const struct opd_tables *tables, uint64_t address)
{
	uint64_t eh = opd_cfi_next(&tables->sections[0], address);
	uint64_t debug = opd_cfi_next(&tables->sections[1], address);

	return OP_MIN(eh, debug);
}

size_t opd_tables_size(const struct opd_tables *tables)
{
	size_t size = 0;

	for (size_t i = 0; i < OP_COUNT(tables->sections); i++) {
		const struct opd_cfi *cfi = &tables->sections[i];

		size += cfi->size + cfi->index.count * sizeof(*cfi->index.at);
	}
	return size;
}

void opd_tables_release(struct opd_tables *tables)
{
	op_vec_release(&tables->segments);
	op_vec_release(&tables->stubs);
	for (size_t i = 0; i < OP_COUNT(tables->sections); i++)
		opd_cfi_release(&tables->sections[i]);
	*tables = (struct opd_tables){ 0 };
}
