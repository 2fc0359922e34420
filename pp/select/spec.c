/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/spec.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "libdb/block.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/select/paths.h"

#define ALL "all"

static struct op_error *add_word(struct op_strings *values, const char *text)
{
	return op_strings_add(values, text) ? NULL : op_error_nomem();
}

static struct op_error *add_archive(struct op_strings *values, const char *text)
{
	OP_AUTO(free) char *path = realpath(text, NULL);
	OP_AUTO(closedir) DIR *dir = path ? opendir(path) : NULL;

	if (!dir)
		return op_error_new(
			errno,
			"give a directory that oparchive wrote, unpacked",
			"cannot open %s", text);
	return op_strings_contain(values, path) ? NULL : add_word(values, path);
}

static struct op_error *add_profile(struct op_strings *values, const char *text)
{
	OP_AUTO(free) char *path = realpath(text, NULL);

	if (!path)
		return op_error_new(
			errno,
			"give a file that opreport --format=profile wrote",
			"cannot open %s", text);
	return op_strings_contain(values, path) ? NULL : add_word(values, path);
}

/* Kept in decimal, as subjects give theirs. */
static struct op_error *add_number(struct op_strings *values, const char *text)
{
	uint64_t number;
	bool hex = op_skip_prefix(text, "0x");

	if (strcmp(text, ALL) == 0)
		return add_word(values, text);
	if (!op_parse_u64(text, hex ? 16 : 10, &number))
		return op_error_new(0,
				    "give numbers with commas between, or all",
				    "'%s' is not a number", text);

	OP_AUTO(free) char *decimal = op_format("%" PRIu64, number);
	return decimal ? add_word(values, decimal) : op_error_nomem();
}

static struct op_error *add_bound(struct op_strings *values, const char *text)
{
	if (values->count && !op_strings_contain(values, text))
		return op_error_new(0, "compare two windows with { } { }",
				    "a profile has one since: and one until:");
	return add_word(values, text);
}

static struct op_error *add_fleet(struct op_strings *values, const char *text)
{
	if (values->count && !op_strings_contain(values, text))
		return op_error_new(0,
				    "compare two with { fleet:A } { fleet:B }",
				    "a profile has only one fleet");
	return add_word(values, text);
}

/* A pattern names a cgroup by its path or its last parts, and those below it.
 */
static bool match_cgroup(const struct op_strings *values, const char *path)
{
	if (op_strings_contain(values, "/") && path[0] == '/')
		return true;
	op_vec_for_each(pattern, values)
		for (const char *at = path; *at; at++)
			if ((at == path || at[-1] == '/') &&
			    (strcmp(*pattern, at) == 0 ||
			     fnmatch(*pattern, at, FNM_LEADING_DIR) == 0))
				return true;
	return false;
}

static struct op_error *add_unit_mask(struct op_strings *values,
				      const char *text)
{
	if (strcmp(text, "blocked") == 0 || strcmp(text, "preempted") == 0)
		return add_word(values, text);
	return add_number(values, text);
}

static bool match_number(const struct op_strings *values, const char *text)
{
	return op_strings_contain(values, text) ||
	       op_strings_contain(values, ALL);
}

/* A bare word may also be the short name that reports show. */
static bool match_path_or_name(const struct op_strings *values,
			       const char *path)
{
	return pp_paths_match(values, path) ||
	       op_strings_contain(values, op_base_name(path));
}

static void give_text(struct pp_values *ret, const char *text)
{
	ret->at[ret->count++] = text;
}

static void give_number(struct pp_values *ret, bool known, uint64_t number)
{
	snprintf(ret->number, sizeof(ret->number), "%" PRIu64, number);
	give_text(ret, known ? ret->number : ALL);
}

static void application_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_text(ret, s->application->path);
}

static void image_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_text(ret, s->image->path);
}

static void paths_of(const struct pp_subject *s, struct pp_values *ret)
{
	application_of(s, ret);
	image_of(s, ret);
}

static void event_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_text(ret, s->event->name);
}

static void count_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_number(ret, true, s->event->count);
}

static void unit_mask_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_number(ret, true, s->event->unit_mask);
	if (odb_event_is_wait(s->event) && s->event->unit_mask_text)
		give_text(ret, s->event->unit_mask_text);
}

static void tgid_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_number(ret, s->thread, s->thread ? s->thread->tgid : 0);
}

static void tid_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_number(ret, s->thread, s->thread ? s->thread->tid : 0);
}

static void cpu_of(const struct pp_subject *s, struct pp_values *ret)
{
	give_number(ret, s->cpu != ODB_ALL_CPUS, s->cpu);
}

static void comm_of(const struct pp_subject *s, struct pp_values *ret)
{
	if (s->thread && s->thread->name)
		give_text(ret, s->thread->name);
}

