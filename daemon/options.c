/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/options.h"

#include <limits.h>
#include <popt.h>
#include <string.h>

#include "libop/version.h"
#include "libutil/text.h"

OP_DEFINE_AUTO(struct poptContext_s, poptFreeContext)

enum {
	OPTION_PID = 1,
	OPTION_EVENTS,
	OPTION_VERBOSE,
	OPTION_VERSION,
	OPTION_HELP,
	OPTION_SEPARATE = 0x100, /* plus a flag of enum op_separate */
	OPTION_SETTING = 0x200, /* plus an index into op_setting_table */
};

#define SEPARATE(what, flag)                                                \
	{                                                                   \
		"separate-" what, 0, POPT_ARG_STRING, NULL,                 \
			OPTION_SEPARATE + (flag), "as in --separate", "0|1" \
	}

static const struct poptOption own_options[] = {
	{ "pid", 0, POPT_ARG_STRING, NULL, OPTION_PID,
	  "record only this process and its descendants", "PID" },
	{ "events", 'e', POPT_ARG_STRING, NULL, OPTION_EVENTS,
	  "events in the classic form; empty for the default", "LIST" },
	SEPARATE("lib", OP_SEPARATE_LIB),
	SEPARATE("kernel", OP_SEPARATE_KERNEL),
	SEPARATE("thread", OP_SEPARATE_THREAD),
	SEPARATE("cpu", OP_SEPARATE_CPU),
	{ "verbose", 'V', POPT_ARG_STRING | POPT_ARGFLAG_OPTIONAL, NULL,
	  OPTION_VERBOSE, "log every flush", "LIST" },
	{ "version", 'v', POPT_ARG_NONE, NULL, OPTION_VERSION,
	  "show the version", NULL },
	{ "help", '?', POPT_ARG_NONE, NULL, OPTION_HELP, "show this help",
	  NULL },
	POPT_TABLEEND
};

/* The daemon's short options are not opcontrol's. */
static char letter_of(const char *option)
{
	if (strcmp(option, "vmlinux") == 0)
		return 'k';
	return strcmp(option, "kernel-range") == 0 ? 'r' : 0;
}

static struct poptOption *make_table(void)
{
	size_t count = 0;

	op_setting_for_each(setting)
		count++;

	struct poptOption *table =
		calloc(count + OP_COUNT(own_options), sizeof(*table));
	if (!table)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		const struct op_setting *setting = &op_setting_table[i];

		table[i] = (struct poptOption){
			.longName = setting->option,
			.shortName = letter_of(setting->option),
			.argInfo = setting->argument ? POPT_ARG_STRING :
						       POPT_ARG_NONE,
			.val = OPTION_SETTING + (int)i,
			.descrip = setting->help,
			.argDescrip = setting->argument,
		};
	}
	memcpy(table + count, own_options, sizeof(own_options));
	return table;
}

/* Each is NAME:CODE:COUNTER:COUNT:MASK:KERNEL:USER; the name says the code. */
static struct op_error *take_events(struct op_settings *settings,
				    const char *list)
{
	OP_AUTO(op_strings_release) struct op_strings events = { 0 };
	if (!op_strings_split(&events, list))
		return op_error_nomem();

	op_vec_for_each(event, &events) {
		char *rest = *event;
		const char *name = strsep(&rest, ":");

		strsep(&rest, ":");
		strsep(&rest, ":");

		OP_AUTO(free)
		char *spec = op_format("%s%s%s", name, rest ? ":" : "",
				       rest ? rest : "");
		OP_TRY(spec ? op_settings_set(settings, "event", spec) :
			      op_error_nomem());
	}
	return NULL;
}

static struct op_error *take_separate(struct op_settings *settings,
				      unsigned int flag, const char *value)
{
	if (strcmp(value, "0") == 0)
		settings->separate &= ~flag;
	else if (strcmp(value, "1") == 0)
		settings->separate |= flag;
	else
		return op_error_new(0, "give 0 or 1",
				    "bad value \"%s\" for a --separate- option",
				    value);
	return NULL;
}

static struct op_error *take_option(struct opd_options *options, int option,
				    const char *value)
{
	struct op_settings *settings = &options->settings;

	if (option >= OPTION_SETTING)
		return op_settings_set(
			settings,
			op_setting_table[option - OPTION_SETTING].option,
			value);
	if (option >= OPTION_SEPARATE)
		return take_separate(settings, option - OPTION_SEPARATE, value);
	if (option == OPTION_EVENTS)
		return take_events(settings, value);
	if (option == OPTION_VERBOSE) {
		options->verbose = true;
		return NULL;
	}

	uint64_t pid;
	if (!op_parse_u64(value, 10, &pid) || !pid || pid > INT_MAX)
		return op_error_new(0, "give the number of a running process",
				    "bad value \"%s\" for --pid", value);
	options->target = (pid_t)pid;
	return NULL;
}

static struct op_error *take_all(poptContext context, FILE *out,
				 struct opd_options *options)
{
	int option;

	while ((option = poptGetNextOpt(context)) > 0) {
		OP_AUTO(free) char *value = poptGetOptArg(context);

		if (option == OPTION_HELP)
			poptPrintHelp(context, out, 0);
		if (option == OPTION_VERSION)
			op_print_version(out, "oprofiled");
		options->answered = option == OPTION_HELP ||
				    option == OPTION_VERSION;
		if (options->answered)
			return NULL;
		OP_TRY(take_option(options, option, value));
	}
	if (option != -1)
		return op_error_new(0, "see --help", "%s: %s",
				    poptBadOption(context, 0),
				    poptStrerror(option));
	if (poptPeekArg(context))
		return op_error_new(0, "see --help", "unexpected word \"%s\"",
				    poptPeekArg(context));
	return NULL;
}

struct op_error *opd_options_parse(int argc, const char **argv, FILE *out,
				   struct opd_options *options)
{
	op_settings_init(&options->settings);

	OP_AUTO(free) struct poptOption *table = make_table();
	if (!table)
		return op_error_nomem();

	OP_AUTO(poptFreeContext)
	struct poptContext_s *context =
		poptGetContext("oprofiled", argc, argv, table, 0);
	return context ? take_all(context, out, options) : op_error_nomem();
}

void opd_options_release(struct opd_options *options)
{
	op_settings_release(&options->settings);
}
