/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/verbs.h"

#include <errno.h>

#include "libop/version.h"
#include "utils/opcontrol/program.h"

static struct op_error *verb_list_events(struct call *call)
{
	(void)call;

	OP_AUTO(free) char *ophelp = program_find("ophelp", "../ophelp/");
	if (!ophelp)
		return op_error_nomem();

	fflush(stdout);
	execl(ophelp, "ophelp", NULL);
	return op_error_new(errno, "install it beside opcontrol",
			    "cannot run %s", ophelp);
}

static struct op_error *verb_help(struct call *call)
{
	(void)call;
	command_print_usage(stdout);
	return NULL;
}

static struct op_error *verb_version(struct call *call)
{
	(void)call;
	op_print_version(stdout, "opcontrol");
	return NULL;
}

#define STARTS (VERB_READS_SETTINGS | VERB_SAVES | VERB_STARTS)
#define OVERRIDES (VERB_OVERRIDES | VERB_STANDS_ALONE)

/* clang-format off */
const struct verb verbs[] = {
	{ "init", 0, verb_init, 0, NULL,
	  "load the module" },
	{ "start-daemon", 0, verb_start_daemon, STARTS, NULL,
	  "start the daemon, with sampling off" },
	{ "start", 's', verb_start, STARTS, NULL,
	  "start sampling, and the daemon if need be" },
	{ "dump", 'd', verb_dump, VERB_PUBLIC | VERB_TAKES_LABELS, NULL,
	  "make every sample so far ready for reports" },
	{ "mark", 0, verb_mark, VERB_TAKES_LABELS, "NAME",
	  "name this moment, for since: and until:" },
	{ "stop", 't', verb_stop, VERB_TAKES_LABELS, NULL,
	  "stop sampling; the daemon stays" },
	{ "shutdown", 'h', verb_shutdown, VERB_TAKES_LABELS, NULL,
	  "stop sampling and end the daemon" },
	{ "save", 0, verb_save, VERB_TAKES_LABELS, "NAME",
	  "keep the current samples as session NAME" },
	{ "reset", 0, verb_reset, 0, NULL,
	  "delete the current samples" },
	{ "deinit", 0, verb_deinit, 0, NULL,
	  "shut down, and unload the module" },
	{ "status", 0, verb_status, VERB_READS_SETTINGS | VERB_PUBLIC, NULL,
	  "show the daemon's state and costs, and the settings" },
	{ "list-events", 'l', verb_list_events, VERB_STANDS_ALONE, NULL,
	  "list the events that this machine can count" },
	{ "help", '?', verb_help, OVERRIDES, NULL,
	  "show this text" },
	{ "version", 'v', verb_version, OVERRIDES, NULL,
	  "show the version" },
	{ 0 },
};
/* clang-format on */

const struct verb label_verb = {
	.name = "label",
	.run = verb_label,
	.traits = VERB_TAKES_LABELS,
};

const struct verb setup_verb = {
	.name = "setup",
	.run = verb_setup,
	.traits = VERB_READS_SETTINGS | VERB_SAVES,
};
