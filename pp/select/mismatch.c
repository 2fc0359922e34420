/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/mismatch.h"

#include <string.h>

#include "pp/select/empty.h"
#include "pp/select/list.h"
#include "pp/select/window.h"

#define TOO_STRICT "no sample files found: profile specification too strict ?"
#define NONE_LATELY "No sample in the last seconds"

struct survey {
	const struct pp_spec *spec;
	bool any_sample, any_match;
	bool matched[PP_TAGS];
	struct pp_list values[PP_TAGS]; /* of the tags that match nothing */
};

static void release_survey(struct survey *survey)
{
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		pp_list_release(&survey->values[tag]);
}
OP_DEFINE_AUTO_VALUE(struct survey, release_survey)

static void survey_tag(struct survey *survey, enum pp_tag tag,
		       const struct pp_subject *subject)
{
	struct pp_values values;

	survey->matched[tag] = pp_spec_tag_matches(survey->spec, tag, subject);
	pp_tag_values(tag, subject, &values);
	for (size_t i = 0; i < values.count; i++)
		pp_list_add(&survey->values[tag], values.at[i]);
}

static struct op_error *survey_group(void *context, struct odb_group *group)
{
	struct survey *survey = context;
	struct pp_subject subject = pp_subject_of(group);

	survey->any_sample = true;
	survey->any_match |= pp_spec_matches(survey->spec, &subject);
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		if (!survey->matched[tag])
			survey_tag(survey, tag, &subject);
	return NULL;
}

static struct op_error *blame(const struct pp_query *query, enum pp_tag tag,
			      struct pp_list *values)
{
	OP_AUTO(pp_list_release) struct pp_list words = { 0 };

	op_vec_for_each(word, &query->spec.words[tag])
		pp_list_add(&words, *word);

	struct op_error *err =
		op_error_new(0, NULL, "%s Nothing is selected by %s",
			     query->spec.last_ms ? NONE_LATELY "." : TOO_STRICT,
			     pp_list_text(&words));
	const char *has = pp_list_text(values);
	const char *what = tag == PP_TAG_CPU ? "cpu" : "thread";
	if (!values->values.count)
		return op_error_advise(
			err,
			"the session has no %s, as no classic one has; record again with operf or opcontrol",
			pp_tag_noun(tag));
	if (strcmp(has, "all") == 0)
		return op_error_advise(
			err,
			"the session does not tell %s apart: record with operf --separate-%s or opcontrol --separate=%s",
			pp_tag_noun(tag), what, what);

	bool due = !query->spec.last_ms && pp_spec_is_local(&query->spec) &&
		   !query->spec.values[PP_TAG_SESSION].count &&
		   pp_dump_is_due(query->session_dir);
	return op_error_advise(
		err, "%sthe session has these %s: %s",
		due ? "opcontrol --dump adds the latest samples; so far " : "",
		pp_tag_noun(tag), has);
}

/* With no samples at all, a word like a file's name may have meant to give
 * some. */
static struct op_error *doubt_words(const struct pp_spec *spec,
				    struct op_error *err)
{
	op_vec_for_each(word, &spec->words[PP_TAG_PATH])
		if (strpbrk(*word, "./") && !strpbrk(*word, "*?[") &&
		    access(*word, F_OK) < 0)
			return op_error_wrap(
				err,
				"there is no file %s, so it is no saved profile, and was taken for an image",
				*word);
	return err;
}

struct op_error *pp_explain_mismatch(const struct pp_query *query,
				     const struct pp_sessions *sessions)
{
	OP_AUTO(release_survey) struct survey survey = { .spec = &query->spec };
	struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				 .visit = survey_group,
				 .context = &survey };

	op_vec_for_each(session, sessions)
		OP_TRY(odb_session_scan(session->db, &scan));
	if (!survey.any_sample && query->spec.last_ms)
		return op_error_new(
			0,
			"what is recorded is idle, or its samples are still to be stored",
			NONE_LATELY);
	if (!survey.any_sample)
		return pp_explain_empty_window(sessions) ?:
			       doubt_words(&query->spec,
					   pp_explain_no_samples(query,
								 sessions));
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		if (!survey.matched[tag])
			return blame(query, tag, &survey.values[tag]);
	if (survey.any_match && query->exclude_dependent)
		return op_error_new(
			0, "leave out --exclude-dependent",
			TOO_STRICT
			" All that it selects is in dependent images");
	return op_error_new(
		0, "leave some of them out",
		TOO_STRICT " Each word selects samples, but none has them all");
}
