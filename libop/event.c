/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/event.h"

#include <ctype.h>
#include <string.h>

#include "libutil/text.h"

enum field {
	NAME,
	COUNT,
	MASK,
	KERNEL,
	USER,
	FIELDS
};

static bool copy_word(char *out, const char *text)
{
	size_t length = strlen(text);

	if (!length || length >= OP_EVENT_WORD_MAX)
		return false;
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_-.,/=", *at))
			return false;
	memcpy(out, text, length + 1);
	return true;
}

static bool parse_switch(const char *text, bool *ret)
{
	*ret = !op_text_equal(text, "0");
	return !text || !*ret || strcmp(text, "1") == 0;
}

/* What is wrong with the fields, of which the absent are NULL; or NULL. */
static const char *parse_fields(char *const *field, struct op_event_spec *spec)
{
	if (!field[NAME] || !copy_word(spec->name, field[NAME]))
		return "NAME must be a word";
	if (field[COUNT] && !op_parse_u64(field[COUNT], 0, &spec->count))
		return "COUNT must be a number";
	/* The classic tools file the timer's samples under a count of 0. */
	if (field[COUNT] && !spec->count &&
	    strcmp(spec->name, OP_EVENT_TIMER) != 0)
		return "COUNT must be positive";
	if (field[MASK] && !copy_word(spec->mask, field[MASK]))
		return "MASK must be a number or a name";
	if (!parse_switch(field[KERNEL], &spec->kernel) ||
	    !parse_switch(field[USER], &spec->user))
		return "KERNEL and USER must be 0 or 1";
	if (!spec->kernel && !spec->user)
		return "KERNEL and USER cannot both be 0";
	return NULL;
}

struct op_error *op_event_parse(const char *text, struct op_event_spec *ret)
{
	OP_AUTO(free) char *copy = strdup(text);
	if (!copy)
		return op_error_nomem();

	char *field[FIELDS], *rest = copy;
	for (size_t i = 0; i < FIELDS; i++)
		field[i] = strsep(&rest, ":");

	struct op_event_spec spec = { 0 };
	const char *fault = rest ? "it has too many fields" :
				   parse_fields(field, &spec);
	if (fault)
		return op_error_new(0,
				    "write NAME[:COUNT[:MASK[:KERNEL[:USER]]]]",
				    "bad event '%s': %s", text, fault);
	*ret = spec;
	return NULL;
}

/* A comma between the slashes of PMU/TERM,TERM/ belongs to the event. */
static size_t event_length(const char *list)
{
	bool in_terms = false;
	size_t length = 0;

	for (; list[length] && (in_terms || list[length] != ','); length++)
		in_terms ^= list[length] == '/';
	return length;
}

struct op_error *op_event_split(const char *list, struct op_strings *texts)
{
	if (!list[strspn(list, ",")])
		return op_error_new(0, "ophelp lists the events",
				    "--events names no event");
	do {
		size_t length = event_length(list);
		OP_AUTO(free) char *text = strndup(list, length);

		if (!text || (length && !op_strings_add(texts, text)))
			return op_error_nomem();
		list += length;
	} while (*list++);
	return NULL;
}

int op_event_fold(char letter)
{
	return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool op_event_names_match(const char *a, const char *b)
{
	while (*a && op_event_fold(*a) == op_event_fold(*b))
		a++, b++;
	return !*a && !*b;
}
