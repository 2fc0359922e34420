/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/series.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "libop/layout.h"
#include "libutil/text.h"
#include "pp/select/empty.h"
#include "pp/select/mismatch.h"

#define WILDCARDS "*?["

OP_DEFINE_AUTO_VALUE(glob_t, globfree)

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

static bool add_joined(struct op_strings *list, const char *head,
		       const char *tail)
{
	OP_AUTO(free) char *text = op_format("%s%s", head, tail);

	return text && op_strings_add(list, text);
}

/* What matches nothing stays as it is, for the error that it will get. */
static bool add_paths(struct op_strings *list, const char *prefix,
		      const char *pattern)
{
	OP_AUTO(globfree) glob_t found = { 0 };

	if (exists(pattern) || glob(pattern, 0, NULL, &found) != 0)
		return add_joined(list, prefix, pattern);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!add_joined(list, prefix, found.gl_pathv[i]))
			return false;
	return true;
}

static bool was_recorded_to(const char *dir)
{
	OP_AUTO(free)
	char *samples =
		op_format("%s/" OP_SAMPLES_DIR "/" OP_CURRENT_SESSION, dir);

	return dir[0] && samples && exists(samples);
}

static bool is_path(const char *session)
{
	return session[0] == '/' || session[0] == '.';
}

static bool expand_word(struct op_strings *words, const char *word)
{
	static const char *const prefixes[] = { "archive:", "profile:" };

	if (was_recorded_to(word))
		return add_joined(
			words, is_path(word) ? "session:" : "session:./", word);
	for (size_t i = 0; i < OP_COUNT(prefixes); i++) {
		OP_AUTO(op_strings_release) struct op_strings items = { 0 };
		const char *list = op_skip_prefix(word, prefixes[i]);

		if (!list || exists(list))
			continue;
		if (!op_strings_split(&items, list))
			return false;
		op_vec_for_each(item, &items)
			if (!add_paths(words, prefixes[i], *item))
				return false;
		if (items.count)
			return true;
	}
	return op_strings_add(words, word);
}

struct op_error *pp_series_expand(struct op_strings *words)
{
	OP_AUTO(op_strings_release) struct op_strings typed = *words;

	*words = (struct op_strings){ 0 };
	op_vec_for_each(word, &typed)
		if (!expand_word(words, *word))
			return op_error_nomem();
	return NULL;
}

static bool is_excluded(const struct pp_spec *spec, const char *name)
{
	op_vec_for_each(pattern, &spec->values[PP_TAG_SESSION_EXCLUDE])
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

static struct op_error *add_by_path(struct op_strings *names,
				    const char *pattern)
{
	OP_AUTO(op_strings_release) struct op_strings paths = { 0 };

	if (!add_paths(&paths, "", pattern))
		return op_error_nomem();
	op_vec_for_each(path, &paths) {
		if (!exists(*path))
			return op_error_new(
				errno,
				"give the path of a session, or of a directory that was recorded to",
				"cannot open %s", *path);
		if (!op_strings_add(names, *path))
			return op_error_nomem();
	}
	return NULL;
}

static bool add_by_name(struct op_strings *names, const char *dir,
			const char *pattern)
{
	OP_AUTO(op_strings_release) struct op_strings found = { 0 };
	size_t known = names->count;

	if (strpbrk(pattern, WILDCARDS) && !pp_list_sessions(dir, &found))
		return false;
	if (op_strings_contain(&found, pattern))
		return op_strings_add(names, pattern);
	op_vec_for_each(name, &found)
		if (fnmatch(pattern, *name, 0) == 0 &&
		    !op_strings_add(names, *name))
			return false;
	return names->count > known || op_strings_add(names, pattern);
}

/* @query is a copy, which owns nothing. */
static struct op_error *open_in_archive(struct pp_query query,
					const struct op_warnings *warnings,
					struct pp_sessions *sessions)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	OP_AUTO(op_strings_release) struct op_strings excluded = { 0 };
	OP_AUTO(free) char *dir = pp_query_directory(&query);
	struct op_strings *values = query.spec.values;
	size_t known = sessions->count;
	if (!dir)
		return op_error_nomem();

	op_vec_for_each(name, &values[PP_TAG_SESSION]) {
		if (is_path(*name))
			OP_TRY(add_by_path(&names, *name));
		else if (!add_by_name(&names, dir, *name))
			return op_error_nomem();
	}
	op_vec_for_each(name, &names)
		if (is_excluded(&query.spec, *name) &&
		    !op_strings_add(&excluded, *name))
			return op_error_nomem();
	if (names.count) {
		values[PP_TAG_SESSION] = names;
		values[PP_TAG_SESSION_EXCLUDE] = excluded;
	}
	OP_TRY(pp_sessions_open(&query, warnings, sessions));
	return sessions->count > known ?
		       NULL :
		       pp_explain_mismatch(&query, &(struct pp_sessions){ 0 });
}

struct op_error *pp_series_open(const struct pp_query *query,
				const struct op_warnings *warnings,
				struct pp_sessions *sessions)
{
	const struct op_strings *archives = &query->spec.values[PP_TAG_ARCHIVE];
	struct pp_query one = *query;

	if (pp_spec_is_saved(&query->spec) || pp_spec_is_fleet(&query->spec))
		return pp_sessions_open(query, warnings, sessions);
	if (!archives->count)
		return open_in_archive(one, warnings, sessions);
	op_vec_for_each(archive, archives) {
		one.spec.values[PP_TAG_ARCHIVE] =
			(struct op_strings){ archive, 1, 1 };
		OP_TRY(open_in_archive(one, warnings, sessions));
	}
	return NULL;
}

struct op_error *pp_series_open_apart(const struct pp_query *query,
				      const struct op_warnings *warnings,
				      struct pp_sessions *sessions)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	OP_AUTO(op_strings_release) struct op_strings paths = { 0 };
	struct pp_query saved = *query, live = *query;

	if (!pp_spec_is_saved(&query->spec))
		return pp_series_open(query, warnings, sessions);
	op_vec_for_each(name, &query->spec.values[PP_TAG_SESSION])
		if (!op_strings_add(is_path(*name) ? &paths : &names, *name))
			return op_error_nomem();
	saved.spec.values[PP_TAG_SESSION] = names;
	live.spec.values[PP_TAG_SESSION] = paths;
	live.spec.values[PP_TAG_PROFILE] = (struct op_strings){ 0 };
	OP_TRY(pp_series_open(&saved, warnings, sessions));
	return paths.count ? pp_series_open(&live, warnings, sessions) : NULL;
}
