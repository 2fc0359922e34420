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
static bool ask(struct asking *asking, uint64_t address,
		struct pp_location *answer)
{
	return !translate(asking, &address) ||
	       op_vec_push(&asking->questions,
			   (struct pp_question){ address, answer });
}

static bool ask_all(struct asking *asking, const struct pp_cover *cover,
		    const struct pp_search *search)
{
	struct pp_image *image = cover->image;

	if (search->place_lines)
		op_vec_for_each(place, &cover->places)
			if (!ask(asking, (*place)->address,
				 &(*place)->location))
				return false;
	if (search->symbol_lines)
		for (size_t i = PP_NO_SYMBOL + 1; i < image->symbols.count; i++)
			if (!ask(asking, image->symbols.at[i].address,
				 &image->symbols.at[i].location))
				return false;
	return true;
}

struct op_error *pp_lines_find(struct pp_lines *lines,
			       const struct pp_cover *cover,
			       const struct pp_search *search)
{
	if (!lines->path)
		return NULL;

	OP_AUTO(pp_dwarf_close) struct pp_dwarf *dwarf = NULL;
	OP_TRY(pp_dwarf_open(lines->fd, lines->path, &dwarf));

	struct asking asking = { .lines = lines, .dwarf = dwarf };
	struct op_error *err = ask_all(&asking, cover, search) ?
				       pp_dwarf_answer(dwarf, &asking.questions,
						       &lines->names) :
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
}
