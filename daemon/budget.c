/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libdb/folder.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define CURRENT OP_SAMPLES_DIR "/" OP_CURRENT_SESSION
#define MIB ((double)(1 << 20))
#define RESERVE_SLACK_BYTES (64 << 10)

static void add_entries(struct op_dir *dir, const char *path,
			struct op_strings *paths)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };

	odb_store_list(dir, path, &names);
	op_vec_for_each(name, &names) {
		OP_AUTO(free) char *below = op_format("%s/%s", path, *name);

		if (!below || (strcmp(below, CURRENT) != 0 &&
			       !op_strings_add(paths, below)))
			return;
	}
}

/* All that is below samples/ but the current session. No link is followed. */
static void measure_sessions(struct opd_budget *budget, struct op_dir *dir)
{
	OP_AUTO(op_strings_release) struct op_strings paths = { 0 };

	add_entries(dir, OP_SAMPLES_DIR, &paths);
	for (size_t i = 0, top = paths.count; i < paths.count; i++) {
		const char *path = paths.at[i];
		OP_AUTO(close) int fd = dir->open(dir, path, O_RDONLY, 0);
		bool is_log = i < top && fd >= 0;
		struct stat st;

		if (fd == -EINVAL) {
			fd = dir->open(dir, path, O_RDONLY | O_DIRECTORY, 0);
			add_entries(dir, path, &paths);
		}
		if (fd >= 0 && fstat(fd, &st) == 0)
			*(is_log ? &budget->in_use : &budget->saved) +=
				(uint64_t)st.st_blocks * S_BLKSIZE;
	}
}

void opd_budget_measure(struct opd_budget *budget, struct op_dir *dir,
			const struct odb_store_use *store)
{
	budget->saved = store->saved;
	budget->history = store->history;
	budget->in_use = store->rest + RESERVE_SLACK_BYTES;
	if (budget->limit)
		measure_sessions(budget, dir);
}

static bool is_crowded(const struct opd_budget *budget)
{
	return budget->saved > budget->limit - budget->limit / 10;
}

uint64_t opd_budget_room(const struct opd_budget *budget)
{
	return is_crowded(budget) ? budget->limit / 10 :
				    budget->limit - budget->saved;
}

bool opd_budget_admits(const struct opd_budget *budget, uint64_t size)
{
	return !budget->limit ||
	       budget->in_use + size <= opd_budget_room(budget) / 4 * 3;
}

bool opd_budget_is_tight(const struct opd_budget *budget)
{
	return budget->limit && budget->in_use > opd_budget_room(budget) / 8;
}

uint64_t opd_budget_for_names(const struct opd_budget *budget)
{
	return budget->limit ? opd_budget_room(budget) / 4 : UINT64_MAX;
}

/* A tenth of the room stays free, for the next flushes and for compaction. */
static uint64_t room_for_history(const struct opd_budget *budget)
{
	uint64_t tenth = opd_budget_room(budget) / 10;

	return 9 * tenth - OP_MIN(budget->in_use, 8 * tenth);
}

uint64_t opd_budget_share(const struct opd_budget *budget, uint64_t bytes)
{
	uint64_t room = room_for_history(budget);
	if (!budget->limit || !bytes)
		return room;

	uint64_t share =
		(unsigned __int128)room * bytes / (bytes + budget->history);
	return OP_MAX(share, 1);
}

/* Old copies go with the samples, so those need not make up all the excess. */
uint64_t opd_budget_for_samples(const struct opd_budget *budget, uint64_t bytes)
{
	uint64_t room = room_for_history(budget);
	uint64_t left = room - OP_MIN(room, budget->history);

	return OP_MAX(left, opd_budget_share(budget, bytes));
}

static struct op_error *warn_of_fixed_part(const struct opd_budget *budget)
{
	uint64_t room = opd_budget_room(budget);

	if (budget->in_use <= room)
		return NULL;
	return op_error_new(
		0, "raise --max-size",
		"symbols, logs and other files in use cannot be dropped, and take %.1f MiB where --max-size leaves %.1f MiB",
		(double)budget->in_use / MIB, (double)room / MIB);
}

struct op_error *opd_budget_warning(const struct opd_budget *budget)
{
	if (!budget->limit)
		return NULL;
	if (!is_crowded(budget))
		return warn_of_fixed_part(budget);
	return op_error_new(
		0, "remove some from " OP_SAMPLES_DIR "/, or raise --max-size",
		"saved sessions alone take %.1f MiB, %s the %.1f MiB of --max-size, so the current one gets only %.1f MiB",
		(double)budget->saved / MIB,
		budget->saved > budget->limit ? "more than" : "nearly all",
		(double)budget->limit / MIB,
		(double)opd_budget_room(budget) / MIB);
}

bool opd_reserve_take(struct op_dir *dir)
{
	OP_AUTO(close)
	int commit = dir->open(dir, CURRENT "/" ODB_COMMIT_FILE, O_RDONLY, 0);
	OP_AUTO(close)
	int fd = dir->open(dir, OP_RESERVE_FILE, O_WRONLY | O_CREAT, 0666);
	off_t size = commit < 0 ? 0 : op_file_size(commit);

	return fd >= 0 &&
	       posix_fallocate(fd, 0, OP_MAX(size, 0) + RESERVE_SLACK_BYTES) ==
		       0;
}

void opd_reserve_release(struct op_dir *dir)
{
	dir->remove(dir, OP_RESERVE_FILE);
}
