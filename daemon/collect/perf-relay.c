/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/perf-relay.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/timerfd.h>

/* With so much in the queues, the rings are left to fill and lose samples. */
#define QUEUED_MAX (24 << 20)
/* The innermost frames are small, and lie within this. */
#define PREFETCHED_BYTES 1536
/* Beyond, it is enough to have each page looked up. */
#define PREFETCH_STRIDE 2048
#define CACHE_LINE 64

struct queued {
	STAILQ_ENTRY(queued) link;
	uint64_t time_ns;
	struct opd_record_parts parts;
	unsigned char bytes[];
};

struct opd_lane {
	struct opd_relay *relay;
	LIST_ENTRY(opd_lane) link;
	struct opd_perf_ring ring;
	STAILQ_HEAD(, queued) queue;
	size_t queued_max; /* of all the queues */
	bool was_full;
};

struct opd_relay {
	opd_record_split *split;
	int timer_fd;
	bool started;
	pthread_t thread;
	pthread_mutex_t lock; /* of the rest, and of the lanes */
	bool closing;
	LIST_HEAD(, opd_lane) lanes;
	size_t queued_size;
	/* The record last read: its head is in @current, or all of it is. */
	struct opd_record_parts parts;
	const unsigned char *stack;
	struct opd_perf_scratch current, scratch;
};

static size_t size_of(struct opd_record_parts parts)
{
	return parts.head_size + parts.stack_size;
}

/* Before a ring is freed, or the scratch used again. */
static void secure_stack(struct opd_relay *relay)
{
	unsigned char *safe =
		(unsigned char *)&relay->current + relay->parts.head_size;

	if (relay->stack && relay->stack != safe)
		relay->stack =
			memcpy(safe, relay->stack, relay->parts.stack_size);
}

static void turn(struct opd_lane *lane)
{
	lane->was_full |= opd_perf_ring_turn(&lane->ring,
					     sizeof(struct opd_perf_scratch));
}

static bool queue_record(struct opd_relay *relay, struct opd_lane *lane)
{
	struct opd_perf_ring ahead = lane->ring;
	const struct perf_event_header *record =
		opd_perf_ring_next(&ahead, &relay->scratch);
	struct opd_record_parts parts = relay->split(record);
	struct queued *queued = malloc(sizeof(*queued) + size_of(parts));
	if (!queued)
		return false;

	queued->time_ns = lane->ring.next_ns;
	queued->parts = parts;
	memcpy(queued->bytes, record, size_of(parts));
	STAILQ_INSERT_TAIL(&lane->queue, queued, link);
	relay->queued_size += size_of(parts);
	lane->ring = ahead;
	return true;
}

static void relieve(struct opd_relay *relay, struct opd_lane *lane)
{
	struct opd_perf_ring *ring = &lane->ring;

	opd_perf_ring_refresh(ring);
	if (ring->head - ring->freed < ring->size / 4)
		return;
	secure_stack(relay);
	while (ring->tail != ring->head &&
	       relay->queued_size < lane->queued_max &&
	       queue_record(relay, lane))
		;
	turn(lane);
}

static void *run(void *context)
{
	struct opd_relay *relay = context;

	for (bool closing = false; !closing;) {
		struct opd_lane *lane;
		uint64_t ticks;

		if (read(relay->timer_fd, &ticks, sizeof(ticks)) < 0)
			continue;
		pthread_mutex_lock(&relay->lock);
		for (lane = LIST_FIRST(&relay->lanes); lane;
		     lane = LIST_NEXT(lane, link))
			relieve(relay, lane);
		closing = relay->closing;
		pthread_mutex_unlock(&relay->lock);
	}
	return NULL;
}

struct op_error *opd_relay_open(opd_record_split *split, struct opd_relay **ret)
{
	OP_AUTO(free) struct opd_relay *relay = calloc(1, sizeof(*relay));
	if (!relay)
		return op_error_nomem();

	relay->split = split;
	pthread_mutex_init(&relay->lock, NULL);
	relay->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (relay->timer_fd < 0)
		return op_error_new(errno, "raise 'ulimit -n'",
				    "cannot wait for stacks");
	*ret = OP_MOVE(relay);
	return NULL;
}

/* Without the thread the rings may fill, and their losses are counted. */
void opd_relay_guard(struct opd_relay *relay, uint64_t period_ns)
{
	const struct timespec period = { .tv_nsec = (long)period_ns };

	if (!relay->started)
		relay->started =
			!pthread_create(&relay->thread, NULL, run, relay);
	timerfd_settime(relay->timer_fd, 0,
			&(struct itimerspec){ period, period }, NULL);
}

