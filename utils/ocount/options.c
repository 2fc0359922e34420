/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/options.h"

#include <limits.h>
#include <string.h>

#include "libop/event.h"
#include "libop/version.h"
#include "libutil/clock.h"
#include "libutil/options.h"
#include "libutil/text.h"

#define USAGE \
	"ocount [OPTION...] (COMMAND [ARGUMENT...] | -s | -p PIDS | -r TIDS | -C CPUS)"

static const struct op_option table[] = {
	{ "system-wide", 's', NULL, "count on every CPU" },
	{ "cpu-list", 'C', "CPUS", "count on these CPUs, as 0,2-3" },
	{ "process-list", 'p', "PIDS",
	  "count these processes and their descendants" },
	{ "thread-list", 'r', "TIDS", "count these threads alone" },
	{ "events", 'e', "LIST",
	  "NAME[:MASK[:KERNEL[:USER]]],...; see ophelp" },
	{ "output-file", 'f', "FILE", "write the counts there" },
	{ "separate-thread", 't', NULL,
	  "a row for each thread, with -p or -r" },
	{ "separate-cpu", 'c', NULL, "a row for each CPU, with -s or -C" },
	{ "brief-format", 'b', NULL, "print [CPU or TID,]EVENT,COUNT,PERCENT" },
	{ "time-interval", 'i', "MS[:N]",
	  "print each interval's counts, N times" },
	{ "verbose", 'V', NULL, "say what the kernel is asked to count" },
	{ "version", 'v', NULL, "show the version" },
	{ "help", 'h', NULL, "show this help" },
	{ "usage", 'u', NULL, "show this help" },
	{ 0 },
};

static void print_help(FILE *out)
{
	fputs("Usage: " USAGE "\nCount events exactly, without sampling.\n\n",
	      out);
	op_options_print(out, table);
}

static struct op_error *set_mode(struct ocount_target *target,
				 enum ocount_mode mode, const char *list)
{
	if (target->mode && target->mode != mode)
		return op_error_new(0,
				    "give one of a command, -s, -p, -r and -C",
				    "cannot count two kinds of thing at once");
	target->mode = mode;
	return list ? ocount_target_add(target, list) : NULL;
}

static struct op_error *set_interval(struct ocount_options *options,
				     const char *text)
{
	OP_AUTO(free) char *copy = strdup(text);
	if (!copy)
		return op_error_nomem();

	char *times = copy;
	uint64_t ms = 0;
	options->intervals = 0;
	if (!op_parse_u64(strsep(&times, ":"), 10, &ms) || !ms ||
	    ms > INT_MAX ||
	    (times && (!op_parse_u64(times, 10, &options->intervals) ||
		       !options->intervals)))
		return op_error_new(
			0,
			"write MILLISECONDS[:TIMES], both positive, as 1000:5",
			"bad interval '%s'", text);
	options->interval_ns = ms * OP_NS_PER_MS;
	return NULL;
}

static struct op_error *take(int code, const char *value, FILE *out,
			     struct ocount_options *options)
{
	switch (code) {
	case 's':
		return set_mode(&options->target, OCOUNT_SYSTEM, NULL);
	case 'C':
		return set_mode(&options->target, OCOUNT_CPUS, value);
	case 'p':
		return set_mode(&options->target, OCOUNT_PROCESSES, value);
	case 'r':
		return set_mode(&options->target, OCOUNT_THREADS, value);
	case 'e':
		return op_event_split(value, &options->events);
	case 'i':
		return set_interval(options, value);
	case 'f':
		options->output_file = value;
		break;
	case 't':
		options->separate_threads = true;
		break;
	case 'c':
		options->separate_cpus = true;
		break;
	case 'b':
		options->brief = true;
		break;
	case 'V':
		options->verbose = true;
		break;
	case 'v':
		op_print_version(out, "ocount");
		options->answered = true;
		break;
	default:
		print_help(out);
		options->answered = true;
	}
	return NULL;
}

static struct op_error *check(const struct ocount_options *options)
{
	const struct ocount_target *target = &options->target;

	if (!target->mode)
		return op_error_new(0, "usage: " USAGE, "nothing to count");
	if (options->separate_cpus && !ocount_target_is_cpus(target))
		return op_error_new(0, "give one of them, or leave it out",
				    "--separate-cpu needs -s or -C");
	if (options->separate_threads &&
	    (ocount_target_is_cpus(target) || target->command))
		return op_error_new(0, "give one of them, or leave it out",
				    "--separate-thread needs -p or -r");
	return NULL;
}

struct op_error *ocount_options_parse(int argc, char **argv, FILE *out,
				      struct ocount_options *options)
{
	for (;;) {
		const struct op_option *option = NULL;

		OP_TRY(op_options_next(table, true, argc, argv, &option));
		if (!option)
			break;
		OP_TRY(take(option->code, optarg, out, options));
		if (options->answered)
			return NULL;
	}
	if (optind < argc) {
		OP_TRY(set_mode(&options->target, OCOUNT_COMMAND, NULL));
		options->target.command = argv + optind;
	}
	return check(options);
}

void ocount_options_release(struct ocount_options *options)
{
	op_vec_release(&options->target.ids);
	op_strings_release(&options->events);
}