static void cgroup_of(const struct pp_subject *s, struct pp_values *ret)
{
	if (s->thread && s->thread->cgroup)
		give_text(ret, s->thread->cgroup);
}

static const struct tag {
	const char *prefix, *noun;
	struct op_error *(*add)(struct op_strings *values, const char *text);
	/* NULL for a tag that selects sessions, not samples. */
	void (*values_of)(const struct pp_subject *, struct pp_values *);
	bool (*match)(const struct op_strings *values, const char *text);
	bool excludes;
} tags[PP_TAGS] = {
	[PP_TAG_PATH] = { "", "images", pp_paths_add, paths_of,
			  match_path_or_name, false },
	[PP_TAG_ARCHIVE] = { "archive:", "archives", add_archive, NULL, NULL,
			     false },
	[PP_TAG_PROFILE] = { "profile:", "profiles", add_profile, NULL, NULL,
			     false },
	[PP_TAG_FLEET] = { "fleet:", "fleets", add_fleet, NULL, NULL, false },
	[PP_TAG_HOST] = { "host:", "hosts", add_word, NULL, NULL, false },
	[PP_TAG_LABEL] = { "label:", "labels", add_word, NULL, NULL, false },
	[PP_TAG_SESSION] = { "session:", "sessions", add_word, NULL, NULL,
			     false },
	[PP_TAG_SESSION_EXCLUDE] = { "session-exclude:", "sessions", add_word,
				     NULL, NULL, true },
	[PP_TAG_IMAGE] = { "image:", "applications", pp_paths_add,
			   application_of, pp_paths_match, false },
	[PP_TAG_LIB_IMAGE] = { "lib-image:", "images", pp_paths_add, image_of,
			       pp_paths_match, false },
	[PP_TAG_IMAGE_EXCLUDE] = { "image-exclude:", "images", pp_paths_add,
				   paths_of, pp_paths_match, true },
	[PP_TAG_EVENT] = { "event:", "events", add_word, event_of,
			   op_strings_contain, false },
	[PP_TAG_COUNT] = { "count:", "counts", add_number, count_of,
			   match_number, false },
	[PP_TAG_UNIT_MASK] = { "unit-mask:", "unit masks", add_unit_mask,
			       unit_mask_of, match_number, false },
	[PP_TAG_TGID] = { "tgid:", "processes", add_number, tgid_of,
			  match_number, false },
	[PP_TAG_TID] = { "tid:", "threads", add_number, tid_of, match_number,
			 false },
	[PP_TAG_CPU] = { "cpu:", "CPUs", add_number, cpu_of, match_number,
			 false },
	[PP_TAG_COMM] = { "comm:", "thread names", add_word, comm_of,
			  pp_paths_match, false },
	[PP_TAG_CGROUP] = { "cgroup:", "cgroups", add_word, cgroup_of,
			    match_cgroup, false },
	[PP_TAG_SINCE] = { "since:", "times", add_bound, NULL, NULL, false },
	[PP_TAG_UNTIL] = { "until:", "times", add_bound, NULL, NULL, false },
};

static enum pp_tag prefix_of(const char *word)
{
	for (enum pp_tag tag = PP_TAG_PATH + 1; tag < PP_TAGS; tag++)
		if (op_skip_prefix(word, tags[tag].prefix))
			return tag;
	return PP_TAG_PATH;
}

static const char *value_of(const char *word)
{
	return word + strlen(tags[prefix_of(word)].prefix);
}

static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Mistyped or damaged, it must not pass for an image of another session. */
static bool is_named_as_profile(const char *word)
{
	return op_has_suffix(word, ".profile") && access(word, X_OK) < 0;
}

/* A saved profile may also be named as an archive, or by itself. */
static enum pp_tag tag_of(const char *word)
{
	enum pp_tag tag = prefix_of(word);

	if ((tag == PP_TAG_ARCHIVE && is_file(value_of(word))) ||
	    (tag == PP_TAG_PATH &&
	     (odb_is_saved_profile(word) || is_named_as_profile(word))))
		return PP_TAG_PROFILE;
	return tag;
}

static struct op_error *add_values(struct op_strings *values, enum pp_tag tag,
				   const char *list)
{
	OP_AUTO(op_strings_release) struct op_strings items = { 0 };
	bool whole = (tag == PP_TAG_PATH || tag == PP_TAG_ARCHIVE ||
		      tag == PP_TAG_FLEET || tags[tag].add == add_bound) &&
		     list[0];

	whole |= tag == PP_TAG_PROFILE && is_file(list);
	if (!(whole ? op_strings_add : op_strings_split)(&items, list))
		return op_error_nomem();
	if (!items.count)
		return op_error_new(0, "give one, or leave the word out",
				    "it has no value");
	op_vec_for_each(item, &items)
		OP_TRY(tags[tag].add(values, *item));
	return NULL;
}

/* A file inside the archive also stands for the path that it was copied from.
 */
