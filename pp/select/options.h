/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that the report tools share. Their target is a struct pp_query.
 */
#ifndef PP_SELECT_OPTIONS_H
#define PP_SELECT_OPTIONS_H

#include "pp/select/command.h"
#include "pp/select/query.h"

#define PP_SHOW_SLEEPERS_HELP "keep the waits of threads that only ever sleep"

/** Where samples and images are: for every tool. */
extern const struct pp_option pp_location_options[];

/** --merge and --exclude-dependent: for the tools that show columns. */
extern const struct pp_option pp_grouping_options[];

/** Setters for a tool's own table: an enum pp_demangle; a double, 0 to 100. */
struct op_error *pp_set_demangle(void *field, const char *value);
struct op_error *pp_set_percentage(void *field, const char *value);

/** A setter that appends to a struct pp_order. */
struct op_error *pp_add_sort_keys(void *field, const char *value);

/** Check @query once every option is in. */
OP_MUST_CHECK struct op_error *pp_options_check(const struct pp_query *query);

/** Without --session-dir, take the default and say so once in the log. */
OP_MUST_CHECK struct op_error *
pp_options_choose_directory(struct pp_command *command, struct pp_query *query);

#endif
