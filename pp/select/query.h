/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples a tool is to load, and how they are to be added up. */
#ifndef PP_SELECT_QUERY_H
#define PP_SELECT_QUERY_H

#include "libdb/session.h"
#include "pp/select/spec.h"
#include "pp/symbols/locate.h"

enum pp_merge {
	PP_MERGE_CPU = 1,
	PP_MERGE_TID = 2,
	PP_MERGE_TGID = 4,
	PP_MERGE_UNIT_MASK = 8,
	PP_MERGE_LIB = 16, /* each image is its own application */
	PP_MERGE_ALL = 31,
	/* Without this, blocked and preempted time always merge. */
	PP_SPLIT_WAITS = 32,
};

/** What takes the place of the application. */
enum pp_by {
	PP_BY_APPLICATION,
	PP_BY_THREAD,
	PP_BY_PROCESS,
	PP_BY_COMMAND,
	PP_BY_CGROUP,
	PP_BY_HOST,
};

/** The most that a report tells apart. A fleet is asked for no more. */
enum pp_grain {
	PP_GRAIN_ADDRESSES,
	PP_GRAIN_IMAGES,
	PP_GRAIN_FUNCTIONS,
	PP_GRAIN_STACKS,
	PP_GRAIN_TIMELINE, /* stacks, and when they were taken */
	PP_GRAIN_CALLS, /* also the stacks that pass through what is selected */
};

/** What --verbose tells of. */
enum pp_verbose {
	PP_VERBOSE_SESSIONS = 1,
	PP_VERBOSE_SAMPLES = 2,
	PP_VERBOSE_IMAGES = 4,
	PP_VERBOSE_ALL = 7,
};

/** It owns its strings. All zero is the default. */
struct pp_query {
	struct pp_spec spec;
	char *session_dir; /* NULL until given, or pp_query_default_dir() */
	struct pp_search search;
	unsigned int merge; /* enum pp_merge */
	unsigned int verbose; /* enum pp_verbose */
	bool exclude_dependent; /* only the applications' own code */
	enum pp_by by;
	enum pp_grain grain;
	bool few_symbols; /* @search shows only those of a list */
	bool without_pids; /* processes with equal arguments are one group */
	bool groups_only; /* each group is one symbol, which has all its samples
			   */
	bool show_sleepers; /* do not fold away the threads that only sleep */
	bool seconds; /* counts are to be microseconds */
};

/** Use ./oprofile_data if that is a directory and no archive is named, else the
 * system's. */
OP_MUST_CHECK struct op_error *pp_query_default_dir(struct pp_query *query);

/** Its session directory, inside its archive if any; to be freed. NULL without
 * memory. */
char *pp_query_directory(const struct pp_query *query);

/**
 * What @group belongs to. Every group is stored with its true application, but
 * code that was not separated while recording counts as its own.
 */
struct pp_subject pp_subject_of(const struct odb_group *group);

bool pp_query_matches(const struct pp_query *query,
		      const struct pp_subject *subject);

void pp_query_release(struct pp_query *query);
OP_DEFINE_AUTO_VALUE(struct pp_query, pp_query_release)

#endif
