/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "libdb/plan.h"
#include "libdb/reader.h"
#include "libdb/writer_state.h"
#include "libop/control.h"
#include "libutil/text.h"

bool odb_queue_is_in_doubt(const struct odb_queue *queue,
			   const struct odb_segment *segment)
{
	return segment->last > queue->pushed && segment->last <= queue->sealed;
}

bool odb_queue_allows_merge(const struct odb_queue *queue,
			    const struct odb_segment *a,
			    const struct odb_segment *b)
{
	return !odb_queue_is_in_doubt(queue, a) &&
	       !odb_queue_is_in_doubt(queue, b) &&
	       (a->last <= queue->pushed) == (b->last <= queue->pushed);
}

static uint64_t last_position(const struct odb_commit *commit)
{
	size_t count = commit->segments.count;

	return count ? commit->segments.at[count - 1].last : 0;
}

uint64_t odb_queue_unpushed_until(const struct odb_commit *commit)
{
	uint64_t end_ms = odb_live_extent(commit).end_ms;

	op_vec_for_each(segment, &commit->segments)
		if (segment->last > commit->state.queue.pushed)
			end_ms = OP_MAX(end_ms, segment->end_ms);
	return end_ms;
}

/* While a fleet refuses, the segments behind those in doubt can still merge. */
static struct op_error *seal(struct odb_writer *writer)
{
	struct odb_commit *commit = &writer->commit;
	struct odb_queue *queue = &commit->state.queue;

	op_vec_for_each(segment, &commit->segments)
		if (odb_queue_is_in_doubt(queue, segment))
			return NULL;
	if (odb_live_extent(commit).end_ms)
		OP_TRY(odb_writer_cut(writer));
	queue->sealed = last_position(commit);
	/* A copy may have come further, and what follows must count as new. */
	commit->state.next_serial =
		OP_MAX(commit->state.next_serial, queue->pushed + 1);
	return NULL;
}

struct op_error *odb_queue_replaced(void)
{
	return op_error_mark(op_error_new(0, "push again",
					  "the session was replaced meanwhile"),
			     ESTALE);
}

struct op_error *odb_queue_commit(struct odb_writer *writer,
				  struct odb_queue_change change)
{
	struct odb_queue *queue = &writer->commit.state.queue;

	if (queue->origin != change.origin &&
	    (queue->origin || change.action != ODB_QUEUE_BEGIN))
		return odb_queue_replaced();
	queue->origin = change.origin;
	queue->pushed = change.pushed;
	if (change.action != ODB_QUEUE_SETTLE)
		OP_TRY(seal(writer));
	return odb_writer_commit(writer, &(struct odb_ledger){ 0 });
}

char *odb_queue_request(struct odb_queue_change change)
{
	return op_format(OP_VERB_QUEUE " %d %" PRIu64 " %" PRIu64,
			 change.action, change.origin, change.pushed);
}

struct op_error *odb_queue_change_parse(const char *text,
					struct odb_queue_change *ret)
{
	OP_AUTO(free) char *copy = strdup(text);
	char *rest = copy;
	uint64_t action = 0;
	uint64_t *const numbers[] = { &action, &ret->origin, &ret->pushed };
	bool sound = true;

	if (!copy)
		return op_error_nomem();
	for (size_t i = 0; sound && i < OP_COUNT(numbers); i++)
		sound = rest &&
			op_parse_u64(strsep(&rest, " "), 10, numbers[i]);
	if (!sound || rest || action > ODB_QUEUE_SETTLE || !ret->origin ||
	    ret->pushed > INT64_MAX)
		return op_error_new(EINVAL, NULL, "cannot change the queue");
	ret->action = action;
	return NULL;
}

const struct odb_commit *odb_session_commit(const struct odb_session *session)
{
	return &session->snapshot.commit;
}

uint64_t odb_session_origin(const struct odb_session *session)
{
	const struct odb_tables *tables = odb_session_tables(session);
	uint64_t origin = session->snapshot.commit.state.queue.origin;
	if (origin || !tables->intervals.count)
		return origin;

	const struct odb_interval *first = tables->intervals.at[0];
	OP_AUTO(free)
	char *birth = op_format("%" PRIu64 " %" PRIu64 " %s", first->start_ms,
				first->target, first->host ?: "");
	return birth ? XXH3_64bits(birth, strlen(birth)) ?: 1 : 0;
}

void odb_session_choose_segment(struct odb_session *session, size_t index)
{
	session->only_segment = index + 1;
}

static struct op_error *note_flush(void *flushes, struct odb_group *group)
{
	return odb_group_follows(group) || odb_flushes_add(flushes, group) ?
		       NULL :
		       op_error_nomem();
}

struct op_error *odb_session_minutes(struct odb_session *session,
				     struct odb_grid *grid,
				     struct odb_flushes *flushes)
{
	const struct odb_tables *tables = odb_session_tables(session);
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .visit = note_flush,
				       .context = flushes };
	bool ok = odb_grid_add_marks(grid, tables);

	op_vec_for_each(interval, &tables->intervals)
		ok = ok && op_vec_push(&grid->boundaries,
				       (struct odb_boundary){
					       (*interval)->start_ms });
	grid->grain_ms = ODB_MINUTE_MS;
	OP_TRY(odb_session_scan(session, &scan));
	return ok && odb_grid_place(grid, flushes) ? NULL : op_error_nomem();
}
