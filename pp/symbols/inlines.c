// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/inlines.h"

#include <dwarf.h>
#include <string.h>

#include "libutil/text.h"

#define DEPTH_MAX 1024
#define ORIGINS_MAX 16

/* The innermost inlined call at a question's address; none if all zero. */
struct finding {
	size_t question;
	Dwarf_Die call;
};

/* One pass over the entries of a unit. */
struct walk {
	const struct pp_questions *questions;
	Dwarf_Die *unit; /* the one that has the line table */
	bool split;
	Dwarf_Addr bias;
	struct op_map findings; /* by question */
	bool starved;
};

static void note(struct walk *walk, size_t question, Dwarf_Die *die)
{
	struct finding *finding = op_map_ensure(
		&walk->findings, &question, sizeof(question), sizeof(*finding));

	if (!finding)
		walk->starved = true;
	else if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
		*finding = (struct finding){ question, *die };
	else
		*finding = (struct finding){ .question = question };
}

/* Note @die for the questions that it holds; false if there are none. */
static bool claim(struct walk *walk, Dwarf_Die *die)
{
	const struct pp_questions *questions = walk->questions;
	Dwarf_Addr base, start, end;
	bool any = false;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		start += walk->bias;
		end += walk->bias;
		/* At 0 is code that the linker has discarded. */
		for (size_t i = pp_questions_from(questions, start);
		     start && i < questions->count &&
		     questions->at[i].address < end;
		     i++, any = true)
			note(walk, i, die);
	}
	return any;
}

/*
 * A function without samples is entered all the same, since the code of its
 * lambdas and nested functions lies outside it.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_children(struct walk *walk, Dwarf_Die *parent, bool sampled,
			   int depth)
{
	Dwarf_Die die;
	if (depth > DEPTH_MAX || dwarf_child(parent, &die) != 0)
		return;

	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			visit_children(walk, &die, claim(walk, &die),
				       depth + 1);
		else if (tag != DW_TAG_inlined_subroutine ||
			 (sampled && claim(walk, &die)))
			visit_children(walk, &die, sampled, depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static const char *text_of(Dwarf_Die *die, int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute link;

	for (int i = 0; i < ORIGINS_MAX; i++)
		if (!dwarf_formref_die(
			    dwarf_attr(&die, DW_AT_abstract_origin, &link) ?:
				    dwarf_attr(&die, DW_AT_specification,
					       &link),
			    &die))
			break;
	return die;
}

/* What @scope adds to the names inside it, or NULL. */
static const char *scope_name(Dwarf_Die *scope)
{
	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return text_of(scope, DW_AT_name) ?: "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return text_of(scope, DW_AT_name) ?: "{unnamed type}";
	case DW_TAG_subprogram:
		return text_of(scope, DW_AT_name);
	default:
		return NULL;
	}
}

/* The child of @scope that is @die or holds it: the last one not after it. */
static bool enter(Dwarf_Die *scope, Dwarf_Die *die)
{
	Dwarf_Off offset = dwarf_dieoffset(die);
	Dwarf_Die next;

	if (dwarf_child(scope, &next) != 0)
		return false;
	do
		*scope = next;
	while (dwarf_siblingof(scope, &next) == 0 &&
	       dwarf_dieoffset(&next) <= offset);
	return dwarf_dieoffset(scope) < offset;
}

/* gcc gives no mangled name to C++ that has internal linkage. */
static char *qualify(Dwarf_Die *call, const char *name)
{
	Dwarf_Die declaration = declaration_of(*call), scope;
	OP_AUTO(free) char *prefix = strdup("");

	if (!dwarf_diecu(&declaration, &scope, NULL, NULL))
		return strdup(name);
	while (prefix && enter(&scope, &declaration)) {
		OP_AUTO(free) char *outer = OP_MOVE(prefix);
		const char *part = scope_name(&scope);

		prefix = part ? op_format("%s%s::", outer, part) :
				OP_MOVE(outer);
	}
	return prefix ? op_format("%s%s", prefix, name) : NULL;
}

