/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/counters.h"

#include <errno.h>
#include <sys/resource.h>

#define ATTACH_TRIES 10
/* Kept back from the counters, for /proc, signals and the output file. */
#define SPARE_FDS 4

static int open_counter(const struct ocount_target *target,
			const struct op_event *event,
			const struct op_counter *counter, int place)
{
	struct perf_event_attr attr = op_counter_attr(event, counter);

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
			   PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (ocount_target_is_cpus(target))
		return ocount_event_open(&attr, -1, place);
	attr.inherit = target->mode != OCOUNT_THREADS;
	attr.disabled = attr.enable_on_exec = target->mode == OCOUNT_COMMAND;
	return ocount_event_open(&attr, place, -1);
}

static void close_cell(struct ocount_cell *cell)
{
	while (cell->fd_count)
		close(cell->fds[--cell->fd_count]);
}

/* Returns 0 or -errno. A CPU of a kind that lacks the event gets no cell. */
static int add_cell(struct ocount_counters *counters, size_t index, int place)
{
	const struct op_event *event = &counters->events->at[index].event;
	struct ocount_cell cell = { .event = index, .place = place };

	for (size_t i = 0; i < event->counter_count; i++) {
		const struct op_counter *counter = &event->counters[i];
		if (ocount_target_is_cpus(counters->target) &&
		    counter != op_event_counter(event, place))
			continue;

		int fd = open_counter(counters->target, event, counter, place);
		if (fd < 0) {
			close_cell(&cell);
			return fd;
		}
		cell.fds[cell.fd_count++] = fd;
	}
	if (!cell.fd_count || op_vec_push(&counters->cells, cell))
		return 0;
	close_cell(&cell);
	return -ENOMEM;
}

static struct op_error *too_many_files(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return op_error_new(
		0, "raise 'ulimit -Hn', or count fewer events",
		"the limit of %llu open files is too low: each event needs one for each thread or CPU",
		(unsigned long long)limit.rlim_cur);
}

/* A thread that has ended is no fault, nor a descendant of another user's. */
static struct op_error *add_place(struct ocount_counters *counters, int place)
{
	const struct ocount_target *target = counters->target;

	for (size_t i = 0; i < counters->events->count; i++) {
		int code = -add_cell(counters, i, place);

		if (!code || code == ESRCH)
			continue;
		if (code == EMFILE)
			return too_many_files();
		if ((code != EACCES && code != EPERM) ||
		    ocount_target_is_cpus(target))
			return op_event_explain(&counters->events->at[i].event,
						code);

		struct op_error *err = op_error_new(
			code, "run as root, or as the user who owns it",
			"cannot count thread %d", place);
		if (ocount_ids_contain(&target->ids, place))
			return err;
		op_warn(counters->warnings, err);
		break;
	}
	return NULL;
}

static struct op_error *add_places(struct ocount_counters *counters,
				   const ocount_ids *places)
{
	struct op_error *err = NULL;
	int spare[SPARE_FDS];

	for (size_t i = 0; i < SPARE_FDS; i++)
		spare[i] = dup(STDERR_FILENO);
	if (spare[SPARE_FDS - 1] < 0)
		err = too_many_files();
	for (size_t i = 0; i < places->count && !err; i++)
		err = add_place(counters, places->at[i]);
	for (size_t i = 0; i < SPARE_FDS; i++)
		op_close(&spare[i]);
	return err;
}

/*
 * A thread born meanwhile may have inherited counters or not, and nothing
 * tells which. Only an attempt during which none was born is @whole.
 */
static struct op_error *attach(struct ocount_counters *counters, bool *whole)
{
	OP_AUTO(op_vec_release) ocount_ids before = { 0 };
	OP_AUTO(op_vec_release) ocount_ids after = { 0 };

	ocount_counters_close(counters);
	OP_TRY(ocount_target_places(counters->target, &before));
	OP_TRY(add_places(counters, &before));
	OP_TRY(ocount_target_places(counters->target, &after));
	*whole = true;
	op_vec_for_each(place, &after)
		*whole = *whole && ocount_ids_contain(&before, *place);
	return NULL;
}

static struct op_error *check_counted(const struct ocount_counters *counters,
				      size_t index)
{
	op_vec_for_each(cell, &counters->cells)
		if (cell->event == index)
			return NULL;
	if (!ocount_target_is_cpus(counters->target))
		return op_error_new(0, "give the id of one that is running",
				    "the threads ended before counting began");
	return op_error_new(0, "choose CPUs of the kind that has it",
			    "none of these CPUs can count %s",
			    counters->events->at[index].label);
}

struct op_error *ocount_counters_open(struct ocount_counters *counters)
{
	struct rlimit limit;
	bool whole = false;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	for (int i = 0; i < ATTACH_TRIES && !whole; i++)
		OP_TRY(attach(counters, &whole));
	if (!whole)
		op_warn(counters->warnings,
			op_error_new(
				0, "to miss none, run the command under ocount",
				"threads that were born while counting began may be missed"));
	for (size_t i = 0; i < counters->events->count; i++)
		OP_TRY(check_counted(counters, i));
	return ocount_counters_read(counters);
}

static struct op_error *read_cell(struct ocount_cell *cell)
{
	struct ocount_reading parts[OP_EVENT_PMUS_MAX];

	for (size_t i = 0; i < cell->fd_count; i++) {
		struct ocount_reading now, *before = &cell->before[i];

		errno = 0;
		if (read(cell->fds[i], &now, sizeof(now)) != sizeof(now))
			return op_error_new(errno, NULL,
					    "cannot read a counter");
		parts[i] = (struct ocount_reading){
			.count = now.count - before->count,
			.enabled_ns = now.enabled_ns - before->enabled_ns,
			.running_ns = now.running_ns - before->running_ns,
		};
		*before = now;
	}
	cell->latest = ocount_reading_join(parts, cell->fd_count);
	return NULL;
}

struct op_error *ocount_counters_read(struct ocount_counters *counters)
{
	op_vec_for_each(cell, &counters->cells)
		OP_TRY(read_cell(cell));
	return NULL;
}

void ocount_counters_close(struct ocount_counters *counters)
{
	op_vec_for_each(cell, &counters->cells)
		close_cell(cell);
	op_vec_release(&counters->cells);
}
