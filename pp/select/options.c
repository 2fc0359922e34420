/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/model/view.h"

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

static struct op_error *add_flags(const struct pp_choice *choices,
				  const char *list, unsigned int *flags)
{
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };

	OP_TRY(pp_add_strings(&words, list));
	op_vec_for_each(word, &words) {
		unsigned int flag = 0;

		OP_TRY(pp_choose(choices, *word, &flag));
		*flags |= flag;
	}
	return NULL;
}

static struct op_error *set_directory(void *field, const char *value)
{
	OP_AUTO(close) int fd = open(value, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return op_error_new(errno, "give a directory", "cannot open %s",
				    value);
	return pp_set_text(field, value);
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

	return add_flags(choices, value, field);
}

static struct op_error *add_verbose(void *field, const char *value)
{
	static const struct pp_choice choices[] = {
		{ "all", PP_VERBOSE_ALL },
		{ "debug", PP_VERBOSE_ALL },
		{ "bfd", PP_VERBOSE_IMAGES },
		{ "level1", PP_VERBOSE_SESSIONS },
		{ "sfile", PP_VERBOSE_SAMPLES },
		{ "stats", PP_VERBOSE_SESSIONS },
		{ "xml", 0 },
		{ 0 },
	};

	return add_flags(choices, value, field);
}

struct op_error *pp_add_sort_keys(void *field, const char *value)
{
	static const struct pp_choice choices[] = {
		{ "sample", PP_SORT_SAMPLE },
		{ "image", PP_SORT_IMAGE },
		{ "app-name", PP_SORT_APPLICATION },
		{ "symbol", PP_SORT_SYMBOL },
		{ "debug", PP_SORT_LINE },
		{ "vma", PP_SORT_ADDRESS },
		{ 0 },
	};
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };
	struct pp_order *order = field;

	OP_TRY(pp_add_strings(&words, value));
	op_vec_for_each(word, &words) {
		unsigned int key = 0;

		OP_TRY(pp_choose(choices, *word, &key));
		if (!pp_order_has(order, key))
			order->at[order->count++] = key;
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
	{ "verbose", 'V', "LIST", "tell what was read: stats, sfile, bfd, all",
	  QUERY(verbose), add_verbose },
	{ "root", 'R', "DIR", "put this before the paths of images",
	  QUERY(search.root), set_directory },
	{ "trust-images", 0, NULL,
	  "name a classic session's images whatever their time stamps",
	  QUERY(search.trust_images), NULL },
	{ 0 },
};

const struct pp_option pp_grouping_options[] = {
	{ "merge", 'm', "LIST",
	  "add up over cpu, tid, tgid, unitmask, lib, all", QUERY(merge),
	  add_merges },
	{ "exclude-dependent", 'x', NULL, "leave out libraries and the kernel",
	  QUERY(exclude_dependent), NULL },
	{ "show-sleepers", 0, NULL, PP_SHOW_SLEEPERS_HELP, QUERY(show_sleepers),
	  NULL },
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

struct op_error *pp_options_choose_directory(struct pp_command *command,
					     struct pp_query *query)
{
	if (query->session_dir)
		return NULL;
	OP_TRY(pp_query_default_dir(query));
	if (command->directory_noted || !pp_spec_is_local(&query->spec))
		return NULL;
	fputs("Using ", command->log);
	op_print_text(command->log, query->session_dir);
	fputs("/" OP_SAMPLES_DIR "/ for samples directory.\n", command->log);
	command->directory_noted = true;
	return NULL;
}
