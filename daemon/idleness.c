/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/idleness.h"

#include "libutil/clock.h"

/* Looks grow rarer with the length of the recording, and with their cost. */
#define LEAST_GAP_NS (25 * OP_NS_PER_MS)
#define LONGEST_GAP_NS (60 * OP_NS_PER_S)
#define GAP_NS_PER_THREAD (20 * OP_NS_PER_MS)
#define LOOKS_PER_LENGTH 3
/* The rings fill meanwhile, so a look that takes longer is given up. */
#define LONGEST_LOOK_NS (50 * OP_NS_PER_MS)
/* Less of a life may be only time in a queue, which the kernel adds up late. */
#define LEAST_BLOCKED 0.125

struct sums {
	uint64_t ran_ns, queued_ns;
};

struct watched {
	double alive_ns, running_ns,
		queued_ns; /* each is part of the one before */
	uint64_t seen_ns;
	struct sums sums; /* at the last look */
};

struct sighting {
	uint64_t id[2];
	bool runs;
	struct sums sums;
};

typedef OP_VEC(struct sighting) sightings;

void opd_idleness_begin(struct opd_idleness *idleness, uint32_t root)
{
	uint64_t now_ns = op_monotonic_ns();

	op_map_release(&idleness->threads, free);
	*idleness = (struct opd_idleness){ .root = root,
					   .last_ns = now_ns,
					   .due_ns = now_ns + LEAST_GAP_NS,
					   .samples = UINT64_MAX };
}

uint64_t opd_idleness_due_ns(const struct opd_idleness *idleness)
{
	return idleness->root ? idleness->due_ns : UINT64_MAX;
}

/* All zero if the kernel keeps none. */
static struct sums read_sums(struct opd_opener *opener, uint32_t tgid,
			     uint32_t tid)
{
	size_t size;
	OP_AUTO(free)
	char *text = opd_read_system(opener, &size,
				     "/proc/%u/task/%u/schedstat", tgid, tid);
	char *rest = text;
	if (!text)
		return (struct sums){ 0 };

	uint64_t ran_ns = strtoull(text, &rest, 10);
	return (struct sums){ ran_ns, strtoull(rest, NULL, 10) };
}

/* Append the threads of @tgid to @seen, and their children to @tree. */
static bool see_process(struct opd_opener *opener, uint32_t tgid,
			uint64_t deadline_ns, opd_pids *tree, sightings *seen)
{
	OP_AUTO(op_vec_release) opd_pids tids = { 0 };
	struct opd_proc_task task;

	opd_proc_list_threads(opener, tgid, &tids);
	op_vec_for_each(tid, &tids) {
		if (op_monotonic_ns() > deadline_ns)
			return false;
		if (!opd_proc_read_task(opener, tgid, *tid, &task) ||
		    (task.exiting && !task.runnable))
			continue;

		struct sighting one = { { *tid, task.start_ticks },
					task.runnable,
					read_sums(opener, tgid, *tid) };
		if (!op_vec_push(seen, one))
			return false;
		opd_proc_list_children(opener, tgid, *tid, tree);
	}
	return true;
}

static bool see_tree(struct opd_opener *opener, uint32_t root, sightings *seen)
{
	uint64_t deadline_ns = op_monotonic_ns() + LONGEST_LOOK_NS;
	OP_AUTO(op_vec_release) opd_pids tree = { 0 };
	bool whole = op_vec_push(&tree, root);

	for (size_t i = 0; whole && i < tree.count; i++)
		whole = see_process(opener, tree.at[i], deadline_ns, &tree,
				    seen);
	return whole && seen->count;
}

static void add_work(const struct watched *thread, double *work_ns,
		     double *steady_ns)
{
	double blocked_ns = thread->alive_ns - thread->running_ns;
	double ran_ns = thread->running_ns - thread->queued_ns;
	bool blocks = blocked_ns > LEAST_BLOCKED * thread->alive_ns;

	*work_ns += thread->running_ns;
	*steady_ns += thread->running_ns *
		      (blocks ? ran_ns / (ran_ns + blocked_ns) : 1);
}

