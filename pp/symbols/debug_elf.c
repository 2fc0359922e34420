// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/debug_elf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define COMPRESS_ZSTD 2 /* older C libraries lack ELFCOMPRESS_ZSTD */
#define UNPACKED_MAX ((uint64_t)4 << 30)
#define TOO_LARGE "it unpacks to more than 4 GiB"

static Elf *begin(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ_MMAP, NULL);
}

static Elf_Scn *next_in_zstd(Elf *elf, Elf_Scn *section, GElf_Chdr *packing)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getchdr(section, packing) &&
		    packing->ch_type == COMPRESS_ZSTD)
			break;
	return section;
}

/* Write @header over that of @section, in the @copy of its file. */
static bool put_header(Elf *elf, Elf_Scn *section, GElf_Shdr *header, int copy)
{
	Elf32_Shdr narrow = { header->sh_name,	    header->sh_type,
			      header->sh_flags,	    header->sh_addr,
			      header->sh_offset,    header->sh_size,
			      header->sh_link,	    header->sh_info,
			      header->sh_addralign, header->sh_entsize };
	bool wide = gelf_getclass(elf) == ELFCLASS64;
	Elf_Data data = { .d_buf = wide ? (void *)header : &narrow,
			  .d_size = wide ? sizeof(*header) : sizeof(narrow),
			  .d_type = ELF_T_SHDR,
			  .d_version = EV_CURRENT };
	GElf_Ehdr file;

	return gelf_getehdr(elf, &file) &&
	       gelf_xlatetof(elf, &data, &data, file.e_ident[EI_DATA]) &&
	       pwrite(copy, data.d_buf, data.d_size,
		      file.e_shoff + elf_ndxscn(section) * data.d_size) > 0;
}

/* The plain bytes go to the end of @copy. */
static struct op_error *unpack_section(Elf *elf, Elf_Scn *section,
				       uint64_t size, int copy)
{
	off_t end = (lseek(copy, 0, SEEK_END) + 15) & ~(off_t)15;
	if (size > UNPACKED_MAX || end + size > UNPACKED_MAX)
		return op_error_new(0, NULL, TOO_LARGE);

	OP_AUTO(free) void *plain = malloc(size + 1);
	if (!plain)
		return op_error_nomem();

	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *packed = elf_getdata(section, NULL);
	GElf_Shdr header;
	if (!packed || !gelf_getshdr(section, &header) ||
	    ZSTD_decompress(plain, size, (char *)packed->d_buf + skip,
			    packed->d_size - skip) != size)
		return op_error_new(0, NULL, "a compressed section is damaged");

	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_offset = end;
	header.sh_size = size;
	if (lseek(copy, end, SEEK_SET) < 0 || op_write_all(copy, plain, size) ||
	    !put_header(elf, section, &header, copy))
		return op_error_new(errno, NULL, "cannot unpack it");
	return NULL;
}

struct op_error *pp_debug_elf_unpack(int fd, int *ret)
{
	OP_AUTO(elf_end) Elf *elf = begin(fd);
	GElf_Chdr packing;
	Elf_Scn *section = next_in_zstd(elf, NULL, &packing);
	size_t size = 0;
	const char *bytes = section ? elf_rawfile(elf, &size) : NULL;

	if (size > UNPACKED_MAX)
		return op_error_new(0, NULL, TOO_LARGE);

	OP_AUTO(close)
	int own = section ? memfd_create("dwarf", MFD_CLOEXEC) :
			    fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (own < 0 || op_write_all(own, bytes, size))
		return op_error_new(errno, NULL, "cannot unpack it");
	for (; section; section = next_in_zstd(elf, section, &packing))
		OP_TRY(unpack_section(elf, section, packing.ch_size, own));
	*ret = op_move_fd(&own);
	return NULL;
}

struct op_error *pp_debug_elf_open(int fd, struct pp_debug_elf *ret)
{
	OP_AUTO(close) int plain = -1;
	OP_TRY(pp_debug_elf_unpack(fd, &plain));

	ret->elf = begin(plain);
	if (elf_kind(ret->elf) != ELF_K_ELF ||
	    elf_cntl(ret->elf, ELF_C_FDREAD) != 0)
		return op_error_new(0, NULL, "it is not an ELF file");
	ret->dwarf = dwarf_begin_elf(ret->elf, DWARF_C_READ, NULL);
	return NULL;
}

static bool add_section(Elf *elf, GElf_Shdr header, const void *bytes)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = section ? elf_newdata(section) : NULL;
	if (!data)
		return false;

	data->d_buf = (void *)bytes;
	data->d_size = header.sh_size;
	return gelf_update_shdr(section, &header);
}

/* A file in memory whose first section will hold the names. */
static Elf *begin_like(Elf *like)
{
	OP_AUTO(close) int unused = memfd_create("dwarf", MFD_CLOEXEC);
	OP_AUTO(elf_end) Elf *elf = elf_begin(unused, ELF_C_WRITE, NULL);
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(like, &header) ||
	    !gelf_newehdr(elf, gelf_getclass(like)))
		return NULL;
	header.e_shstrndx = 1;
	elf_cntl(elf, ELF_C_FDDONE);
	return gelf_update_ehdr(elf, &header) ? OP_MOVE(elf) : NULL;
}

bool pp_debug_elf_compose(Elf *like, const struct pp_section *sections,
			  size_t count, struct pp_debug_elf *ret)
{
	GElf_Shdr header = { .sh_type = SHT_STRTAB, .sh_size = 1 };

	for (size_t i = 0; i < count; i++)
		header.sh_size += strlen(sections[i].name) + 1;
	ret->names = calloc(1, header.sh_size);
	ret->elf = ret->names ? begin_like(like) : NULL;
	if (!ret->elf || !add_section(ret->elf, header, ret->names))
		return false;

	char *name = ret->names + 1;
	for (size_t i = 0; i < count; i++) {
		header = (GElf_Shdr){ .sh_name = name - ret->names,
				      .sh_type = SHT_PROGBITS,
				      .sh_size = sections[i].size };
		name = stpcpy(name, sections[i].name) + 1;
		if (header.sh_size &&
		    !add_section(ret->elf, header, sections[i].bytes))
			return false;
	}
	ret->dwarf = dwarf_begin_elf(ret->elf, DWARF_C_READ, NULL);
	return ret->dwarf;
}

void pp_debug_elf_close(struct pp_debug_elf *file)
{
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	free(file->names);
	*file = (struct pp_debug_elf){ 0 };
}

Elf_Scn *pp_debug_elf_find(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) &&
		    op_text_equal(elf_strptr(elf, names, header->sh_name),
				  name))
			break;
	return section;
}

struct pp_section pp_debug_elf_section(Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = pp_debug_elf_find(elf, name, &header);
	bool plain = section && (!(header.sh_flags & SHF_COMPRESSED) ||
				 elf_compress(section, 0, 0) >= 0);
	const Elf_Data *data = plain ? elf_getdata(section, NULL) : NULL;

	if (!data || !data->d_buf)
		return (struct pp_section){ .name = name };
	return (struct pp_section){ name, data->d_buf, data->d_size };
}
