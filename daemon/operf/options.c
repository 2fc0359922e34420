/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/operf/options.h"

#include <getopt.h>

#include "daemon/operf/values.h"
#include "libdb/notes.h"
#include "libop/version.h"
#include "libutil/options.h"

#define USAGE \
	"operf [OPTION...] (COMMAND [ARGUMENT...] | --pid=PID | --system-wide | --cgroup=PATH)"

enum {
	CGROUP = OP_OPTION_NO_LETTER,
	OFF_CPU,
	LABEL,
	DURATION
};

static const struct op_option table[] = {
	{ "pid", 'p', "PID",
	  "record a running process and all its descendants" },
	{ "system-wide", 's', NULL, "record the whole system" },
	{ "cgroup", CGROUP, "PATH", "record a cgroup and those below it" },
	{ "duration", DURATION, "TIME",
	  "stop recording after this long: 500ms, 30s, 5m, 2h" },
	{ "events", 'e', "LIST",
	  "sample on NAME[:COUNT[:MASK[:KERNEL[:USER]]]],..." },
	{ "frequency", 'F', "HZ",
	  "samples for each second of CPU time (1000)" },
	{ "session-dir", 'd', "DIR",
	  "where to keep the samples (./oprofile_data)" },
	{ "label", LABEL, "KEY=VALUE", "label the session; may be repeated" },
	{ "append", 'a', NULL,
	  "add to the current session; do not begin a new one" },
	{ "separate-thread", 't', NULL, "report each thread apart" },
	{ "separate-cpu", 'c', NULL, "report each CPU apart" },
	{ "vmlinux", 'k', "FILE", "the running kernel's file" },
	{ "callgraph", 'g', "[=DEPTH]",
	  "record call stacks, of at most DEPTH frames (1024)" },
	{ "off-cpu", OFF_CPU, NULL,
	  "record where threads wait too, with call stacks" },
	{ "lazy-conversion", 'l', NULL, "accepted; it has no effect" },
	{ "verbose", 'V', "LIST", "log every flush" },
	{ "version", 'v', NULL, "show the version" },
	{ "help", 'h', NULL, "show this help" },
	{ "usage", 'u', NULL, "show this help" },
	{ 0 }
};

static void print_help(FILE *out)
{
	fputs("Usage: " USAGE
	      "\nRecord where a command, a process tree, a cgroup or the system spends its time.\n\n",
	      out);
	op_options_print(out, table);
}

static void take_flag(int code, FILE *out, struct operf_options *options)
{
	options->targets += code == 's';
	options->append |= code == 'a';
	options->verbose |= code == 'V';
	options->answered = code == 'v' || code == 'h' || code == 'u';
	if (code == 't')
		options->settings.separate |= OP_SEPARATE_THREAD;
	else if (code == 'c')
		options->settings.separate |= OP_SEPARATE_CPU;
	else if (code == 'v')
		op_print_version(out, "operf");
	else if (options->answered)
		print_help(out);
}

static struct op_error *take(const struct op_option *option, const char *value,
			     FILE *out, struct operf_options *options)
{
	switch (option->code) {
	case 'd':
	case 'F':
	case 'k':
	case OFF_CPU:
		return op_settings_set(&options->settings, option->name, value);
	case 'g':
		return op_settings_set(&options->settings, option->name,
				       value ?: "1024");
	case 'e':
		return operf_parse_events(value, &options->settings);
	case DURATION:
		return operf_parse_duration(value, &options->duration_ns);
	case LABEL:
		OP_TRY(odb_label_check(value));
		return op_strings_add(&options->labels, value) ?
			       NULL :
			       op_error_nomem();
	case 'p':
		options->targets++;
		return operf_parse_pid(value, &options->pid);
	case CGROUP:
		options->targets++;
		options->cgroup = value;
		return NULL;
	default:
		take_flag(option->code, out, options);
		return NULL;
	}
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
	op_settings_init(&options->settings);
	options->settings.collector = OP_COLLECTOR_PERF;
	while (!options->answered) {
		const struct op_option *option;

		OP_TRY(op_options_next(table, true, argc, argv, &option));
		if (!option)
			break;
		OP_TRY(take(option, optarg, out, options));
	}
	/* Alone, it asks for nothing that the recorder would have to insist on.
	 */
	if (options->settings.events.count == 1 &&
	    op_strings_contain(&options->settings.events, "default"))
		op_strings_release(&options->settings.events);
	if (optind < argc) {
		options->command = argv + optind;
		options->targets++;
	}
	return options->answered ? NULL : check_targets(options);
}

void operf_options_release(struct operf_options *options)
{
	op_settings_release(&options->settings);
	op_strings_release(&options->labels);
}
