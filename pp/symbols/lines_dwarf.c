/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/lines_dwarf.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libutil/text.h"

struct pp_dwarf {
	const char *path;
	Dwfl *session; /* which applies a kernel module's relocations */
	Dwarf *data;
};

static struct op_error *failure(const char *path, const char *cause)
{
	return op_error_new(0, "check the file with readelf --debug-dump=line",
			    "cannot read the source lines of %s: %s", path,
			    cause);
}

/* libdwfl's own search would check less than ours, and may use the network. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name,
			Dwarf_Addr base, const char *file, const char *link,
			GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)crc, (void)found;
	return -1;
}

static struct op_error *load(struct pp_dwarf *dwarf, int fd)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_nothing,
		.section_address = dwfl_offline_section_address,
	};
	OP_AUTO(close) int own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (own < 0)
		return op_error_new(errno, NULL, "cannot read %s", dwarf->path);

	dwarf->session = dwfl_begin(&callbacks);
	Dwfl_Module *module =
		dwfl_report_offline(dwarf->session, "", dwarf->path, own);
	if (!module)
		return failure(dwarf->path, dwfl_errmsg(-1));
	op_move_fd(&own);
	dwfl_report_end(dwarf->session, NULL, NULL);

	Dwarf_Addr bias;
	dwarf->data = dwfl_module_getdwarf(module, &bias);
	return dwarf->data ? NULL : failure(dwarf->path, dwfl_errmsg(-1));
}

struct op_error *pp_dwarf_open(int fd, const char *path, struct pp_dwarf **ret)
{
	OP_AUTO(pp_dwarf_close)
	struct pp_dwarf *dwarf = calloc(1, sizeof(*dwarf));
	if (!dwarf)
		return op_error_nomem();

	dwarf->path = path;
	OP_TRY(load(dwarf, fd));
	*ret = OP_MOVE(dwarf);
	return NULL;
}

void pp_dwarf_close(struct pp_dwarf *dwarf)
{
	dwfl_end(dwarf->session);
	free(dwarf);
}

bool pp_dwarf_section(struct pp_dwarf *dwarf, const char *name,
		      uint64_t *address)
{
	Elf *elf = dwarf_getelf(dwarf->data);
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    op_text_equal(elf_strptr(elf, names, header.sh_name),
				  name)) {
			*address = header.sh_addr;
			return true;
		}
	}
	return false;
}

struct pass {
	const struct pp_questions *questions;
	struct op_map *names; /* by the address of libdw's name */
	Dwarf_Die unit;
	const char *damage; /* libdw's words for the last fault */
};

static char *whole_name(Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *dir =
		dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	if (name[0] == '/' || !dir || !dir[0])
		return strdup(name);

	/* libdw has joined the files that lie in that very directory. */
	const char *rest = op_skip_prefix(name, dir);
	if (rest && rest[0] == '/')
		return strdup(name);
	return op_format("%s/%s", dir, op_skip_prefix(name, "./") ?: name);
}

/* NULL without memory. */
static const char *keep_name(struct pass *pass, const char *name)
{
	char *whole = op_map_get(pass->names, &name, sizeof(name));
	if (whole)
		return whole;

	whole = whole_name(&pass->unit, name);
	if (whole && op_map_put(pass->names, &name, sizeof(name), whole))
		return whole;
	free(whole);
	return NULL;
}

/* False without memory. */
static bool answer(struct pass *pass, const struct pp_question *question)
{
	Dwarf_Line *row = dwarf_getsrc_die(&pass->unit, question->address);
	const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int line;

	if (!name || dwarf_lineno(row, &line) != 0)
		return true;
	*question->answer = (struct pp_location){ keep_name(pass, name), line };
	return question->answer->file;
}

/* The index of the first question at or after @address. */
static size_t first_from(const struct pp_questions *questions, uint64_t address)
{
	return op_vec_first_from(questions, address, address);
}

static bool decode_unit(struct pass *pass)
{
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(&pass->unit, &rows, &count) == 0)
		return true;
	pass->damage = dwarf_errmsg(-1);
	return false;
}

/*
 * The linker moves the lines of code that it discards to address 0, and libdw
 * sorts them in among the real ones. Below the result, neither can be told.
 */
static Dwarf_Addr end_of_discarded(Dwarf_Die *unit)
{
	Dwarf_Addr base, start, end, last = 0;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		if (start == 0)
			last = OP_MAX(last, end);
	return last;
}

/* By the unit's own ranges, since clang writes no .debug_aranges. */
static bool answer_unit(struct pass *pass)
{
	const struct pp_questions *questions = pass->questions;
	Dwarf_Addr base, start, end, trusted = end_of_discarded(&pass->unit);

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(&pass->unit, at, &base, &start, &end)) > 0;) {
		for (size_t i = first_from(questions, OP_MAX(start, trusted));
		     i < questions->count && questions->at[i].address < end;
		     i++) {
			if (!decode_unit(pass))
				return true;
			if (!questions->at[i].answer->file &&
			    !answer(pass, &questions->at[i]))
				return false;
		}
	}
	return true;
}

static int by_address(const void *left, const void *right)
{
	const struct pp_question *a = left, *b = right;

	return OP_COMPARE(a->address, b->address);
}

struct op_error *pp_dwarf_answer(struct pp_dwarf *dwarf,
				 struct pp_questions *questions,
				 struct op_map *names)
{
	struct pass pass = { .questions = questions, .names = names };
	Dwarf_CU *unit = NULL;
	int status;

	op_vec_sort(questions, by_address);
	while ((status = dwarf_get_units(dwarf->data, unit, &unit, NULL, NULL,
					 &pass.unit, NULL)) == 0)
		if (pass.unit.addr && !answer_unit(&pass))
			return op_error_nomem();
	if (status < 0)
		pass.damage = dwarf_errmsg(-1);
	return pass.damage ? failure(dwarf->path, pass.damage) : NULL;
}
