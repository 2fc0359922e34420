/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "libutil/text.h"

static struct op_error nomem = { .code = ENOMEM, .cause = "out of memory" };

struct op_error *op_error_nomem(void)
{
	return &nomem;
}

/* The formatted text, followed by ": @tail" unless that is NULL. */
static char *chain(const char *format, va_list args, const char *tail)
{
	OP_AUTO(free) char *head = op_vformat(format, args);

	if (!head || !tail)
		return OP_MOVE(head);
	return op_format("%s: %s", head, tail);
}

struct op_error *op_error_new(int code, const char *remedy, const char *format,
			      ...)
{
	struct op_error *err = calloc(1, sizeof(*err));
	if (!err)
		return &nomem;

	va_list args;
	va_start(args, format);
	err->cause = chain(format, args, code ? strerror(code) : NULL);
	va_end(args);
	if (!err->cause) {
		free(err);
		return &nomem;
	}
	err->code = code;
	err->remedy = remedy ? strdup(remedy) : NULL;
	return err;
}

/* Without memory for the new text, the old one is better than none. */
static void replace(char **text, char *with)
{
	if (with) {
		free(*text);
		*text = with;
	}
}

struct op_error *op_error_wrap(struct op_error *err, const char *format, ...)
{
	if (!err || err == &nomem)
		return err;

	va_list args;
	va_start(args, format);
	replace(&err->cause, chain(format, args, err->cause));
	va_end(args);
	return err;
}

struct op_error *op_error_mark(struct op_error *err, int code)
{
	if (err && err != &nomem)
		err->code = code;
	return err;
}

struct op_error *op_error_advise(struct op_error *err, const char *format, ...)
{
	if (!err || err == &nomem)
		return err;

	va_list args;
	va_start(args, format);
	replace(&err->remedy, op_vformat(format, args));
	va_end(args);
	return err;
}

void op_error_print(FILE *out, const char *prefix, const struct op_error *err)
{
	if (prefix)
		fprintf(out, "%s: ", prefix);
	op_print_text(out, err->cause);
	if (err->remedy) {
		fputs("; ", out);
		op_print_text(out, err->remedy);
	}
	fputc('\n', out);
}

int op_error_exit_status(const char *program, struct op_error *err)
{
	if (!err)
		return EXIT_SUCCESS;
	fflush(stdout);
	op_error_print(stderr, program, err);
	op_error_free(err);
	return EXIT_FAILURE;
}

void op_error_free(struct op_error *err)
{
	if (!err || err == &nomem)
		return;
	free(err->cause);
	free(err->remedy);
	free(err);
}

void op_warn(const struct op_warnings *to, struct op_error *warning)
{
	if (to && to->receive && warning)
		to->receive(to->context, warning);
	op_error_free(warning);
}

static void print_warning(void *prefix, const struct op_error *warning)
{
	op_error_print(stderr, prefix, warning);
}

struct op_warnings op_warnings_to_stderr(const char *prefix)
{
	return (struct op_warnings){ print_warning, (void *)prefix };
}
