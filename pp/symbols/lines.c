/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "pp/symbols/lines_dwarf.h"

struct op_error *pp_lines_use(struct pp_lines *lines, int fd, const char *path)
{
	OP_AUTO(close) int own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (own < 0)
		return op_error_new(errno, NULL, "cannot read %s", path);

	lines->path = strdup(path);
	if (!lines->path)
		return op_error_nomem();
	lines->fd = op_move_fd(&own);
	return NULL;
}

bool pp_lines_add_span(struct pp_lines *lines, const char *section,
		       uint64_t start, uint64_t size)
{
	struct pp_span span = { strdup(section), start, size };

	if (span.section && op_vec_push(&lines->spans, span))
		return true;
	free(span.section);
	return false;
}

const char *pp_lines_keep(struct pp_lines *lines, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 0;
	char *copy = text ? op_map_ensure(&lines->texts, text, size, size) :
			    NULL;

	return copy ? memcpy(copy, text, size) : NULL;
}

struct asking {
	const struct pp_lines *lines;
	struct pp_dwarf *dwarf;
	struct pp_questions questions;
	/* The span used last, and where its section is if the file has it. */
	const struct pp_span *span;
	uint64_t base;
	bool based;
};

static bool translate(struct asking *asking, uint64_t *address)
{
	op_vec_for_each(span, &asking->lines->spans) {
		if (*address - span->start >= span->size)
			continue;
		if (span != asking->span)
			asking->based = pp_dwarf_section(
				asking->dwarf, span->section, &asking->base);
		asking->span = span;
		*address += asking->base - span->start;
		return asking->based;
	}
	return !asking->lines->spans.count;
}

/* False without memory. */
static bool ask(struct asking *asking, struct pp_question question)
{
	return !translate(asking, &question.address) ||
	       op_vec_push(&asking->questions, question);
}

static bool ask_of_places(struct asking *asking,
			  const struct pp_reading *reading)
{
	const struct pp_search *search = reading->search;

	if (!search->place_lines && !search->inlines)
		return true;
	op_vec_for_each(at, &reading->cover.places) {
		struct pp_place *place = *at;
		struct pp_question question = {
			place->address,
			search->place_lines ? &place->location : NULL, place
		};

		if (!ask(asking, question))
			return false;
	}
	return true;
}

static bool wants_line(const struct pp_reading *reading,
		       const struct pp_symbol *symbol)
{
	return !reading->search->only_of_namesakes ||
	       (symbol->namesakes &&
		reading->image->record->kind == ODB_IMAGE_FILE);
}

static bool wants_any_line(const struct pp_reading *reading)
{
	op_vec_for_each(symbol, &reading->image->symbols)
		if (wants_line(reading, symbol))
			return true;
	return false;
}

static bool ask_of_symbols(struct asking *asking,
			   const struct pp_reading *reading)
{
	struct pp_image *image = reading->image;

	if (!reading->search->symbol_lines)
		return true;
	for (size_t i = PP_NO_SYMBOL + 1; i < image->symbols.count; i++) {
		struct pp_symbol *symbol = &image->symbols.at[i];

		if (wants_line(reading, symbol) &&
		    !ask(asking,
			 (struct pp_question){ symbol->address,
					       &symbol->location, NULL }))
			return false;
	}
	return true;
}

/* Whether the report may show a sample of the image. */
static bool is_shown(const struct pp_reading *reading)
{
	const struct pp_search *search = reading->search;
	const struct pp_image *image = reading->image;

	if (search->only_of_namesakes)
		return false;
	op_vec_for_each(place, &image->places)
		if (!search->shows ||
		    search->shows(search->view,
				  image->symbols.at[place->symbol].name))
			return true;
	return false;
}

struct op_error *pp_lines_find(struct pp_reading *reading)
{
	struct pp_lines *lines = &reading->lines;
	if (!lines->path)
		return lines->absence && is_shown(reading) ?
			       OP_MOVE(lines->absence) :
			       NULL;

	if (reading->search->only_of_namesakes && !wants_any_line(reading))
		return NULL;

	OP_AUTO(pp_dwarf_close) struct pp_dwarf *dwarf = NULL;
	OP_TRY(pp_dwarf_open(reading, &dwarf));

	struct asking asking = { .lines = lines, .dwarf = dwarf };
	bool asked = ask_of_places(&asking, reading) &&
		     ask_of_symbols(&asking, reading);
	struct op_error *err =
		asked ? pp_dwarf_answer(dwarf, &asking.questions) :
			op_error_nomem();
	op_vec_release(&asking.questions);
	return err;
}

void pp_lines_release(struct pp_lines *lines)
{
	if (lines->path)
		close(lines->fd);
	free(lines->path);
	op_vec_for_each(span, &lines->spans)
		free(span->section);
	op_vec_release(&lines->spans);
	op_map_release(&lines->names, free);
	op_map_release(&lines->texts, free);
	op_error_free(lines->absence);
}
