/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/shorten.h"

#include <ctype.h>
#include <string.h>

#include "libutil/text.h"

#define DEPTH_MAX 64
#define ARGUMENTS_MAX 5

#define ALLOCATOR "allocator<$1>"
#define PAIR_ALLOCATOR "allocator<pair<$1 const, $2>>"
#define TRAITS "char_traits<$1>"

/* The defaults by position, already shortened; $N is the Nth argument. */
static const struct standard_template {
	const char *names, *defaults[ARGUMENTS_MAX];
} templates[] = {
	{ " vector list forward_list deque ", { NULL, ALLOCATOR } },
	{ " set multiset ", { NULL, "less<$1>", ALLOCATOR } },
	{ " map multimap ", { NULL, NULL, "less<$1>", PAIR_ALLOCATOR } },
	{ " unordered_set unordered_multiset ",
	  { NULL, "hash<$1>", "equal_to<$1>", ALLOCATOR } },
	{ " unordered_map unordered_multimap ",
	  { NULL, NULL, "hash<$1>", "equal_to<$1>", PAIR_ALLOCATOR } },
	{ " queue stack ", { NULL, "deque<$1>" } },
	{ " priority_queue ", { NULL, "vector<$1>", "less<$1>" } },
	{ " unique_ptr ", { NULL, "default_delete<$1>" } },
	{ " istreambuf_iterator ostreambuf_iterator ", { NULL, TRAITS } },
	{ " basic_string basic_string_view basic_stringbuf basic_stringstream"
	  " basic_istringstream basic_ostringstream basic_ios basic_streambuf"
	  " basic_istream basic_ostream basic_iostream basic_filebuf"
	  " basic_ifstream basic_ofstream basic_fstream ",
	  { NULL, TRAITS, ALLOCATOR } },
};

/* An open bracket. Its pointers are into the text written so far. */
struct bracket {
	char opener;
	const struct standard_template *standard; /* or NULL */
	char *name;
	char *arguments[ARGUMENTS_MAX];
	size_t count;
};

/* Nothing grows, so @out never passes @in. */
struct shortener {
	const char *in;
	char *start, *out;
	bool in_std; /* the qualified name in hand began with std:: */
	struct bracket open[DEPTH_MAX];
	size_t depth;
};

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static void copy(struct shortener *s, size_t length)
{
	memmove(s->out, s->in, length);
	s->out += length;
	s->in += length;
}

static const struct standard_template *find_template(const char *name,
						     size_t length)
{
	char word[32];

	if (length + 3 > sizeof(word))
		return NULL;
	snprintf(word, sizeof(word), " %.*s ", (int)length, name);
	for (size_t i = 0; i < OP_COUNT(templates); i++)
		if (strstr(templates[i].names, word))
			return &templates[i];
	return NULL;
}

/* Whether the text from @at to @end is @pattern, with @b's arguments put in. */
static bool is_default(const struct bracket *b, const char *pattern,
		       const char *at, const char *end)
{
	for (; *pattern; pattern++) {
		const char *part = pattern;
		size_t length = 1;

		if (*pattern == '$') {
			size_t n = *++pattern - '1';

			part = b->arguments[n];
			length = b->arguments[n + 1] - strlen(", ") - part;
		}
		if (length > (size_t)(end - at) ||
		    memcmp(at, part, length) != 0)
			return false;
		at += length;
	}
	return at == end;
}

static void drop_defaults(struct shortener *s, struct bracket *b)
{
	for (; b->count > 1 && b->count <= ARGUMENTS_MAX; b->count--) {
		const char *pattern = b->standard->defaults[b->count - 1];
		char *last = b->arguments[b->count - 1];

		if (!pattern || !is_default(b, pattern, last, s->out))
			return;
		s->out = last - strlen(", ");
	}
}

/* "basic_X<char" becomes "X", and "basic_X<wchar_t" becomes "wX". */
static bool use_typedef(struct shortener *s, const struct bracket *b)
{
	const char *stem = op_skip_prefix(b->name, "basic_");
	bool wide = is_default(b, "wchar_t", b->arguments[0], s->out);

	if (!stem || !(wide || is_default(b, "char", b->arguments[0], s->out)))
		return false;

	size_t length = b->arguments[0] - 1 - stem;
	s->out = b->name;
	if (wide)
		*s->out++ = 'w';
	memmove(s->out, stem, length);
	s->out += length;
	return true;
}

static void open_bracket(struct shortener *s)
{
	struct bracket *b = &s->open[s->depth++];

	*b = (struct bracket){ .opener = *s->in, .name = s->out, .count = 1 };
	while (b->name > s->start && is_word(b->name[-1]))
		b->name--;
	if (b->opener == '<' && s->in_std)
		b->standard = find_template(b->name, s->out - b->name);
	copy(s, 1);
	b->arguments[0] = s->out;
}

static void close_template(struct shortener *s)
{
	struct bracket *b = &s->open[--s->depth];

	if (s->out[-1] == ' ')
		s->out--;
	if (b->standard)
		drop_defaults(s, b);
	if (b->standard && use_typedef(s, b))
		s->in++;
	else
		copy(s, 1);
}

static void next_argument(struct shortener *s, struct bracket *b)
{
	copy(s, strlen(", "));
	if (b->count < ARGUMENTS_MAX)
		b->arguments[b->count] = s->out;
	b->count++;
}

static void take_word(struct shortener *s)
{
	bool qualified = s->out > s->start && s->out[-1] == ':';
	size_t length = 0;

	if (!qualified && !s->in_std && op_skip_prefix(s->in, "std::")) {
		s->in += strlen("std::");
		s->in_std = true;
		return;
	}
	while (is_word(s->in[length]))
		length++;
	/* The signs of an operator's name are no brackets. */
	if (length == strlen("operator") && op_skip_prefix(s->in, "operator"))
		length += strspn(s->in + length, "<>=-,");
	copy(s, length);
}

static void take_sign(struct shortener *s)
{
	struct bracket *top = s->depth ? &s->open[s->depth - 1] : NULL;
	char sign = *s->in;

	if (sign == '<' || sign == '(')
		open_bracket(s);
	else if (top && top->opener == '<' && sign == '>')
		close_template(s);
	else if (top && op_skip_prefix(s->in, ", "))
		next_argument(s, top);
	else
		copy(s, 1);
	if (top && top->opener == '(' && sign == ')')
		s->depth--;
	s->in_std &= sign == ':';
}

void pp_shorten(char *name)
{
	struct shortener s;

	s.in = s.start = s.out = name;
	s.in_std = false;
	s.depth = 0;
	while (*s.in && s.depth < DEPTH_MAX) {
		const char *after =
			op_skip_prefix(s.in, "(anonymous namespace)::");

		if (after)
			s.in = after;
		else if (is_word(*s.in))
			take_word(&s);
		else
			take_sign(&s);
	}
	copy(&s, strlen(s.in) + 1);
}

void pp_drop_abi_marks(char *name)
{
	static const char *const marks[] = { "::__cxx11", "::__1",
					     "[abi:cxx11]" };
	char *out = name;

	for (const char *in = name; *in;) {
		const char *after = NULL;

		for (size_t i = 0; !after && i < OP_COUNT(marks); i++)
			after = op_skip_prefix(in, marks[i]);
		if (after && (*in == '[' || *after == ':'))
			in = after;
		else
			*out++ = *in++;
	}
	*out = '\0';
}
