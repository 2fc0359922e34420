/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/lines_dwarf.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/symbols/inlines.h"

struct pp_dwarf {
	struct pp_reading *reading;
	const char *path;
	Dwfl *session; /* which applies a kernel module's relocations */
	Dwarf *data;
	struct pp_dwz dwz;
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
	OP_AUTO(close) int own = -1;
	OP_AUTO(op_error_free)
	struct op_error *err = pp_debug_elf_unpack(fd, &own);
	if (err)
		return failure(dwarf->path, err->cause);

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

struct op_error *pp_dwarf_open(struct pp_reading *reading,
			       struct pp_dwarf **ret)
{
	OP_AUTO(pp_dwarf_close)
	struct pp_dwarf *dwarf = calloc(1, sizeof(*dwarf));
	if (!dwarf)
		return op_error_nomem();

	dwarf->reading = reading;
	dwarf->path = reading->lines.path;
	OP_TRY(load(dwarf, reading->lines.fd));
	op_warn(reading->warnings,
		pp_dwz_attach(&dwarf->dwz, reading, dwarf->data));
	*ret = OP_MOVE(dwarf);
	return NULL;
}

void pp_dwarf_close(struct pp_dwarf *dwarf)
{
	dwfl_end(dwarf->session);
	pp_dwz_release(&dwarf->dwz);
	free(dwarf);
}

bool pp_dwarf_section(struct pp_dwarf *dwarf, const char *name,
		      uint64_t *address)
{
	GElf_Shdr header;

	if (!pp_debug_elf_find(dwarf_getelf(dwarf->data), name, &header))
		return false;
	*address = header.sh_addr;
	return true;
}

struct pass {
	const struct pp_questions *questions;
	struct op_map *names; /* by the address of libdw's name */
	struct pp_inlines *inlines; /* NULL unless they are asked for */
	Dwarf_Die unit;
	Dwarf_Lines *rows; /* of @unit */
	size_t row_count;
	const char *damage; /* libdw's words for the last fault */
};

char *pp_dwarf_whole_name(Dwarf_Die *unit, const char *name)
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

	whole = pp_dwarf_whole_name(&pass->unit, name);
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

size_t pp_questions_from(const struct pp_questions *questions, uint64_t address)
{
	return op_vec_first_from(questions, address, address);
}

static bool decode_unit(struct pass *pass)
{
	if (dwarf_getsrclines(&pass->unit, &pass->rows, &pass->row_count) == 0)
		return true;
	pass->damage = dwarf_errmsg(-1);
	return false;
}

/* By the unit's own ranges, since clang writes no .debug_aranges. */
static bool holds_question(struct pass *pass)
{
	const struct pp_questions *questions = pass->questions;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(&pass->unit, at, &base, &start, &end)) > 0;) {
		size_t i = pp_questions_from(questions, start);

		if (start && i < questions->count &&
		    questions->at[i].address < end)
			return true;
	}
	return false;
}

/* Count the ends of the ranges that the linker has kept. */
static bool tally_ends(Dwarf_Die *unit, struct op_tally *ends)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		if (start && start < end && !op_tally_add(ends, end, 1))
			return false;
	return true;
}

/*
 * The linker moves the lines of code that it discards to address 0, and libdw
 * sorts them in among the real ones. Below the result, neither can be told.
 * The unit's ranges may not show such code, but its lines end where no range
 * does, or where other lines end too.
 */
static Dwarf_Addr end_of_discarded(struct pass *pass)
{
	OP_AUTO(op_tally_release) struct op_tally ends = { 0 };
	Dwarf_Addr address, previous = 0, last = 0;

	if (dwarf_lineaddr(dwarf_onesrcline(pass->rows, 0), &address) != 0 ||
	    address)
		return 0;
	if (!tally_ends(&pass->unit, &ends))
		return UINT64_MAX;
	for (size_t i = 0; i < pass->row_count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(pass->rows, i);
		bool is_end = false;

		if (dwarf_lineendsequence(row, &is_end) != 0 || !is_end ||
		    dwarf_lineaddr(row, &address) != 0)
			continue;
		if (address == previous || !op_tally_get(&ends, address))
			last = address;
		previous = address;
	}
	return last;
}

static bool answer_lines(struct pass *pass)
{
	const struct pp_questions *questions = pass->questions;
	Dwarf_Addr base, start, end, trusted = end_of_discarded(pass);

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(&pass->unit, at, &base, &start, &end)) > 0;) {
		for (size_t i = pp_questions_from(questions,
						  OP_MAX(start, trusted));
		     start && i < questions->count &&
		     questions->at[i].address < end;
		     i++) {
			const struct pp_question *question = &questions->at[i];

			if (question->answer && !question->answer->file &&
			    !answer(pass, question))
				return false;
		}
	}
	return true;
}

/* False without memory. */
static bool answer_unit(struct pass *pass)
{
	if (!holds_question(pass) || !decode_unit(pass))
		return true;
	return answer_lines(pass) &&
	       (!pass->inlines ||
		pp_inlines_credit(pass->inlines, &pass->unit, pass->questions));
}

static int by_address(const void *left, const void *right)
{
	const struct pp_question *a = left, *b = right;

	return OP_COMPARE(a->address, b->address);
}

struct op_error *pp_dwarf_answer(struct pp_dwarf *dwarf,
				 struct pp_questions *questions)
{
	struct pp_reading *reading = dwarf->reading;
	OP_AUTO(pp_inlines_finish)
	struct pp_inlines inlines = { .split.reading = reading };
	struct pass pass = { .questions = questions,
			     .names = &reading->lines.names,
			     .inlines = reading->search->inlines ? &inlines :
								   NULL };
	Dwarf_CU *unit = NULL;
	int status;

	op_vec_sort(questions, by_address);
	while ((status = dwarf_get_units(dwarf->data, unit, &unit, NULL, NULL,
					 &pass.unit, NULL)) == 0)
		if (pass.unit.addr && !answer_unit(&pass))
			return op_error_nomem();
	if (!pp_inlines_add_symbols(&inlines))
		return op_error_nomem();
	if (status < 0)
		pass.damage = dwarf_errmsg(-1);
	return pass.damage ? failure(dwarf->path, pass.damage) : NULL;
}
