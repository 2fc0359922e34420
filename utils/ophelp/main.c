/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ophelp: lists the events of this machine, and answers questions on them. */
#include "libop/events/cpu.h"
#include "libop/version.h"
#include "libutil/file.h"
#include "libutil/options.h"
#include "libutil/text.h"
#include "utils/ophelp/query.h"

#define PROGRAM "ophelp"

enum {
	CALLGRAPH = OP_OPTION_NO_LETTER,
	USAGE
};

static const struct op_option table[] = {
	{ "get-cpu-type", 'r', NULL, "show the CPU's label" },
	{ "get-default-event", 'd', NULL, "show the default event" },
	{ "check-events", 'e', NULL, "check that the events can be recorded" },
	{ "ignore-count", 'i', NULL, "with -e, whatever their counts" },
	{ "callgraph", CALLGRAPH, "DEPTH", "accepted; it has no effect" },
	{ "unit-mask", 'u', NULL, "show the event's unit mask" },
	{ "extra-mask", 'E', NULL, "show the event's extra bits" },
	{ "cpu-type", 'c', "NAME", "use the table of another CPU" },
	{ "xml", 'X', NULL, "list the events as XML" },
	{ "version", 'v', NULL, "show the version" },
	{ "help", 'h', NULL, "show this help" },
	{ "usage", USAGE, NULL, "show this help" },
	{ 0 },
};

struct request {
	const struct op_option *question; /* NULL: the list, or a code */
	const char *cpu_type;
	bool ignore_count;
	char **events;
	int event_count;
};

static struct op_error *take(const struct op_option *option, const char *value,
			     struct request *request)
{
	uint64_t depth = 0;

	switch (option->code) {
	case 'c':
		request->cpu_type = value;
		return NULL;
	case 'i':
		request->ignore_count = true;
		return NULL;
	case CALLGRAPH:
		return op_parse_u64(value, 10, &depth) ?
			       NULL :
			       op_error_new(0, "give a number",
					    "bad depth '%s'", value);
	default:
		if (request->question && request->question != option)
			return op_error_new(0, "ask one thing at a time",
					    "--%s and --%s exclude each other",
					    request->question->name,
					    option->name);
		request->question = option;
		return NULL;
	}
}

static struct op_error *parse(int argc, char **argv, struct request *request)
{
	for (;;) {
		const struct op_option *option = NULL;

		OP_TRY(op_options_next(table, false, argc, argv, &option));
		if (!option)
			break;
		OP_TRY(take(option, optarg, request));
	}
	request->events = argv + optind;
	request->event_count = argc - optind;
	return NULL;
}

static struct op_error *check(const struct request *request, int code,
			      const struct ophelp_cpu *cpu)
{
	bool needs_event = code == 'e' || code == 'u' || code == 'E';
	int most = needs_event || !code;

	if (needs_event && !request->event_count)
		return op_error_new(
			0, "give it as NAME[:COUNT[:MASK[:KERNEL[:USER]]]]",
			"--%s needs an event", request->question->name);
	if (code != 'e' && request->event_count > most)
		return op_error_new(0, "see --help", "unexpected argument '%s'",
				    request->events[most]);
	if (cpu->other && (needs_event || code == 'd'))
		return op_error_new(0, "leave out --cpu-type",
				    "--%s works only for this machine",
				    request->question->name);
	return NULL;
}

static struct op_error *answer(const struct request *request, int code,
			       const struct ophelp_cpu *cpu)
{
	switch (code) {
	case 0:
		return request->event_count ?
			       ophelp_print_code(stdout, cpu,
						 *request->events) :
			       ophelp_list(stdout, cpu);
	case 'X':
		return ophelp_list_xml(stdout, cpu);
	case 'e':
		return ophelp_check(stdout, request->events,
				    request->ignore_count);
	case 'u':
	case 'E':
		return ophelp_print_mask(stdout, *request->events, code == 'E');
	case 'r':
		puts(cpu->label);
		break;
	case 'd':
		ophelp_print_default(stdout);
		break;
	case 'v':
		op_print_version(stdout, PROGRAM);
		break;
	default:
		puts("Usage: " PROGRAM " [OPTION...] [EVENT...]\n"
		     "List the events that this machine can count, or show the code of one.\n");
		op_options_print(stdout, table);
	}
	return NULL;
}

static struct op_error *run(int argc, char **argv)
{
	struct request request = { 0 };
	struct op_cpu ours;
	struct ophelp_cpu cpu = { .label = ours.label };

	OP_TRY(parse(argc, argv, &request));
	op_cpu_read(&ours);

	const char *type = request.cpu_type;
	if (type && !op_text_equal(type, ours.type) &&
	    !op_text_equal(type, ours.label))
		OP_TRY(op_event_model_find(type, &cpu.other, &cpu.label));

	int code = request.question ? request.question->code : 0;
	OP_TRY(check(&request, code, &cpu));
	OP_TRY(answer(&request, code, &cpu));
	return op_output_flush(stdout, "standard output");
}

int main(int argc, char **argv)
{
	return op_error_exit_status(PROGRAM, run(argc, argv));
}
