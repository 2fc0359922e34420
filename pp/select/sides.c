/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/sides.h"

#include <string.h>

/* Each brace leads to the next. */
enum position {
	BEFORE,
	IN_FIRST,
	BETWEEN,
	IN_SECOND,
	AFTER
};

struct reader {
	enum position position;
	size_t words_in_first;
	struct pp_spec *first, *second;
	struct op_strings outside;
};

static void release_reader(struct reader *reader)
{
	op_strings_release(&reader->outside);
}
OP_DEFINE_AUTO_VALUE(struct reader, release_reader)

static struct op_error *invalid(const char *word, const char *why)
{
	return op_error_new(
		0,
		"write { SPEC... } { SPEC... }, with each brace a word of its own",
		"invalid profile specification '%s': %s", word, why);
}

static bool is_inside(const struct reader *reader)
{
	return reader->position == IN_FIRST || reader->position == IN_SECOND;
}

static struct op_error *open_brace(struct reader *reader, const char *word)
{
	if (is_inside(reader))
		return invalid(word, "braces do not nest");
	if (reader->position == AFTER)
		return invalid(word, "there are already two profiles");
	reader->position++;
	return NULL;
}

static struct op_error *close_brace(struct reader *reader, const char *word)
{
	if (!is_inside(reader))
		return invalid(word, "no brace is open");
	if (!reader->words_in_first)
		return invalid(word, "only the second profile may be empty");
	reader->position++;
	return NULL;
}

static struct op_error *read_word(struct reader *reader, const char *word)
{
	if (strcmp(word, "{") == 0)
		return open_brace(reader, word);
	if (strcmp(word, "}") == 0)
		return close_brace(reader, word);
	if (strcmp(word, "{}") == 0)
		return open_brace(reader, word) ?: close_brace(reader, word);
	if (word[0] == '{' ||
	    (!strchr(word, '{') && word[0] && word[strlen(word) - 1] == '}'))
		return invalid(word, "a brace touches another word");
	if (!is_inside(reader))
		return op_strings_add(&reader->outside, word) ?
			       NULL :
			       op_error_nomem();
	reader->words_in_first += reader->position == IN_FIRST;
	return pp_spec_add(reader->position == IN_FIRST ? reader->first :
							  reader->second,
			   word);
}

struct op_error *pp_sides_parse(const struct op_strings *words,
				struct pp_spec *first, struct pp_spec *second,
				bool *compared)
{
	OP_AUTO(release_reader)
	struct reader reader = { .first = first, .second = second };

	op_vec_for_each(word, words)
		OP_TRY(read_word(&reader, *word));
	if (is_inside(&reader))
		return invalid("{", "it is never closed");
	if (reader.position == BETWEEN)
		return invalid("}", "no second profile follows");
	*compared = reader.position == AFTER;
	if (*compared)
		OP_TRY(pp_spec_inherit(first, &reader.outside));
	return pp_spec_inherit(second, &reader.outside);
}