static bool add_original_paths(struct op_strings *paths, const char *archive)
{
	for (size_t i = 0, count = paths->count; i < count; i++) {
		const char *rest = op_skip_prefix(paths->at[i], archive);

		if (rest && rest[0] == '/' &&
		    !op_strings_contain(paths, rest) &&
		    !op_strings_add(paths, rest))
			return false;
	}
	return true;
}

struct op_error *pp_spec_add(struct pp_spec *spec, const char *word)
{
	enum pp_tag tag = tag_of(word);
	const char *list = value_of(word);
	struct op_error *err =
		word[0] && !word[strspn(word, "{}")] ?
			op_error_new(
				0, "report on each by itself, or use opreport",
				"this tool compares no profiles") :
			add_values(&spec->values[tag], tag, list);

	if (!err && spec->values[PP_TAG_ARCHIVE].count > 1 && !spec->series)
		err = op_error_new(
			0, "compare two with { archive:A } { archive:B }",
			"a profile has only one archive");
	/* A URL may have a password in it, by mistake. */
	OP_TRY(op_error_wrap(err, "invalid profile specification '%s'",
			     tag == PP_TAG_FLEET ? tags[tag].prefix : word));

	const char *archive = pp_spec_archive(spec);
	for (size_t i = 0; archive && i < PP_TAGS; i++)
		if (tags[i].add == pp_paths_add &&
		    !add_original_paths(&spec->values[i], archive))
			return op_error_nomem();
	return add_word(&spec->words[tag], word);
}

struct op_error *pp_spec_inherit(struct pp_spec *spec,
				 const struct op_strings *words)
{
	bool settled[PP_TAGS] = { 0 };

	for (enum pp_tag tag = PP_TAG_PATH + 1; tag < PP_TAGS; tag++)
		settled[tag] = spec->words[tag].count && !tags[tag].excludes;
	settled[PP_TAG_PROFILE] |= settled[PP_TAG_ARCHIVE];
	/* A side that names its own sessions is no part of a fleet. */
	if (settled[PP_TAG_PROFILE] || settled[PP_TAG_SESSION])
		settled[PP_TAG_FLEET] = settled[PP_TAG_HOST] =
			settled[PP_TAG_LABEL] = true;
	else if (settled[PP_TAG_FLEET])
		settled[PP_TAG_PROFILE] = settled[PP_TAG_SESSION] = true;
	settled[PP_TAG_ARCHIVE] = settled[PP_TAG_PROFILE];
	op_vec_for_each(word, words)
		if (!settled[tag_of(*word)])
			OP_TRY(pp_spec_add(spec, *word));
	return NULL;
}

struct op_error *pp_spec_check_source(const struct pp_spec *spec)
{
	bool fleet = pp_spec_is_fleet(spec);

	for (enum pp_tag tag = PP_TAG_ARCHIVE; tag <= PP_TAG_SESSION_EXCLUDE;
	     tag++) {
		bool of_fleet = tag >= PP_TAG_FLEET && tag <= PP_TAG_LABEL;

		if (!spec->words[tag].count || of_fleet == fleet)
			continue;
		if (!fleet)
			return op_error_new(0, "add fleet:URL",
					    "'%s' selects only in a fleet",
					    spec->words[tag].at[0]);
		return op_error_new(0, "compare them with { } { }",
				    "a fleet and '%s' cannot be added up",
				    spec->words[tag].at[0]);
	}
	return NULL;
}

const char *pp_spec_archive(const struct pp_spec *spec)
{
	const struct op_strings *values = &spec->values[PP_TAG_ARCHIVE];

	return values->count ? values->at[0] : NULL;
}

void pp_tag_values(enum pp_tag tag, const struct pp_subject *subject,
		   struct pp_values *ret)
{
	ret->count = 0;
	if (tags[tag].values_of)
		tags[tag].values_of(subject, ret);
}

const char *pp_tag_noun(enum pp_tag tag)
{
	return tags[tag].noun;
}

bool pp_spec_tag_matches(const struct pp_spec *spec, enum pp_tag tag,
			 const struct pp_subject *subject)
{
	if (!spec->values[tag].count || !tags[tag].values_of)
		return true;

	struct pp_values values;
	pp_tag_values(tag, subject, &values);
	for (size_t i = 0; i < values.count; i++)
		if (tags[tag].match(&spec->values[tag], values.at[i]))
			return !tags[tag].excludes;
	return tags[tag].excludes;
}

bool pp_spec_matches(const struct pp_spec *spec,
		     const struct pp_subject *subject)
{
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		if (!pp_spec_tag_matches(spec, tag, subject))
			return false;
	return true;
}

void pp_spec_release(struct pp_spec *spec)
{
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++) {
		op_strings_release(&spec->words[tag]);
		op_strings_release(&spec->values[tag]);
	}
}