/*
 * The kernel's sums are exact. A state is only a stand-in for them: on a loaded
 * machine, the look tends to come when the thread is queued too.
 */
static double advance(struct watched *thread, const struct sighting *one,
		      double gap_ns)
{
	double running_ns = one->runs ? gap_ns : 0;

	if (thread->sums.ran_ns && one->sums.ran_ns >= thread->sums.ran_ns) {
		double queued_ns =
			(double)one->sums.queued_ns - thread->sums.queued_ns;

		running_ns = one->sums.ran_ns - thread->sums.ran_ns + queued_ns;
		thread->queued_ns += queued_ns;
	}
	thread->sums = one->sums;
	thread->alive_ns += gap_ns;
	thread->running_ns += running_ns;
	return running_ns;
}

static void count_look(struct opd_idleness *idleness, const sightings *seen,
		       uint64_t now_ns)
{
	double gap_ns = now_ns - idleness->last_ns;

	op_vec_for_each(one, seen) {
		struct watched *thread = op_map_ensure(&idleness->threads,
						       one->id, sizeof(one->id),
						       sizeof(*thread));

		if (!thread)
			continue;
		idleness->running_ns += advance(thread, one, gap_ns);
		thread->seen_ns = now_ns;
	}
	idleness->watched_ns += gap_ns;
	op_map_for_each(entry, &idleness->threads) {
		const struct watched *thread = entry->value;

		if (thread->seen_ns == now_ns)
			continue;
		add_work(thread, &idleness->work_ns, &idleness->steady_ns);
		free(op_map_remove(&idleness->threads, entry->key,
				   entry->key_size));
	}
}

void opd_idleness_look(struct opd_idleness *idleness, struct opd_opener *opener,
		       uint64_t samples, uint64_t frequency_hz)
{
	OP_AUTO(op_vec_release) sightings seen = { 0 };
	uint64_t now_ns = op_monotonic_ns();

	if (see_tree(opener, idleness->root, &seen)) {
		count_look(idleness, &seen, now_ns);
		idleness->last_ns = now_ns;
	}
	if (samples > idleness->samples)
		idleness->sampled_ns += (double)(samples - idleness->samples) *
					OP_NS_PER_S / OP_MAX(frequency_hz, 1);
	idleness->samples = samples;

	uint64_t gap_ns =
		OP_MIN((uint64_t)idleness->watched_ns / LOOKS_PER_LENGTH,
		       LONGEST_GAP_NS);
	gap_ns = OP_MAX(gap_ns, seen.count * GAP_NS_PER_THREAD);
	idleness->due_ns = op_monotonic_ns() + OP_MAX(gap_ns, LEAST_GAP_NS);
}

/*
 * A tree is as busy as the lesser of two shares. One is the running of all its
 * threads; the samples also show what ran between looks, or as an orphan.
 * The other is each thread's share of its unqueued life, weighted by its work:
 * idle helpers count for nothing, and threads that take turns at a lock for
 * little.
 */
void opd_idleness_describe(const struct opd_idleness *idleness,
			   struct odb_interval *interval)
{
	double work_ns = idleness->work_ns, steady_ns = idleness->steady_ns;
	double watched_ns = idleness->watched_ns;

	op_map_for_each(entry, &idleness->threads)
		add_work(entry->value, &work_ns, &steady_ns);

	double any_ns = OP_MAX(idleness->running_ns, idleness->sampled_ns);
	double each_ns = watched_ns * (work_ns > 0 ? steady_ns / work_ns : 1);
	double busy_ns = OP_MIN(any_ns, each_ns);

	interval->watched_ms = watched_ns / OP_NS_PER_MS;
	interval->idle_ms = OP_MAX(watched_ns - busy_ns, 0.0) / OP_NS_PER_MS;
}
