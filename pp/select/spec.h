/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile specification: the words of a command line that select samples.
 * The values of one tag add up, and different tags must all match.
 */
#ifndef PP_SELECT_SPEC_H
#define PP_SELECT_SPEC_H

#include "libdb/records.h"
#include "libutil/vec.h"

/** Each has a row in the table of spec.c. */
enum pp_tag {
	PP_TAG_PATH, /* a word without a tag */
	PP_TAG_ARCHIVE,
	PP_TAG_PROFILE,
	PP_TAG_FLEET,
	PP_TAG_HOST,
	PP_TAG_LABEL,
	PP_TAG_SESSION,
	PP_TAG_SESSION_EXCLUDE,
	PP_TAG_IMAGE,
	PP_TAG_LIB_IMAGE,
	PP_TAG_IMAGE_EXCLUDE,
	PP_TAG_EVENT,
	PP_TAG_COUNT,
	PP_TAG_UNIT_MASK,
	PP_TAG_TGID,
	PP_TAG_TID,
	PP_TAG_CPU,
	PP_TAG_COMM,
	PP_TAG_CGROUP,
	PP_TAG_SINCE,
	PP_TAG_UNTIL,
	PP_TAGS
};

/** All zero selects everything in the current session. */
struct pp_spec {
	struct op_strings words[PP_TAGS]; /* as typed */
	struct op_strings values[PP_TAGS]; /* what they come to */
	bool series; /* it is for series.h, so may have several archives */
	/* For --watch, without since: only so much of the recording's end. */
	uint64_t last_ms;
};

/** What some samples belong to. */
struct pp_subject {
	const struct odb_image *application, *image;
	const struct odb_event *event;
	const struct odb_thread *thread; /* NULL: all of them */
	uint32_t cpu; /* or ODB_ALL_CPUS */
};

OP_MUST_CHECK struct op_error *pp_spec_add(struct pp_spec *spec,
					   const char *word);

/**
 * Add @words, but none of a tag that @spec already has. Bare paths and
 * exclusions are always added.
 */
OP_MUST_CHECK struct op_error *pp_spec_inherit(struct pp_spec *spec,
					       const struct op_strings *words);

/** The absolute directory of its archive, or NULL. */
const char *pp_spec_archive(const struct pp_spec *spec);

/** Whether its samples are those of saved profiles. */
static inline bool pp_spec_is_saved(const struct pp_spec *spec)
{
	return spec->values[PP_TAG_PROFILE].count;
}

static inline bool pp_spec_is_fleet(const struct pp_spec *spec)
{
	return spec->values[PP_TAG_FLEET].count;
}

/** Whether they are in a session directory of this machine. */
static inline bool pp_spec_is_local(const struct pp_spec *spec)
{
	return !pp_spec_is_saved(spec) && !pp_spec_is_fleet(spec) &&
	       !pp_spec_archive(spec);
}

static inline bool pp_spec_has_bounds(const struct pp_spec *spec)
{
	return spec->values[PP_TAG_SINCE].count ||
	       spec->values[PP_TAG_UNTIL].count;
}

/** An error if it has words for a fleet, and others for sessions. */
OP_MUST_CHECK struct op_error *pp_spec_check_source(const struct pp_spec *spec);

bool pp_spec_matches(const struct pp_spec *spec,
		     const struct pp_subject *subject);

/** Likewise for one tag, which matches everything unless it was given. */
bool pp_spec_tag_matches(const struct pp_spec *spec, enum pp_tag tag,
			 const struct pp_subject *subject);

/** The values that a subject has for a tag; @at may point into @number. */
struct pp_values {
	const char *at[2];
	size_t count;
	char number[24];
};

void pp_tag_values(enum pp_tag tag, const struct pp_subject *subject,
		   struct pp_values *ret);

/** What the values of @tag are, such as "threads". */
const char *pp_tag_noun(enum pp_tag tag);

void pp_spec_release(struct pp_spec *spec);
OP_DEFINE_AUTO_VALUE(struct pp_spec, pp_spec_release)

#endif
