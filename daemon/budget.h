/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How --max-size is shared out. Saved sessions come first, then what is being
 * recorded, and the current session's history gets the rest.
 */
#ifndef DAEMON_BUDGET_H
#define DAEMON_BUDGET_H

#include "libdb/store.h"

/** In bytes of disk. The current session's own files are in none of these. */
struct opd_budget {
	uint64_t limit; /* 0: there is none */
	uint64_t saved; /* other sessions, with their copies */
	uint64_t history; /* copies that go when old samples do */
	uint64_t in_use; /* copies of running programs, symbols, logs */
};

/** Measure the session directory @dir, whose sweep has just found @store. */
void opd_budget_measure(struct opd_budget *budget, struct op_dir *dir,
			const struct odb_store_use *store);

/** What saved sessions leave of the limit, but at least a tenth of it. */
uint64_t opd_budget_room(const struct opd_budget *budget);

/** Whether a new copy of @size bytes would leave enough for samples. */
bool opd_budget_admits(const struct opd_budget *budget, uint64_t size);

/** Whether so much is in use that idle programs should give up their copies. */
bool opd_budget_is_tight(const struct opd_budget *budget);

/** What the names of running programs' generated code may take together. */
uint64_t opd_budget_for_names(const struct opd_budget *budget);

/**
 * The most that the current session's files may take, if they take @bytes now;
 * 0 if there is no limit.
 */
uint64_t opd_budget_for_samples(const struct opd_budget *budget,
				uint64_t bytes);

/** Likewise, what they will take at the limit, if copies grow as they do. */
uint64_t opd_budget_share(const struct opd_budget *budget, uint64_t bytes);

/** NULL unless what is never dropped keeps the limit from being met. */
struct op_error *opd_budget_warning(const struct opd_budget *budget);

/*
 * A file that holds enough of the disk for one commit, so that samples dropped
 * on a full disk can be counted in the session.
 */
bool opd_reserve_take(struct op_dir *dir);
void opd_reserve_release(struct op_dir *dir);

#endif
