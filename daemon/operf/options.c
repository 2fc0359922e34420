/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Not popt: scripts shorten these options, as getopt_long() lets them. */
#include "daemon/operf/options.h"

#include <getopt.h>
#include <string.h>

#include "daemon/operf/values.h"
#include "libop/version.h"

#define USAGE \
	"operf [OPTION...] (COMMAND [ARGUMENT...] | --pid=PID | --system-wide | --cgroup=PATH)"

enum action {
	SETTING,
	EVENTS,
	PID,
	SYSTEM_WIDE,
	CGROUP,
	DURATION,
	CALLGRAPH,
	SEPARATE,
	APPEND,
	VERBOSE,
	NOTHING,
	SHOW_VERSION,
	SHOW_HELP
};

static const struct row {
	const char *name;
	char letter;
	enum action action;
	const char *argument, *help;
	unsigned int separate;
} rows[] = {
	{ "pid", 'p', PID, "PID",
	  "record a running process and all its descendants", 0 },
	{ "system-wide", 's', SYSTEM_WIDE, NULL, "record the whole system", 0 },
	{ "cgroup", 0, CGROUP, "PATH", "record a cgroup and those below it",
	  0 },
	{ "duration", 0, DURATION, "TIME",
	  "stop recording after this long: 500ms, 30s, 5m, 2h, 1d", 0 },
	{ "events", 'e', EVENTS, "LIST",
	  "sample on these: NAME[:COUNT[:MASK[:KERNEL[:USER]]]],...", 0 },
	{ "callgraph", 'g', CALLGRAPH, NULL,
	  "accepted; only flat samples are recorded", 0 },
	{ "session-dir", 'd', SETTING, "DIR",
	  "where to keep the samples (./oprofile_data)", 0 },
	{ "append", 'a', APPEND, NULL,
	  "add to the current session; do not begin a new one", 0 },
	{ "frequency", 'F', SETTING, "HZ",
	  "samples for each second of CPU time (1000)", 0 },
	{ "separate-thread", 't', SEPARATE, NULL, "report each thread apart",
	  OP_SEPARATE_THREAD },
	{ "separate-cpu", 'c', SEPARATE, NULL, "report each CPU apart",
	  OP_SEPARATE_CPU },
	{ "vmlinux", 'k', SETTING, "FILE", "the running kernel's file", 0 },
	{ "lazy-conversion", 'l', NOTHING, NULL, "accepted; it has no effect",
	  0 },
	{ "verbose", 'V', VERBOSE, "LIST", "log every flush", 0 },
	{ "version", 'v', SHOW_VERSION, NULL, "show the version", 0 },
	{ "help", 'h', SHOW_HELP, NULL, "show this help", 0 },
	{ "usage", 'u', SHOW_HELP, NULL, "show this help", 0 },
};

/* What getopt_long() returns for a row. */
static int code_of(const struct row *row)
{
	return row->letter ? row->letter : 0x100 + (int)(row - rows);
}

static void print_help(FILE *out)
{
	fputs("Usage: " USAGE
	      "\nRecord where a command, a process tree, a cgroup or the system spends its time.\n\n",
	      out);
	for (const struct row *row = rows; row < rows + OP_COUNT(rows); row++) {
		if (row->letter)
			fprintf(out, "  -%c,", row->letter);

		int width = fprintf(out, "%*s--%s%s%s", row->letter ? 1 : 6, "",
				    row->name, row->argument ? "=" : "",
				    row->argument ? row->argument : "");
		fprintf(out, "%*s%s\n", (row->letter ? 22 : 27) - width, "",
			row->help);
	}
}

static struct op_error *take(const struct row *row, const char *value,
			     FILE *out, struct operf_options *options)
{
	switch (row->action) {
	case SETTING:
		return op_settings_set(&options->settings, row->name, value);
	case EVENTS:
		return operf_parse_events(value, &options->settings);
	case PID:
		options->targets++;
		return operf_parse_pid(value, &options->pid);
	case SYSTEM_WIDE:
		options->targets++;
		break;
	case CGROUP:
		options->targets++;
		options->cgroup = value;
		break;
	case DURATION:
		return operf_parse_duration(value, &options->duration_ns);
	case CALLGRAPH:
		options->callgraph = true;
		break;
	case SEPARATE:
		options->settings.separate |= row->separate;
		break;
	case APPEND:
		options->append = true;
		break;
	case VERBOSE:
		options->verbose = true;
		break;
	case NOTHING:
		break;
	case SHOW_VERSION:
		op_print_version(out, "operf");
		options->answered = true;
		break;
	case SHOW_HELP:
		print_help(out);
		options->answered = true;
		break;
	}
	return NULL;
}

static const struct row *row_of(int code)
{
	for (const struct row *row = rows; row < rows + OP_COUNT(rows); row++)
		if (code_of(row) == code)
			return row;
	return NULL;
}

static struct op_error *refuse(int code, const char *word)
{
	const struct row *row = row_of(optopt);

	if (code == ':' && row)
		return op_error_advise(
			op_error_new(0, NULL, "--%s needs a value", row->name),
			"write --%s=%s", row->name, row->argument);
	if (row)
		return op_error_new(0, "see --help", "--%s takes no value",
				    row->name);
	if (optopt)
		return op_error_new(0, "see --help", "unknown option -%c",
				    optopt);
	return op_error_new(0, "see --help", "unknown or ambiguous option %s",
			    word);
}

static struct op_error *check_targets(const struct operf_options *options)
{
	if (!options->targets)
		return op_error_new(0, "usage: " USAGE,
				    "no command to profile");
	if (options->targets > 1)
		return op_error_new(
			0,
			"give one command, --pid, --system-wide or --cgroup, and --duration to limit the time",
			"more than one thing to profile");
	return NULL;
}

struct op_error *operf_options_parse(int argc, char **argv, FILE *out,
				     struct operf_options *options)
{
	struct option longs[OP_COUNT(rows) + 1] = { 0 };
	char shorts[2 * OP_COUNT(rows) + 3] = "+:", *end = shorts + 2;

	for (size_t i = 0; i < OP_COUNT(rows); i++) {
		longs[i] = (struct option){ rows[i].name, !!rows[i].argument,
					    NULL, code_of(&rows[i]) };
		if (rows[i].letter)
			*end++ = rows[i].letter;
		if (rows[i].letter && rows[i].argument)
			*end++ = ':';
	}

	op_settings_init(&options->settings);
	options->settings.collector = OP_COLLECTOR_PERF;
	for (int code;
	     !options->answered &&
	     (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
		const struct row *row = row_of(code);

		OP_TRY(row ? take(row, optarg, out, options) :
			     refuse(code, argv[optind - 1]));
	}
	if (optind < argc) {
		options->command = argv + optind;
		options->targets++;
	}
	return options->answered ? NULL : check_targets(options);
}

void operf_options_release(struct operf_options *options)
{
	op_settings_release(&options->settings);
}
