// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/inlines.h"

#include <dwarf.h>
#include <string.h>

#include "libutil/text.h"

#define DEPTH_MAX 1024
#define ORIGINS_MAX 16

static const char *text_of(Dwarf_Die *die, int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* An inlined call that holds a question. Call N is calls.at[N - 1]. */
struct call {
	Dwarf_Die die;
	uint32_t outer; /* the one whose code makes it; 0 for a real function */
	uint32_t symbol; /* of its callee; 0 until that is needed */
};

/* One pass over the entries of a unit. */
struct walk {
	const struct pp_questions *questions;
	Dwarf_Die *unit; /* the one that has the line table */
	bool split;
	Dwarf_Addr bias;
	OP_VEC(struct call) calls;
	struct op_map findings; /* the innermost call, or 0, by question */
	struct op_tally inlinings; /* by call and real symbol */
	bool starved;
};

static void note(struct walk *walk, size_t question, uint32_t call)
{
	uint32_t *finding = op_map_ensure(&walk->findings, &question,
					  sizeof(question), sizeof(*finding));

	if (finding)
		*finding = call;
	else
		walk->starved = true;
}

/* Note @call for the questions that @die holds; false if there are none. */
static bool claim(struct walk *walk, Dwarf_Die *die, uint32_t call)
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
			note(walk, i, call);
	}
	return any;
}

/* The number of the inlined call @die; 0 if it holds no question. */
static uint32_t claim_call(struct walk *walk, Dwarf_Die *die, uint32_t outer)
{
	if (!op_vec_push(&walk->calls, (struct call){ *die, outer, 0 })) {
		walk->starved = true;
		return 0;
	}
	if (claim(walk, die, walk->calls.count))
		return walk->calls.count;
	walk->calls.count--;
	return 0;
}

/*
 * A function without samples is entered all the same, since the code of its
 * lambdas and nested functions lies outside it.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void visit_children(struct walk *walk, Dwarf_Die *parent, bool sampled,
			   uint32_t outer, int depth)
{
	Dwarf_Die die;
	if (depth > DEPTH_MAX || dwarf_child(parent, &die) != 0)
		return;

	do {
		int tag = dwarf_tag(&die);
		uint32_t call = sampled && tag == DW_TAG_inlined_subroutine ?
					claim_call(walk, &die, outer) :
					0;

		if (tag == DW_TAG_subprogram)
			visit_children(walk, &die, claim(walk, &die, 0), 0,
				       depth + 1);
		else if (tag != DW_TAG_inlined_subroutine || call)
			visit_children(walk, &die, sampled, call ?: outer,
				       depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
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

/* What the attributes @file_name and @line_name of @call say. */
static struct pp_location location_of(struct pp_lines *lines,
				      const struct walk *walk, Dwarf_Die *call,
				      int file_name, int line_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die holder = *walk->unit;
	Dwarf_Files *files;
	Dwarf_Word index, line = 0;

	if (dwarf_formudata(dwarf_attr_integrate(call, file_name, &attribute),
			    &index) != 0 ||
	    (!walk->split && !dwarf_cu_die(attribute.cu, &holder, NULL, NULL,
					   NULL, NULL, NULL, NULL)) ||
	    dwarf_getsrcfiles(&holder, &files, NULL) != 0)
		return (struct pp_location){ 0 };

	const char *name = dwarf_filesrc(files, index, NULL, NULL);
	OP_AUTO(free)
	char *whole = name ? pp_dwarf_whole_name(&holder, name) : NULL;
	dwarf_formudata(dwarf_attr_integrate(call, line_name, &attribute),
			&line);
	return (struct pp_location){ pp_lines_keep(lines, whole), line };
}

