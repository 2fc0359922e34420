/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The classic syntax is not popt's: there is no bundling, a value never begins
 * with '-' unless it follows '=', and popt would rewrite "!#:+" in a path.
 */
#include "utils/opcontrol/command.h"

#include <limits.h>
#include <string.h>

#include "libdb/notes.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/text.h"
#include "utils/opcontrol/verbs.h"

#define SEE_HELP "see opcontrol --help"

struct parser {
	struct command *command;
	char *const *next; /* the words that are left */
	const char *word; /* the option being read, with any "=VALUE" */
	int length; /* of the option alone */
};

static bool spells(const char *word, size_t length, const char *name,
		   char letter)
{
	if (length == 2 && letter && word[0] == '-' && word[1] == letter)
		return true;
	return length == strlen(name) + 2 && strncmp(word, "--", 2) == 0 &&
	       strncmp(word + 2, name, length - 2) == 0;
}

static bool is(const struct parser *p, const char *name, char letter)
{
	return spells(p->word, p->length, name, letter);
}

static const char *take_value(struct parser *p)
{
	if (p->word[p->length])
		return p->word + p->length + 1;
	return *p->next && **p->next != '-' ? *p->next++ : NULL;
}

/* The value of an option whose argument, if it has one, is called @argument. */
static struct op_error *take_argument(struct parser *p, const char *argument,
				      const char **ret)
{
	*ret = argument ? take_value(p) : NULL;
	if (!argument && p->word[p->length])
		return op_error_new(0, SEE_HELP, "%.*s takes no value",
				    p->length, p->word);
	if (argument && (!*ret || !**ret))
		return op_error_advise(
			op_error_new(0, NULL, "%.*s needs a value", p->length,
				     p->word),
			"write %.*s=%s", p->length, p->word, argument);
	return NULL;
}

static struct op_error *read_verb(struct parser *p, const struct verb *verb)
{
	struct command *command = p->command;

	if (command->verb && (command->verb != verb || verb->argument))
		return op_error_new(0, "give one verb in each call",
				    "--%s cannot be combined with --%s",
				    verb->name, command->verb->name);
	command->verb = verb;
	return take_argument(p, verb->argument, &command->verb_value);
}

static struct op_error *read_setting(struct parser *p,
				     const struct op_setting *setting)
{
	OP_AUTO(op_settings_release) struct op_settings trial = { 0 };
	struct given_setting given = { .setting = setting };

	OP_TRY(take_argument(p, setting->argument, &given.value));
	OP_TRY(op_settings_set(&trial, setting->option, given.value));
	return op_vec_push(&p->command->settings, given) ? NULL :
							   op_error_nomem();
}

static struct op_error *read_setup(struct parser *p)
{
	const char *none;

	p->command->setup = true;
	return take_argument(p, NULL, &none);
}

static struct op_error *read_config(struct parser *p)
{
	return take_argument(p, "FILE", &p->command->config);
}

static struct op_error *read_label(struct parser *p)
{
	const char *text;

	OP_TRY(take_argument(p, "KEY=VALUE", &text));
	OP_TRY(odb_label_check(text));
	return op_vec_push(&p->command->labels, text) ? NULL : op_error_nomem();
}

static struct op_error *read_session(struct parser *p)
{
	const char *name;

	OP_TRY(take_argument(p, "NAME", &name));
	p->command->session = op_text_equal(name, OP_CURRENT_SESSION) ? NULL :
									name;
	return p->command->session ? op_session_check_name(name) : NULL;
}

static struct op_error *read_pid(struct parser *p)
{
	const char *value;
	uint64_t pid;

	OP_TRY(take_argument(p, "PID", &value));
	if (!op_parse_u64(value, 10, &pid) || !pid || pid > INT_MAX)
		return op_error_new(0, "give the id of one process",
				    "bad value '%s' for --pid", value);
	p->command->target = (pid_t)pid;
	return NULL;
}

static struct op_error *read_format(struct parser *p)
{
	const char **format = &p->command->format;

	OP_TRY(take_argument(p, "FORMAT", format));
	if (op_text_equal(*format, "text") || op_text_equal(*format, "json"))
		return NULL;
	return op_error_new(0, "choose from text, json",
			    "bad value '%s' for --format", *format);
}

static bool is_verbose_topic(const char *name)
{
	static const char *const topics[] = { "all",	 "sfile",  "arcs",
					      "samples", "module", "misc",
					      "ext" };

	for (size_t i = 0; i < OP_COUNT(topics); i++)
		if (strcmp(name, topics[i]) == 0)
			return true;
	return false;
}

static struct op_error *read_verbose(struct parser *p)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	const char *list = take_value(p);

	p->command->verbose = list && *list ? list : "all";
	if (!op_strings_split(&names, p->command->verbose))
		return op_error_nomem();
	op_vec_for_each(name, &names)
		if (!is_verbose_topic(*name))
			return op_error_new(
				0,
				"give all, or a list of sfile, arcs, samples, module, misc and ext",
				"bad value '%s' for --verbose", *name);
	return NULL;
}

static struct op_error *refuse(struct parser *p)
{
	return op_error_new(
		0, "leave it out",
		"%.*s is not provided: Xen and s390 hardware sampling are not supported",
		p->length, p->word);
}

