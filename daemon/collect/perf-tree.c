/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Attaches to a process tree. New threads inherit their parent's events, but
 * one that is born while we attach may get all, some or none. So every thread
 * that appears meanwhile gets its own, and the drain ignores the surplus.
 */
#include <errno.h>
#include <poll.h>
#include <sys/resource.h>

#include "daemon/collect/perf.h"
#include "libutil/clock.h"

/* A tree that never stops forking has only heirs left after so many rounds. */
#define MOST_ROUNDS 6
/* A fork that is under way has inherited nothing, and is not yet in /proc. */
#define FORK_NS (10 * OP_NS_PER_MS)
/* Left for the session and for the files that the tree maps. */
#define SPARE_FDS 32

struct attachment {
	struct opd_perf *perf;
	struct op_map seen; /* by tid and start time */
	size_t attached, refused, left_out;
};

static void undo(struct opd_perf *perf, size_t keep)
{
	op_vec_for_each(cpu, &perf->cpus)
		opd_perf_remove_sources(cpu, keep);
}

/* On all CPUs or none. Returns 0 or -errno. */
static int add_sources(struct opd_perf *perf, pid_t tid)
{
	size_t before = perf->cpus.at[0].sources.count;

	op_vec_for_each(cpu, &perf->cpus) {
		int result = opd_perf_add_source(perf, cpu, tid);

		if (result) {
			undo(perf, before);
			return result;
		}
	}
	return 0;
}

/* Descriptors are given in order, so the latest tells how many are in use. */
static bool has_room(const struct attachment *state)
{
	const struct opd_perf *perf = state->perf;
	const struct opd_perf_cpu *cpu = &perf->cpus.at[perf->cpus.count - 1];
	size_t each = perf->config.event_count + 1 + perf->config.off_cpu +
		      (perf->waits.stacks ? OPD_STRIDES : 0);
	struct rlimit limit;

	if (!state->attached || getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return true;

	size_t used = cpu->sources.at[state->attached - 1].sideband_fd + each;
	return used + each * perf->cpus.count + SPARE_FDS <= limit.rlim_cur;
}

/* No record would end a wait of such a thread. Returns 0 or -ENOMEM. */
static int note_unwatched(struct opd_perf *perf, uint32_t tid)
{
	return op_tally_add(&perf->waits.unwatched, tid, 1) ? 0 : -ENOMEM;
}

static int skip_process(struct opd_perf *perf, uint32_t tgid)
{
	OP_AUTO(op_vec_release) opd_pids tids = { 0 };

	opd_proc_list_threads(perf->pipeline.opener, tgid, &tids);
	op_vec_for_each(tid, &tids)
		if (note_unwatched(perf, *tid))
			return -ENOMEM;
	return 0;
}

/* Returns 0, also if there is nothing to do, or -errno. */
static int attach_thread(struct attachment *state, uint32_t tgid, uint32_t tid)
{
	struct opd_perf *perf = state->perf;
	struct opd_opener *opener = perf->pipeline.opener;
	struct opd_proc_task before, after;

	if (!opd_proc_read_task(opener, tgid, tid, &before))
		return 0;

	const uint64_t key[] = { tid, before.start_ticks };
	if (op_map_get(&state->seen, key, sizeof(key)))
		return 0;
	if (!op_map_put(&state->seen, key, sizeof(key), state))
		return -ENOMEM;
	if (!has_room(state)) {
		state->left_out++;
		return note_unwatched(perf, tid);
	}

	int result = add_sources(perf, (pid_t)tid);
	if (result)
		return result == -ESRCH ? 0 : result;

	/* If its number has gone to a stranger, the events may be on that. */
	if (opd_proc_read_task(opener, tid, tid, &after) &&
	    after.start_ticks != before.start_ticks)
		undo(perf, state->attached);
	else
		state->attached++;
	return 0;
}

static int attach_process(struct attachment *state, uint32_t tgid)
{
	OP_AUTO(op_vec_release) opd_pids tids = { 0 };

	opd_proc_list_threads(state->perf->pipeline.opener, tgid, &tids);
	op_vec_for_each(tid, &tids) {
		int result = attach_thread(state, tgid, *tid);

		if (result)
			return result;
	}
	return 0;
}

static int attach_round(struct attachment *state)
{
	OP_AUTO(op_vec_release) opd_pids tree = { 0 };
	uint32_t root = state->perf->config.target;

	opd_proc_list_tree(state->perf->pipeline.opener, root, &tree);
	op_vec_for_each(tgid, &tree) {
		if (*tgid == (uint32_t)getpid() || *tgid == (uint32_t)getppid())
			continue;

		int result = attach_process(state, *tgid);
		if (*tgid != root && (result == -EACCES || result == -EPERM)) {
			state->refused++;
			result = skip_process(state->perf, *tgid);
		}
		if (result)
			return result;
	}
	return state->attached ? 0 : -ESRCH;
}

static int attach_running(struct attachment *state)
{
	int result = attach_round(state);

	for (int round = 1; !result && round < MOST_ROUNDS; round++) {
		size_t before = state->attached;

		nanosleep(&(struct timespec){ .tv_nsec = FORK_NS }, NULL);
		result = attach_round(state);
		if (state->attached == before)
			break;
	}
	/* Even in the first round, a child may be listed after its parent. */
	state->perf->overlapping = state->attached > 1;
	return result;
}

static void tell_omissions(const struct attachment *state)
{
	const struct opd_perf *perf = state->perf;

	if (state->refused)
		op_warn(perf->pipeline.user,
			op_error_new(
				0, "run as root to include them",
				"some descendants of process %d have other rights, and are not sampled",
				perf->config.target));
	if (state->left_out)
		op_warn(perf->pipeline.user,
			op_error_new(
				0,
				"raise 'ulimit -Hn', or profile the whole system",
				"the limit on open files leaves %zu of %zu threads unsampled, with all that they start",
				state->left_out,
				state->left_out + state->attached));
}

struct op_error *opd_perf_attach_tree(struct opd_perf *perf)
{
	struct attachment state = { .perf = perf };
	int result = perf->config.start_on_exec ?
			     add_sources(perf, perf->config.target) :
			     attach_running(&state);

	op_map_release(&state.seen, NULL);
	if (result)
		return opd_perf_explain(perf, -result);
	tell_omissions(&state);

	if (perf->config.start_on_exec)
		opd_maps_await(&perf->maps, perf->config.target);
	else
		opd_perf_read_maps(perf);
	return NULL;
}

/* An event hangs up once its thread, and all that inherited it, have ended. */
bool opd_perf_tree_is_gone(const struct opd_perf *perf)
{
	op_vec_for_each(source, &perf->cpus.at->sources) {
		struct pollfd wait = { .fd = source->sideband_fd };

		if (poll(&wait, 1, 0) != 1)
			return false;
	}
	return true;
}
