/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/options.h"

#include <getopt.h>

#define OPTIONS_MAX 32
#define HELP_COLUMN 30

static const struct op_option *find(const struct op_option *table, int code)
{
	for (; table->name; table++)
		if (table->code == code)
			return table;
	return NULL;
}

/* Only the long form can be given an optional value. */
static int kind_of_argument(const struct op_option *option)
{
	if (!option->argument)
		return no_argument;
	return *option->argument == '[' ? optional_argument : required_argument;
}

static struct op_error *refuse(const struct op_option *option, const char *word)
{
	if (option && option->argument)
		return op_error_advise(
			op_error_new(0, NULL, "--%s needs a value",
				     option->name),
			"write --%s=%s", option->name, option->argument);
	if (option)
		return op_error_new(0, "see --help", "--%s takes no value",
				    option->name);
	if (optopt)
		return op_error_new(0, "see --help", "unknown option -%c",
				    optopt);
	return op_error_new(0, "see --help", "unknown or ambiguous option %s",
			    word);
}

struct op_error *op_options_next(const struct op_option *table, bool in_order,
				 int argc, char **argv,
				 const struct op_option **ret)
{
	struct option longs[OPTIONS_MAX + 1] = { 0 };
	char shorts[2 * OPTIONS_MAX + 3] = "+:", *end = shorts + 2;

	for (size_t i = 0; i < OPTIONS_MAX && table[i].name; i++) {
		int kind = kind_of_argument(&table[i]);

		longs[i] = (struct option){ table[i].name, kind, NULL,
					    table[i].code };
		if (table[i].code >= OP_OPTION_NO_LETTER)
			continue;
		*end++ = (char)table[i].code;
		if (kind == required_argument)
			*end++ = ':';
	}

	int code = getopt_long(argc, argv, shorts + !in_order, longs, NULL);
	*ret = find(table, code);
	if (*ret || code == -1)
		return NULL;
	return refuse(find(table, optopt), argv[optind - 1]);
}

void op_options_print(FILE *out, const struct op_option *table)
{
	for (; table->name; table++) {
		int width = table->code < OP_OPTION_NO_LETTER ?
				    fprintf(out, "  -%c, ", table->code) :
				    fprintf(out, "      ");

		width += fprintf(out, "--%s", table->name);
		if (kind_of_argument(table) == optional_argument)
			width += fprintf(out, "%s", table->argument);
		else if (table->argument)
			width += fprintf(out, "=%s", table->argument);
		fprintf(out, "%*s%s\n", OP_MAX(HELP_COLUMN - width, 1), "",
			table->help);
	}
}
