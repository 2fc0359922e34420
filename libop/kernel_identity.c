// SPDX-License-Identifier: GPL-2.0-or-later
#include "libop/kernel_identity.h"

#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/utsname.h>

#include "libop/kernel_unpack.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define NOTES_MAX 65536
/* Both the notes and the banner lie within this much of a kernel's start. */
#define SEARCHED_MAX (256 << 20)
#define PAGE 4096
#define BANNER "Linux version "

OP_DEFINE_AUTO(Elf, elf_end)

struct kernel {
	struct op_identity identity;
	struct utsname system; /* only the release; "" if that is unknown */
};

/* Looks at one page, which the next page follows in memory. True ends it. */
typedef bool page_search(const char *page, struct kernel *kernel);

static void search_pages(int fd, page_search *search, struct kernel *kernel)
{
	char pages[2 * PAGE + 1];

	for (off_t at = 0; at < SEARCHED_MAX; at += PAGE) {
		memset(pages, 0, sizeof(pages));
		if (pread(fd, pages, sizeof(pages) - 1, at) <= 0 ||
		    search(pages, kernel))
			return;
	}
}

static bool find_release(const char *page, struct kernel *kernel)
{
	const char *end = page + PAGE + strlen(BANNER);

	for (const char *at = page;
	     (at = memmem(at, end - at, BANNER, strlen(BANNER)));) {
		at += strlen(BANNER);
		if (isdigit((unsigned char)*at))
			return sscanf(at, "%64[!-~]", kernel->system.release);
	}
	return false;
}

/* A page that begins an ELF file is a vDSO, whose build id is its own. */
static bool find_bare_note(const char *page, struct kernel *kernel)
{
	static const char header[] = "\4\0\0\0\24\0\0\0\3\0\0\0GNU";
	const char *note =
		memmem(page, PAGE + sizeof(header) - 1, header, sizeof(header));

	return note && memcmp(page, ELFMAG, SELFMAG) != 0 &&
	       op_identity_of_notes(note, PAGE / 2, &kernel->identity);
}

static Elf *open_elf(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

/* By sections, since a module has no segments. */
static void read_notes(int fd, struct op_identity *ret)
{
	OP_AUTO(elf_end) Elf *elf = open_elf(fd);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_NOTE || header.sh_size > NOTES_MAX)
			continue;

		const Elf_Data *notes = elf_getdata(section, NULL);
		if (notes && notes->d_buf &&
		    op_identity_of_notes(notes->d_buf, notes->d_size, ret))
			return;
	}
}

bool op_kernel_build_id(int fd, struct op_identity *ret)
{
	enum op_kernel_form form = op_kernel_form_of(fd);
	struct kernel kernel = { 0 };

	if (form == OP_KERNEL_ELF)
		read_notes(fd, &kernel.identity);
	if (form == OP_KERNEL_ARM64)
		search_pages(fd, find_bare_note, &kernel);
	*ret = kernel.identity;
	return ret->build_id_size;
}

/* A debug-only file has no banner, but it keeps the names of the sections. */
static bool has_kernel_sections(int fd)
{
	OP_AUTO(elf_end) Elf *elf = open_elf(fd);
	GElf_Ehdr file;
	GElf_Shdr header;
	if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL)
		return false;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    op_text_equal(elf_strptr(elf, file.e_shstrndx,
					     header.sh_name),
				  ".init.text"))
			return true;
	return false;
}

static struct kernel running_kernel(void)
{
	struct kernel kernel = { 0 };
	OP_AUTO(free) char *notes = NULL;
	size_t size = 0;

	uname(&kernel.system);
	op_error_free(
		op_file_read("/sys/kernel/notes", NOTES_MAX, &notes, &size));
	op_identity_of_notes(notes, size, &kernel.identity);
	return kernel;
}

struct description {
	char text[256];
};

static struct description describe(const struct kernel *kernel)
{
	const char *release = kernel->system.release;
	char hex[2 * OP_BUILD_ID_MAX + 1];
	struct description description;

	op_hex(hex, kernel->identity.build_id, kernel->identity.build_id_size);
	snprintf(description.text, sizeof(description.text),
		 "release %s, build id %s", release[0] ? release : "unknown",
		 hex[0] ? hex : "unknown");
	return description;
}

static struct op_error *compare(int fd, const char *path,
				const struct kernel *running)
{
	struct kernel file = { 0 };
	if (op_kernel_build_id(fd, &file.identity) &&
	    op_identity_equal(&file.identity, &running->identity))
		return NULL;

	bool is_kernel = op_kernel_form_of(fd) == OP_KERNEL_ARM64 ||
			 has_kernel_sections(fd);
	if (is_kernel)
		search_pages(fd, find_release, &file);
	/* Without /sys, as in some containers, only the release can tell. */
	if (is_kernel && !running->identity.build_id_size &&
	    (!file.system.release[0] ||
	     strcmp(file.system.release, running->system.release) == 0))
		return NULL;
	return op_error_new(0, NULL, "%s %s (%s)", path,
			    is_kernel ? "is another kernel" :
					"is no kernel, or is damaged",
			    describe(&file).text);
}

static struct op_error *check(const char *path, const struct kernel *running)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);

	if (fd < 0)
		return op_error_new(-fd, NULL,
				    "cannot read the vmlinux file %s", path);
	OP_TRY(op_kernel_unpack(&fd, path));
	return compare(fd, path, running);
}

struct op_error *op_kernel_check_running(const char *path)
{
	const struct kernel running = running_kernel();
	OP_AUTO(op_error_free) struct op_error *err = check(path, &running);

	if (!err)
		return NULL;
	return op_error_new(
		0,
		err->remedy ?:
			      "give that kernel's vmlinux or vmlinuz, or leave the option out: kernel functions are named without it",
		"%s; the running kernel has %s", err->cause,
		describe(&running).text);
}
