/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/assignment.h"

#include <string.h>

#include "libutil/text.h"

#define ALPHANUMERIC \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A value is never longer than its spelling, so @out needs no bound. */
struct reader {
	const char *at;
	char *out;
};

/* Editors and web pages leave blanks that cannot be told from spaces. */
static const char *skip_blanks(const char *at)
{
	for (;;) {
		at += strspn(at, " \t\f\v");

		const char *next = op_skip_prefix(at, NO_BREAK_SPACE) ?:
					   op_skip_prefix(at, BYTE_ORDER_MARK);
		if (!next)
			return at;
		at = next;
	}
}

static struct op_error *unclosed(void)
{
	return op_error_new(0, "close it on the same line",
			    "a quote is not closed");
}

static struct op_error *not_expanded(char c)
{
	return op_error_new(
		0,
		"write the value out, in single quotes if it has that character",
		"'%c' means something to a shell, but this file is never run",
		c);
}

static struct op_error *read_single_quoted(struct reader *r)
{
	const char *end = strchr(r->at, '\'');

	if (!end)
		return unclosed();
	r->out = mempcpy(r->out, r->at, end - r->at);
	r->at = end + 1;
	return NULL;
}

static struct op_error *read_double_quoted(struct reader *r)
{
	for (; *r->at != '"'; r->at++) {
		if (!*r->at)
			return unclosed();
		if (strchr("$`", *r->at))
			return not_expanded(*r->at);
		if (*r->at == '\\' && r->at[1] && strchr("$`\"\\", r->at[1]))
			r->at++;
		*r->out++ = *r->at;
	}
	r->at++;
	return NULL;
}

/* The inside of $'...', in which any byte but NUL can be written as \xNN. */
static struct op_error *read_escaped(struct reader *r)
{
	while (*r->at != '\'') {
		char digits[3] = "";
		uint64_t byte = 0;

		if (!*r->at)
			return unclosed();
		if (*r->at != '\\') {
			*r->out++ = *r->at++;
			continue;
		}
		if (r->at[1] == 'x' && strnlen(r->at, 4) == 4)
			memcpy(digits, r->at + 2, 2);
		if (!op_parse_u64(digits, 16, &byte) || !byte)
			return op_error_new(0, "write each such byte as \\xNN",
					    "unknown escape in $'...'");
		*r->out++ = (char)byte;
		r->at += 4;
	}
	r->at++;
	return NULL;
}

static struct op_error *read_piece(struct reader *r)
{
	char c = *r->at++;

	if (c == '\'')
		return read_single_quoted(r);
	if (c == '"')
		return read_double_quoted(r);
	if (c == '$' && *r->at == '\'') {
		r->at++;
		return read_escaped(r);
	}
	if (strchr("$`;", c))
		return not_expanded(c);
	/* Lists keep their own escape, which is "\,". */
	if (c == '\\' && *r->at && *r->at != ',')
		c = *r->at++;
	*r->out++ = c;
	return NULL;
}

static bool value_ends(const char *at, const char **comment)
{
	const char *next = skip_blanks(at);

	if (*next == ';')
		next = skip_blanks(next + 1);
	*comment = *next == '#' && next > at ? next : NULL;
	return !*next || *comment;
}

/* U+2018 to U+201F, which would pass for the start of a relative path. */
static bool is_curly_quote(const char *at)
{
	const char *last = op_skip_prefix(at, "\xe2\x80");

	return last && ((unsigned char)*last & 0xf8) == 0x98;
}

static struct op_error *read_value(const char *text, struct op_assignment *ret)
{
	ret->value = calloc(1, strlen(text) + 1);
	if (!ret->value)
		return op_error_nomem();
	if (value_ends(text, &ret->comment))
		return NULL;

	struct reader r = { skip_blanks(text), ret->value };
	if (*r.at == '~')
		return not_expanded('~');
	if (is_curly_quote(r.at))
		return op_error_new(0, "use ' or \"",
				    "the value is in curly quotes");
	do {
		OP_TRY(read_piece(&r));
	} while (!value_ends(r.at, &ret->comment));
	return NULL;
}

struct op_error *op_assignment_parse(const char *line,
				     struct op_assignment *ret)
{
	const char *key = skip_blanks(line);
	const char *exported = op_skip_prefix(key, "export");

	*ret = (struct op_assignment){ 0 };
	if (!*key || *key == '#')
		return NULL;
	if (exported && skip_blanks(exported) > exported)
		key = skip_blanks(exported);

	size_t length = strspn(key, ALPHANUMERIC "_[]");
	const char *sign = skip_blanks(key + length);
	if (length && !(ret->key = strndup(key, length)))
		return op_error_nomem();
	if (!length || *sign != '=')
		return op_error_new(0, "correct or remove the line",
				    "'%.60s' is not KEY=VALUE", key);
	return read_value(sign + 1, ret);
}

void op_assignment_release(struct op_assignment *assignment)
{
	free(assignment->key);
	free(assignment->value);
	*assignment = (struct op_assignment){ 0 };
}

static bool needs_escape(unsigned char c)
{
	return c < ' ' || c == 0x7f || c == '\'';
}

static void print_escaped(FILE *out, const char *value)
{
	fputs("$'", out);
	for (; *value; value++)
		fprintf(out,
			needs_escape(*value) || *value == '\\' ? "\\x%02x" :
								 "%c",
			(unsigned char)*value);
	fputc('\'', out);
}

void op_assignment_print(FILE *out, const char *key, const char *value)
{
	const char *odd = value;

	while (*odd && !needs_escape(*odd))
		odd++;
	fprintf(out, "%s=", key);
	if (*odd)
		print_escaped(out, value);
	else if (value[strspn(value, ALPHANUMERIC "-_:,./+@")])
		fprintf(out, "'%s'", value);
	else
		fputs(value, out);
}
