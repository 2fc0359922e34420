/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/options.h"

#include <errno.h>
#include <string.h>

#include "libutil/file.h"
#include "pp/symbols/demangle.h"

static struct op_error *add_directories(void *field, const char *value)
{
	struct op_strings *list = field;
	size_t first = list->count;

	if (!op_strings_split(list, value))
		return op_error_nomem();
	for (size_t i = first; i < list->count; i++) {
		OP_AUTO(closedir) DIR *dir = opendir(list->at[i]);

		if (!dir)
			return op_error_new(
				errno, "give directories, with commas between",
				"cannot open %s", list->at[i]);
	}
	return NULL;
}

static struct op_error *add_merges(void *field, const char *value)
{
	static const struct pp_choice choices[] = {
		{ "cpu", PP_MERGE_CPU },
		{ "tid", PP_MERGE_TID },
		{ "tgid", PP_MERGE_TGID | PP_MERGE_TID },
		{ "unitmask", PP_MERGE_UNIT_MASK },
		{ "lib", PP_MERGE_LIB },
		{ "all", PP_MERGE_ALL },
		{ 0 },
	};
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };

	if (!op_strings_split(&words, value))
		return op_error_nomem();
	op_vec_for_each(word, &words) {
		unsigned int merge = 0;

		OP_TRY(pp_choose(choices, *word, &merge));
		*(unsigned int *)field |= merge;
	}
	return NULL;
}

struct op_error *pp_set_demangle(void *field, const char *value)
{
	static const struct pp_choice choices[] = {
		{ "none", PP_DEMANGLE_NONE },
		{ "normal", PP_DEMANGLE_NORMAL },
		{ "smart", PP_DEMANGLE_SMART },
		{ 0 },
	};
	unsigned int style = 0;

	OP_TRY(pp_choose(choices, value, &style));
	*(enum pp_demangle *)field = style;
	return NULL;
}

struct op_error *pp_set_percentage(void *field, const char *value)
{
	char *end;
	double percent = strtod(value, &end);

	if (end == value || (*end && strcmp(end, "%") != 0) ||
	    !(percent >= 0 && percent <= 100))
		return op_error_new(0, "give a number from 0 to 100",
				    "'%s' is not a percentage", value);
	*(double *)field = percent;
	return NULL;
}

#define QUERY(field) offsetof(struct pp_query, field)

const struct pp_option pp_location_options[] = {
	{ "session-dir", 0, "DIR", "the directory that holds samples/",
	  QUERY(session_dir), pp_set_text },
	{ "image-path", 'p', "DIRS", "also look for images below these",
	  QUERY(search.image_paths), add_directories },
	{ 0 },
};

const struct pp_option pp_grouping_options[] = {
	{ "merge", 'm', "LIST",
	  "add up over cpu, tid, tgid, unitmask, lib, all", QUERY(merge),
	  add_merges },
	{ "exclude-dependent", 'x', NULL, "leave out libraries and the kernel",
	  QUERY(exclude_dependent), NULL },
	{ 0 },
};

struct op_error *pp_options_check(const struct pp_query *query)
{
	if (query->exclude_dependent && query->merge & PP_MERGE_LIB)
		return op_error_new(
			0, "leave one of them out",
			"--exclude-dependent is incompatible with --merge=lib");
	return NULL;
}
