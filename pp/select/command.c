/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/command.h"

#include <popt.h>
#include <string.h>

#include "libop/version.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/select/list.h"

OP_DEFINE_AUTO(struct poptContext_s, poptFreeContext)

/* popt returns an option's index in @bindings, plus FIRST_OPTION. */
enum {
	VERSION_OPTION = 1,
	HELP_OPTION,
	USAGE_OPTION,
	FIRST_OPTION
};

struct binding {
	const struct pp_option *option;
	void *field;
};

struct parser {
	struct pp_command *command;
	OP_VEC(struct poptOption) table;
	OP_VEC(struct binding) bindings;
	struct op_strings words;
};

static void release_parser(struct parser *parser)
{
	op_vec_release(&parser->table);
	op_vec_release(&parser->bindings);
	op_strings_release(&parser->words);
}
OP_DEFINE_AUTO_VALUE(struct parser, release_parser)

static bool is_optional(const struct pp_option *option)
{
	return option->argument && option->argument[0] == '?';
}

static bool add_option(struct parser *parser, const struct pp_option *option,
		       char *target)
{
	struct binding binding = { option, target + option->offset };
	struct poptOption row = {
		.longName = option->name,
		.shortName = option->letter,
		.argInfo = option->argument ? POPT_ARG_STRING : POPT_ARG_NONE,
		.val = FIRST_OPTION + parser->bindings.count,
		.descrip = option->help,
		.argDescrip = option->argument,
	};

	if (is_optional(option)) {
		row.argInfo |= POPT_ARGFLAG_OPTIONAL;
		row.argDescrip++;
	}
	return op_vec_push(&parser->table, row) &&
	       op_vec_push(&parser->bindings, binding);
}

static bool build_table(struct parser *parser,
			const struct pp_option_group *groups, size_t count)
{
	static const struct poptOption last[] = {
		{ "version", 'v', POPT_ARG_NONE, NULL, VERSION_OPTION,
		  "show the version", NULL },
		{ "help", '?', POPT_ARG_NONE, NULL, HELP_OPTION,
		  "show this help", NULL },
		{ "usage", 0, POPT_ARG_NONE, NULL, USAGE_OPTION,
		  "list the options briefly", NULL },
		{ 0 },
	};

	for (size_t i = 0; i < count; i++)
		for (const struct pp_option *o = groups[i].options; o->name;
		     o++)
			if (!add_option(parser, o, groups[i].target))
				return false;
	for (size_t i = 0; i < OP_COUNT(last); i++)
		if (!op_vec_push(&parser->table, last[i]))
			return false;
	return true;
}

static bool lacks_optional_value(const struct parser *parser, const char *word)
{
	const char *name = op_skip_prefix(word, "--");

	op_vec_for_each(binding, &parser->bindings)
		if (is_optional(binding->option) &&
		    op_text_equal(name, binding->option->name))
			return true;
	return false;
}

/* popt would take the next word for an optional value, so give an empty one. */
static bool copy_words(struct parser *parser)
{
	bool options = true;

	for (int i = 0; i < parser->command->argc; i++) {
		const char *word = parser->command->argv[i];
		bool bare = options && lacks_optional_value(parser, word);
		OP_AUTO(free)
		char *copy = op_format("%s%s", word, bare ? "=" : "");

		if (!copy || !op_strings_add(&parser->words, copy))
			return false;
		options = options && strcmp(word, "--") != 0;
	}
	return op_vec_push(&parser->words, NULL);
}

static struct op_error *apply(const struct binding *binding, poptContext popt)
{
	const struct pp_option *option = binding->option;

	if (!option->argument && option->set)
		return option->set(binding->field, NULL);
	if (!option->argument) {
		*(bool *)binding->field = true;
		return NULL;
	}

	OP_AUTO(free) char *value = poptGetOptArg(popt);
	if ((!value || !value[0]) && is_optional(option))
		return option->set(binding->field, NULL);
	if (!value || !value[0])
		return op_error_new(0, "give one, or leave the option out",
				    "--%s has no value", option->name);
	return op_error_wrap(option->set(binding->field, value), "--%s",
			     option->name);
}

static struct op_error *answer(struct pp_command *command, poptContext popt,
			       int option)
{
	if (option == VERSION_OPTION)
		op_print_version(command->out, command->program);
	else if (option == HELP_OPTION)
		poptPrintHelp(popt, command->out, 0);
	else
		poptPrintUsage(popt, command->out, 0);
	command->answered = true;
	return op_output_flush(command->out, "standard output");
}

static struct op_error *read_options(const struct parser *parser,
				     poptContext popt)
{
	int got;

	while ((got = poptGetNextOpt(popt)) >= FIRST_OPTION)
		OP_TRY(apply(&parser->bindings.at[got - FIRST_OPTION], popt));
	if (got > 0)
		return answer(parser->command, popt, got);
	if (got == -1)
		return NULL;
	return op_error_advise(op_error_new(0, NULL, "%s: %s",
					    poptBadOption(popt, 0),
					    poptStrerror(got)),
			       "see %s --help", parser->command->program);
}

static const char *synopsis_of(const struct pp_option *option)
{
	while (option->name)
		option++;
	return option->help ?: "[OPTION...] [SPECIFICATION...]";
}

struct op_error *pp_command_read(struct pp_command *command,
				 const struct pp_option_group *groups,
				 size_t count, struct op_strings *words)
{
	OP_AUTO(release_parser) struct parser parser = { .command = command };
	if (!build_table(&parser, groups, count) || !copy_words(&parser))
		return op_error_nomem();

	OP_AUTO(poptFreeContext)
	poptContext popt = poptGetContext(NULL, command->argc,
					  (const char **)parser.words.at,
					  parser.table.at, 0);
	if (!popt)
		return op_error_nomem();

	poptSetOtherOptionHelp(popt, synopsis_of(groups[0].options));
	OP_TRY(read_options(&parser, popt));
	if (command->answered)
		return NULL;
	for (const char *word; (word = poptGetArg(popt));)
		if (!op_strings_add(words, word))
			return op_error_nomem();
	return NULL;
}

struct op_error *pp_command_parse(struct pp_command *command,
				  const struct pp_option_group *groups,
				  size_t count, struct pp_spec *spec)
{
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };

	OP_TRY(pp_command_read(command, groups, count, &words));
	op_vec_for_each(word, &words)
		OP_TRY(pp_spec_add(spec, *word));
	return NULL;
}

struct op_error *pp_choose(const struct pp_choice *choices, const char *word,
			   unsigned int *ret)
{
	OP_AUTO(pp_list_release) struct pp_list known = { 0 };

	for (; choices->word; choices++) {
		if (strcmp(choices->word, word) == 0) {
			*ret = choices->value;
			return NULL;
		}
		pp_list_add(&known, choices->word);
	}
	return op_error_advise(op_error_new(0, NULL, "unknown value '%s'",
					    word),
			       "choose from %s", pp_list_text(&known));
}

struct op_error *pp_add_strings(void *field, const char *value)
{
	return op_strings_split(field, value) ? NULL : op_error_nomem();
}

struct op_error *pp_set_text(void *field, const char *value)
{
	char **text = field;

	free(*text);
	*text = strdup(value);
	return *text ? NULL : op_error_nomem();
}