void opd_relay_close(struct opd_relay *relay)
{
	if (!relay)
		return;
	if (relay->started) {
		pthread_mutex_lock(&relay->lock);
		relay->closing = true;
		pthread_mutex_unlock(&relay->lock);
		opd_relay_guard(relay, 100000);
		pthread_join(relay->thread, NULL);
	}
	op_close(&relay->timer_fd);
	free(relay);
}

struct opd_lane *opd_relay_add(struct opd_relay *relay,
			       const struct opd_perf_ring *ring)
{
	struct opd_lane *lane = calloc(1, sizeof(*lane));
	if (!lane)
		return NULL;

	lane->relay = relay;
	lane->ring = *ring;
	lane->queued_max = QUEUED_MAX;
	STAILQ_INIT(&lane->queue);
	pthread_mutex_lock(&relay->lock);
	LIST_INSERT_HEAD(&relay->lanes, lane, link);
	pthread_mutex_unlock(&relay->lock);
	return lane;
}

void opd_lane_yield(struct opd_lane *lane)
{
	pthread_mutex_lock(&lane->relay->lock);
	lane->queued_max = QUEUED_MAX / 2;
	pthread_mutex_unlock(&lane->relay->lock);
}

static void take_queued(struct opd_relay *relay, struct opd_lane *lane)
{
	struct queued *queued = STAILQ_FIRST(&lane->queue);
	unsigned char *current = (unsigned char *)&relay->current;

	STAILQ_REMOVE_HEAD(&lane->queue, link);
	relay->queued_size -= size_of(queued->parts);
	relay->parts = queued->parts;
	memcpy(current, queued->bytes, size_of(queued->parts));
	relay->stack = current + queued->parts.head_size;
	free(queued);
}

void opd_relay_remove(struct opd_lane *lane)
{
	if (!lane)
		return;
	pthread_mutex_lock(&lane->relay->lock);
	LIST_REMOVE(lane, link);
	while (!STAILQ_EMPTY(&lane->queue))
		take_queued(lane->relay, lane);
	lane->relay->stack = NULL;
	pthread_mutex_unlock(&lane->relay->lock);
	free(lane);
}

void opd_lane_refresh(struct opd_lane *lane)
{
	pthread_mutex_lock(&lane->relay->lock);
	opd_perf_ring_refresh(&lane->ring);
	pthread_mutex_unlock(&lane->relay->lock);
}

bool opd_lane_turn(struct opd_lane *lane)
{
	pthread_mutex_lock(&lane->relay->lock);
	lane->relay->stack = NULL;
	turn(lane);

	bool was_full = lane->was_full;
	lane->was_full = false;
	pthread_mutex_unlock(&lane->relay->lock);
	return was_full;
}

/* Another CPU wrote them, and the next have about this @size and @used part. */
static void prefetch_samples(const struct opd_perf_ring *ring, size_t size,
			     size_t used)
{
	uint64_t mask = ring->size - 1, after = ring->tail + size;

	for (size_t i = 0; i < PREFETCHED_BYTES; i += CACHE_LINE)
		__builtin_prefetch(ring->data + ((ring->tail + i) & mask));
	for (size_t i = PREFETCHED_BYTES; i < used; i += PREFETCH_STRIDE)
		__builtin_prefetch(ring->data + ((ring->tail + i) & mask));
	__builtin_prefetch(ring->data + ((after - 1) & mask));
	__builtin_prefetch(ring->data + ((after + CACHE_LINE / 2) & mask));
}

static void take_direct(struct opd_relay *relay, struct opd_lane *lane)
{
	struct opd_perf_ring *ring = &lane->ring;

	if (ring->tail - ring->freed >= ring->size / 8)
		turn(lane);

	const struct perf_event_header *record =
		opd_perf_ring_next(ring, &relay->scratch);
	relay->parts = relay->split(record);
	prefetch_samples(ring, record->size, size_of(relay->parts));
	memcpy(&relay->current, record, relay->parts.head_size);
	relay->stack = (const unsigned char *)record + relay->parts.head_size;
}

const struct perf_event_header *opd_lane_next(struct opd_lane *lane,
					      uint64_t time_ns)
{
	struct opd_relay *relay = lane->relay;

	pthread_mutex_lock(&relay->lock);

	const struct queued *queued = STAILQ_FIRST(&lane->queue);
	bool any = (queued ? queued->time_ns : lane->ring.next_ns) < time_ns;
	if (any && queued)
		take_queued(relay, lane);
	else if (any)
		take_direct(relay, lane);
	pthread_mutex_unlock(&relay->lock);
	return any ? (const void *)&relay->current : NULL;
}

const unsigned char *opd_relay_stack(struct opd_relay *relay, size_t *size)
{
	pthread_mutex_lock(&relay->lock);

	const unsigned char *stack = relay->stack;
	*size = relay->parts.stack_size;
	pthread_mutex_unlock(&relay->lock);
	return stack;
}
