/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/absolute.h"

#include <math.h>
#include <string.h>

#include "pp/model/groups.h"
#include "pp/select/options.h"

static struct op_error *set_absolute(void *field, const char *value)
{
	struct pp_absolute *absolute = field;

	(void)value;
	absolute->option = "--absolute";
	return NULL;
}

static struct op_error *set_per(void *field, const char *value)
{
	struct pp_absolute *absolute = field;

	absolute->option = "--per";
	return pp_set_text(&absolute->per, value);
}

static struct op_error *set_limit(void *field, const char *value)
{
	struct pp_absolute *absolute = field;
	char *end;

	absolute->option = "--fail-if-slower";
	absolute->gate = true;
	absolute->limit_percent = strtod(value, &end);
	if (end > value && (!*end || strcmp(end, "%") == 0) &&
	    isfinite(absolute->limit_percent) && absolute->limit_percent >= 0)
		return NULL;
	return op_error_new(0, "give a number of 0 or more, such as 5",
			    "'%s' is not a percentage", value);
}

const struct pp_option pp_absolute_options[] = {
	{ "absolute", 0, NULL,
	  "compare the time of { BEFORE } and { AFTER }, not their shares", 0,
	  set_absolute },
	{ "per", 0, "LABEL",
	  "likewise, divided by each session's count of work", 0, set_per },
	{ "fail-if-slower", 0, "PERCENT",
	  "likewise, and exit 3 if the total or a function is that much slower",
	  0, set_limit },
	{ 0 },
};

struct op_error *pp_absolute_check(const struct pp_absolute *absolute,
				   const struct pp_view *view, bool compares)
{
	const struct {
		bool given;
		const char *option;
	} others[] = {
		{ view->accumulated, "--accumulated" },
		{ view->addresses && !view->details, "--show-address" },
		{ view->order.count, "--sort" },
		{ view->reverse, "--reverse-sort" },
	};

	if (!absolute->option)
		return NULL;
	if (!compares)
		return op_error_new(0,
				    "add { session:BEFORE } { session:AFTER }",
				    "%s needs two profiles to compare",
				    absolute->option);
	for (size_t i = 0; i < OP_COUNT(others); i++)
		if (others[i].given)
			return op_error_new(0, "leave one of them out",
					    "%s is incompatible with %s",
					    absolute->option, others[i].option);
	return NULL;
}

/* @query is a copy. Each side has a default directory of its own. */
static struct op_error *load_side(struct pp_comparison *comparison,
				  enum pp_side side, struct pp_command *command,
				  struct pp_query query,
				  const struct op_warnings *warnings)
{
	bool given = query.session_dir;
	struct op_error *err =
		pp_options_choose_directory(command, &query) ?:
			pp_comparison_load(comparison, side, &query, warnings);

	if (!given)
		free(query.session_dir);
	return op_error_wrap(err, "the %s profile",
			     side == PP_BEFORE ? "first" : "second");
}

struct op_error *pp_absolute_compare(const struct pp_absolute *absolute,
				     struct pp_command *command,
				     const struct pp_query *query,
				     const struct pp_spec *baseline,
				     const struct op_warnings *warnings,
				     struct pp_comparison *comparison)
{
	struct pp_query first = *query;

	first.spec = *baseline;
	comparison->per = absolute->per;
	comparison->by = pp_by_name(query->by);
	comparison->groups_only = query->groups_only;
	OP_TRY(load_side(comparison, PP_BEFORE, command, first, warnings));
	OP_TRY(load_side(comparison, PP_AFTER, command, *query, warnings));
	return pp_comparison_finish(comparison, &query->search, warnings);
}
