/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opcontrol's command line. */
#ifndef UTILS_OPCONTROL_COMMAND_H
#define UTILS_OPCONTROL_COMMAND_H

#include <sys/types.h>

#include "libop/settings.h"

struct given_setting {
	const struct op_setting *setting;
	const char *value;
};

/** Its strings are those of argv. */
struct command {
	const struct verb *verb; /* never NULL once parsed */
	const char *verb_value;
	OP_VEC(struct given_setting) settings; /* checked, in the order typed */
	OP_VEC(const char *) labels; /* checked, each KEY=VALUE */
	const char *session; /* the saved one to label; NULL: the current */
	const char *config; /* NULL: the user's own daemonrc */
	const char *verbose;
	const char *format; /* of --status: "text", "json" or NULL */
	pid_t target; /* --pid, or 0 */
	bool setup;
};

/** Release *@ret even on failure. */
OP_MUST_CHECK struct op_error *command_parse(char *const *words,
					     struct command *ret);

void command_release(struct command *command);
OP_DEFINE_AUTO_VALUE(struct command, command_release)

/** Whether @command gives @setting, or an option that undoes it. */
bool command_gives(const struct command *command,
		   const struct op_setting *setting);

/** Change @settings as @command says. */
OP_MUST_CHECK struct op_error *command_apply(const struct command *command,
					     struct op_settings *settings);

void command_print_usage(FILE *out);

#endif
