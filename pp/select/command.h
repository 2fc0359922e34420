/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of a report tool: options and specification, in any order.
 */
#ifndef PP_SELECT_COMMAND_H
#define PP_SELECT_COMMAND_H

#include "pp/select/spec.h"

/**
 * A table of these ends with a row that has no name. If the first table's has a
 * help text, that is the synopsis.
 */
struct pp_option {
	const char *name;
	char letter; /* or 0 */
	/*
	 * Its name in help; NULL for a flag. After a '?' it is optional: it can
	 * then only follow '=', and the setter may get NULL.
	 */
	const char *argument;
	const char *help;
	size_t offset; /* of its field in the group's target */
	/** Check @value and store it. A flag gets NULL; without a setter, its
	 * field is a bool.
	 */
	struct op_error *(*set)(void *field, const char *value);
};

struct pp_option_group {
	const struct pp_option *options;
	void *target;
};

/** One run of a tool. main() fills in all but the flags. */
struct pp_command {
	const char *program;
	int argc;
	const char **argv;
	FILE *out, *log; /* for help, and for notes */
	bool answered; /* --help, --usage or --version: nothing is left to do */
	bool directory_noted;
};

/**
 * Apply the options of @command to the targets of the @count @groups, and add
 * its other words to @spec. Once it is answered, the rest is not read.
 */
OP_MUST_CHECK struct op_error *
pp_command_parse(struct pp_command *command,
		 const struct pp_option_group *groups, size_t count,
		 struct pp_spec *spec);

/** Likewise, for a tool that takes braces: append the other words to @words. */
OP_MUST_CHECK struct op_error *
pp_command_read(struct pp_command *command,
		const struct pp_option_group *groups, size_t count,
		struct op_strings *words);

/** A word that an option takes. A table of these ends with a NULL word. */
struct pp_choice {
	const char *word;
	unsigned int value;
};

/** Look up @word; the error lists the choices. */
OP_MUST_CHECK struct op_error *pp_choose(const struct pp_choice *choices,
					 const char *word, unsigned int *ret);

/** A setter for a char * that the target owns. */
struct op_error *pp_set_text(void *field, const char *value);

/** A setter that appends a list with commas to a struct op_strings. */
struct op_error *pp_add_strings(void *field, const char *value);

#endif