static bool add_symbol(struct pp_inlines *inlines, struct pp_symbol symbol,
		       Dwarf_Die *call, bool mangled)
{
	OP_AUTO(free)
	char *name = mangled ? strdup(symbol.name) : qualify(call, symbol.name);

	symbol.name = pp_lines_keep(&inlines->split.reading->lines, name);
	return symbol.name && op_vec_push(&inlines->added, symbol);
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

/* A callee without a name gets no symbol. False without memory. */
static bool name_callee(struct pp_inlines *inlines, const struct walk *walk,
			struct call *call)
{
	struct pp_reading *reading = inlines->split.reading;
	Dwarf_Die *die = &call->die;
	const char *mangled = text_of(die, DW_AT_linkage_name) ?:
				      text_of(die, DW_AT_MIPS_linkage_name);
	struct pp_symbol symbol = {
		.name = mangled ?: text_of(die, DW_AT_name),
		.address = UINT64_MAX,
		.location = location_of(&reading->lines, walk, die,
					DW_AT_decl_file, DW_AT_decl_line),
		.inlined = true,
	};
	if (!symbol.name || !symbol.name[0])
		return true;

	size_t *index = index_of(inlines, &symbol);
	if (!index || (!*index && !add_symbol(inlines, symbol, die, mangled)))
		return false;
	if (!*index)
		*index = reading->image->symbols.count + inlines->added.count -
			 1;
	call->symbol = *index;
	return true;
}

/* Record that call @number is made where @place is so far, in the symbol @real.
 */
static bool add_inlining(struct pp_reading *reading, struct walk *walk,
			 uint32_t number, uint32_t real, struct pp_place *place)
{
	struct pp_image *image = reading->image;
	uint64_t key = (uint64_t)number << 32 | real;
	struct pp_inlining inlining = { place->symbol,
					place->inlined_at,
					{ 0 } };

	place->inlined_at = op_tally_get(&walk->inlinings, key);
	if (place->inlined_at)
		return true;
	if (reading->search->place_lines)
		inlining.location = location_of(&reading->lines, walk,
						&walk->calls.at[number - 1].die,
						DW_AT_call_file,
						DW_AT_call_line);
	if (!op_vec_push(&image->inlinings, inlining))
		return false;
	place->inlined_at = image->inlinings.count;
	return op_tally_add(&walk->inlinings, key, place->inlined_at);
}

/* Move @place into the callee of call @number. False without memory. */
/* NOLINTNEXTLINE(misc-no-recursion): calls nest to DEPTH_MAX at most. */
static bool credit(struct pp_inlines *inlines, struct walk *walk,
		   uint32_t number, struct pp_place *place)
{
	struct pp_reading *reading = inlines->split.reading;
	struct call *call = &walk->calls.at[number - 1];
	bool chain = reading->search->inline_calls;
	uint32_t real = place->symbol;

	if (!call->symbol && !name_callee(inlines, walk, call))
		return false;
	if (call->outer && (chain || !call->symbol) &&
	    !credit(inlines, walk, call->outer, place))
		return false;
	if (!call->symbol)
		return true;
	if (chain && !add_inlining(reading, walk, number, real, place))
		return false;
	place->symbol = call->symbol;

	struct pp_symbol *symbol =
		&inlines->added
			 .at[call->symbol - reading->image->symbols.count];
	symbol->address = OP_MIN(symbol->address, place->address);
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
	size_t real_symbols = inlines->split.reading->image->symbols.count;

	if (entries)
		visit_children(&walk, entries, false, 0, 0);
	op_map_for_each(entry, &walk.findings) {
		uint32_t call = *(uint32_t *)entry->value;
		size_t question;

		memcpy(&question, entry->key, sizeof(question));

		/* Several units may describe code that the linker kept once. */
		struct pp_place *place = questions->at[question].place;
		if (call && call <= walk.calls.count && place &&
		    place->symbol < real_symbols &&
		    !credit(inlines, &walk, call, place))
			walk.starved = true;
	}
	op_map_release(&walk.findings, free);
	op_tally_release(&walk.inlinings);
	op_vec_release(&walk.calls);
	return !walk.starved;
}

bool pp_inlines_add_symbols(struct pp_inlines *inlines)
{
	op_vec_for_each(symbol, &inlines->added)
		if (!op_vec_push(&inlines->split.reading->image->symbols,
				 *symbol))
			return false;
	return true;
}

void pp_inlines_finish(struct pp_inlines *inlines)
{
	op_warn(inlines->split.reading->warnings, inlines->missing);
	op_map_release(&inlines->symbols, free);
	op_vec_release(&inlines->added);
	pp_split_release(&inlines->split);
}