/* The options that are neither verbs nor settings. */
static const struct other_option {
	const char *name;
	char letter;
	struct op_error *(*read)(struct parser *p);
	const char *argument, *help;
} others[] = {
	{ "setup", 0, read_setup, NULL,
	  "optional: marks a call that gives settings" },
	{ "config", 0, read_config, "FILE",
	  "use FILE, not ~/.oprofile/daemonrc" },
	{ "pid", 0, read_pid, "PID", "record one process tree; needs no root" },
	{ "label", 0, read_label, "KEY=VALUE",
	  "label the session; may be repeated" },
	{ "session", 0, read_session, "NAME",
	  "with --label alone: a saved session" },
	{ "format", 0, read_format, "FORMAT", "with --status: text or json" },
	{ "verbose", 'V', read_verbose, "[LIST]", "make the daemon log more" },
	{ .name = "xen", .read = refuse },
	{ .name = "active-domains", .read = refuse },
	{ .name = "s390hwsampbufsize", .read = refuse },
};

static struct op_error *read_option(struct parser *p)
{
	p->word = *p->next++;
	p->length = (int)strcspn(p->word, "=");
	for (const struct verb *verb = verbs; verb->name; verb++)
		if (is(p, verb->name, verb->letter))
			return read_verb(p, verb);
	op_setting_for_each(setting)
		if (is(p, setting->option, setting->letter))
			return read_setting(p, setting);
	for (size_t i = 0; i < OP_COUNT(others); i++)
		if (is(p, others[i].name, others[i].letter))
			return others[i].read(p);
	return op_error_new(0, SEE_HELP, "Unknown option \"%s\"", p->word);
}

static struct op_error *check_combination(const struct command *command)
{
	const struct verb *verb = command->verb;

	if (command->setup && !command->settings.count)
		return op_error_new(0, SEE_HELP,
				    "--setup needs at least one setting");
	if (command->format && (!verb || verb->run != verb_status))
		return op_error_new(0, "write opcontrol --status --format=json",
				    "--format goes only with --status");
	if (!verb)
		return op_error_new(0, SEE_HELP,
				    "no verb or setting was given");
	if (command->session && verb != &label_verb)
		return op_error_new(0, "--session-dir names a directory",
				    "--session goes only with --label alone");
	if (command->labels.count &&
	    !(verb->traits & (VERB_STARTS | VERB_TAKES_LABELS)))
		return op_error_new(0, "make two calls",
				    "--label cannot be combined with --%s",
				    verb->name);
	if (command->verbose && !(verb->traits & VERB_STARTS))
		return op_error_new(0, "give it with --start or --start-daemon",
				    "--verbose is never saved");
	if (verb->traits & VERB_READS_SETTINGS)
		return NULL;
	if (command->setup)
		return op_error_new(0, "make two calls",
				    "--setup cannot be combined with --%s",
				    verb->name);
	op_vec_for_each(given, &command->settings)
		if (given->setting != op_setting_find("session-dir"))
			return op_error_new(
				0,
				"give settings alone, or with --start or --start-daemon",
				"--%s cannot be combined with --%s",
				given->setting->option, verb->name);
	return NULL;
}

static const struct verb *overriding_verb(char *const *words)
{
	for (; *words; words++)
		for (const struct verb *verb = verbs; verb->name; verb++)
			if (verb->traits & VERB_OVERRIDES &&
			    spells(*words, strlen(*words), verb->name,
				   verb->letter))
				return verb;
	return NULL;
}

struct op_error *command_parse(char *const *words, struct command *ret)
{
	struct parser p = { .command = ret, .next = words };

	*ret = (struct command){ .verb = overriding_verb(words) };
	if (ret->verb)
		return NULL;
	while (*p.next)
		OP_TRY(read_option(&p));
	if (!ret->verb && ret->labels.count)
		ret->verb = &label_verb;
	if (!ret->verb && ret->settings.count)
		ret->verb = &setup_verb;
	return check_combination(ret);
}

void command_release(struct command *command)
{
	op_vec_release(&command->settings);
	op_vec_release(&command->labels);
}

bool command_gives(const struct command *command,
		   const struct op_setting *setting)
{
	op_vec_for_each(given, &command->settings)
		if (given->setting == setting ||
		    (setting->key &&
		     op_text_equal(given->setting->key, setting->key)))
			return true;
	return false;
}

static struct op_error *apply_some(const struct command *command,
				   struct op_settings *settings, bool inert)
{
	op_vec_for_each(given, &command->settings)
		if (given->setting->inert == inert)
			OP_TRY(op_setting_apply(given->setting, settings,
						given->value));
	return NULL;
}

struct op_error *command_apply(const struct command *command,
			       struct op_settings *settings)
{
	if (command_gives(command, op_setting_find("event")))
		op_strings_release(&settings->events);
	/* --kernel-range goes last, since a new --vmlinux forgets it. */
	OP_TRY(apply_some(command, settings, false));
	return apply_some(command, settings, true);
}

static void print_option(FILE *out, const char *name, char letter,
			 const char *argument, const char *help)
{
	const int column = 32;
	int width = letter ? fprintf(out, "  -%c, --%s", letter, name) :
			     fprintf(out, "      --%s", name);

	if (argument && *argument == '[')
		width += fprintf(out, "[=%s", argument + 1);
	else if (argument)
		width += fprintf(out, "=%s", argument);
	fprintf(out, "%*s%s\n", OP_MAX(column - width, 1), "", help);
}

void command_print_usage(FILE *out)
{
	fputs("Usage: opcontrol [VERB] [SETTING...] [OPTION...]\n\nVerbs:\n",
	      out);
	for (const struct verb *verb = verbs; verb->name; verb++)
		print_option(out, verb->name, verb->letter, verb->argument,
			     verb->help);
	fputs("\nSettings, saved when given alone or with a start verb:\n",
	      out);
	op_setting_for_each(setting)
		print_option(out, setting->option, setting->letter,
			     setting->argument, setting->help);
	fputs("\nOptions, never saved:\n", out);
	for (size_t i = 0; i < OP_COUNT(others) && others[i].help; i++)
		print_option(out, others[i].name, others[i].letter,
			     others[i].argument, others[i].help);
}