static struct pp_location declared_at(struct pp_lines *lines,
				      const struct walk *walk, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Die holder = *walk->unit;
	Dwarf_Files *files;
	Dwarf_Word index;
	int line = 0;

	if (dwarf_formudata(dwarf_attr_integrate(call, DW_AT_decl_file,
						 &attribute),
			    &index) != 0 ||
	    (!walk->split && !dwarf_cu_die(attribute.cu, &holder, NULL, NULL,
					   NULL, NULL, NULL, NULL)) ||
	    dwarf_getsrcfiles(&holder, &files, NULL) != 0)
		return (struct pp_location){ 0 };

	const char *name = dwarf_filesrc(files, index, NULL, NULL);
	OP_AUTO(free)
	char *whole = name ? pp_dwarf_whole_name(&holder, name) : NULL;
	dwarf_decl_line(call, &line);
	return (struct pp_location){ pp_lines_keep(lines, whole), line };
}

static bool add_symbol(struct pp_reading *reading, struct pp_symbol symbol,
		       Dwarf_Die *call, bool mangled)
{
	OP_AUTO(free)
	char *name = mangled ? strdup(symbol.name) : qualify(call, symbol.name);

	symbol.name = pp_lines_keep(&reading->lines, name);
	return symbol.name && op_vec_push(&reading->image->symbols, symbol);
}

/* Units spell a header's directory in different ways. */
static size_t *index_of(struct pp_inlines *inlines,
			const struct pp_symbol *symbol)
{
	OP_AUTO(free)
	char *key = op_format("%s/%u/%s",
			      op_base_name(symbol->location.file ?: ""),
			      symbol->location.line, symbol->name);

	return key ? op_map_ensure(&inlines->symbols, key, strlen(key),
				   sizeof(size_t)) :
		     NULL;
}

static bool credit(struct pp_inlines *inlines, const struct walk *walk,
		   Dwarf_Die *call, struct pp_place *place)
{
	struct pp_reading *reading = inlines->split.reading;
	struct pp_image *image = reading->image;
	const char *mangled = text_of(call, DW_AT_linkage_name) ?:
				      text_of(call, DW_AT_MIPS_linkage_name);
	struct pp_symbol symbol = {
		.name = mangled ?: text_of(call, DW_AT_name),
		.address = place->address,
		.location = declared_at(&reading->lines, walk, call),
		.inlined = true,
	};
	if (!symbol.name || !symbol.name[0])
		return true;

	size_t *index = index_of(inlines, &symbol);
	if (!index || (!*index && !add_symbol(reading, symbol, call, mangled)))
		return false;
	place->symbol = *index = *index ?: image->symbols.count - 1;

	uint64_t *first = &image->symbols.at[*index].address;
	*first = OP_MIN(*first, place->address);
	return true;
}

/* The unit that has the entries for @walk's, or NULL. */
static Dwarf_Die *entries_of(struct pp_inlines *inlines, struct walk *walk)
{
	walk->split = dwarf_hasattr(walk->unit, DW_AT_dwo_name) ||
		      dwarf_hasattr(walk->unit, DW_AT_GNU_dwo_name);
	if (!walk->split)
		return walk->unit;

	OP_AUTO(op_error_free)
	struct op_error *err = pp_split_open(&inlines->split, walk->unit);
	if (err) {
		inlines->missing = inlines->missing ?: OP_MOVE(err);
		return NULL;
	}
	walk->bias = inlines->split.bias;
	return &inlines->split.unit;
}

bool pp_inlines_credit(struct pp_inlines *inlines, Dwarf_Die *unit,
		       const struct pp_questions *questions)
{
	struct walk walk = { .questions = questions, .unit = unit };
	Dwarf_Die *entries = entries_of(inlines, &walk);

	if (entries)
		visit_children(&walk, entries, false, 0);
	op_map_for_each(entry, &walk.findings) {
		struct finding *finding = entry->value;
		struct pp_place *place = questions->at[finding->question].place;

		if (finding->call.addr && place &&
		    !credit(inlines, &walk, &finding->call, place))
			walk.starved = true;
	}
	op_map_release(&walk.findings, free);
	return !walk.starved;
}

void pp_inlines_finish(struct pp_inlines *inlines)
{
	op_warn(inlines->split.reading->warnings, inlines->missing);
	op_map_release(&inlines->symbols, free);
	pp_split_release(&inlines->split);
}
