/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/perf-relay.h"

#include <errno.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#define CHUNK_SIZE (256 << 10)
/* With so many in use the thread leaves the rings to fill, and lose samples. */
#define CHUNKS_MAX 96
#define SPARE_CHUNKS_MAX 32
/* So many bytes are worth waking the recorder for. */
#define BATCH_SIZE (1 << 20)

/* Records, end to end. There is at least one. */
struct chunk {
	TAILQ_ENTRY(chunk) link;
	size_t read, size;
	char bytes[CHUNK_SIZE];
};
TAILQ_HEAD(chunks, chunk);

struct opd_lane {
	struct opd_relay *relay;
	struct chunks fetched; /* the recorder's own */
	struct chunk *spent; /* likewise: it has the record last read */
	bool was_full;
	/* The rest is under the relay's lock. */
	LIST_ENTRY(opd_lane) link;
	struct opd_perf_ring ring;
	struct chunks moved;
	bool full;
};

struct opd_relay {
	opd_relay_copy *copy;
	int rings_fd; /* an epoll set, with @stop_fd too */
	int ready_fd, stop_fd;
	bool started;
	pthread_t thread;
	pthread_mutex_t lock; /* of the rest */
	LIST_HEAD(, opd_lane) lanes;
	struct chunks spare;
	size_t spare_count, used_count;
	uint64_t moved_size, dropped; /* since the last fetch */
	struct opd_perf_scratch scratch;
};

static struct chunk *take_chunk(struct opd_relay *relay)
{
	struct chunk *chunk = TAILQ_FIRST(&relay->spare);

	if (chunk) {
		TAILQ_REMOVE(&relay->spare, chunk, link);
		relay->spare_count--;
	} else {
		chunk = malloc(sizeof(*chunk));
	}
	if (chunk) {
		chunk->read = chunk->size = 0;
		relay->used_count++;
	}
	return chunk;
}

static void give_back(struct opd_relay *relay, struct chunk *chunk)
{
	if (!chunk)
		return;
	relay->used_count--;
	if (relay->spare_count == SPARE_CHUNKS_MAX) {
		free(chunk);
		return;
	}
	TAILQ_INSERT_HEAD(&relay->spare, chunk, link);
	relay->spare_count++;
}

static void move_record(struct opd_relay *relay, struct opd_lane *lane)
{
	const struct perf_event_header *record =
		opd_perf_ring_next(&lane->ring, &relay->scratch);
	struct chunk *chunk = TAILQ_LAST(&lane->moved, chunks);

	if (!chunk || chunk->size + record->size > CHUNK_SIZE) {
		chunk = take_chunk(relay);
		if (!chunk) {
			relay->dropped += record->type == PERF_RECORD_SAMPLE;
			return;
		}
		TAILQ_INSERT_TAIL(&lane->moved, chunk, link);
	}

	size_t size = relay->copy(chunk->bytes + chunk->size, record);
	chunk->size += size;
	relay->moved_size += size;
}

static void move_records(struct opd_relay *relay, size_t chunks_max)
{
	struct opd_lane *lane;

	LIST_FOREACH(lane, &relay->lanes, link)
	{
		struct opd_perf_ring *ring = &lane->ring;

		opd_perf_ring_refresh(ring);
		while (ring->tail != ring->head &&
		       relay->used_count < chunks_max)
			move_record(relay, lane);
		lane->full |= opd_perf_ring_turn(ring, sizeof(relay->scratch));
	}
}

static void *run(void *context)
{
	struct opd_relay *relay = context;

	for (;;) {
		struct epoll_event events[64];
		int count = epoll_wait(relay->rings_fd, events,
				       OP_COUNT(events), -1);

		for (int i = 0; i < count; i++)
			if (events[i].data.fd == relay->stop_fd)
				return NULL;
		pthread_mutex_lock(&relay->lock);
		move_records(relay, CHUNKS_MAX);

		bool due = relay->moved_size >= BATCH_SIZE ||
			   relay->used_count >= CHUNKS_MAX / 2;
		pthread_mutex_unlock(&relay->lock);
		if (due)
			eventfd_write(relay->ready_fd, 1);
	}
}

static bool watch(const struct opd_relay *relay, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return epoll_ctl(relay->rings_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

struct op_error *opd_relay_open(opd_relay_copy *copy, struct opd_relay **ret)
{
	struct opd_relay *relay = calloc(1, sizeof(*relay));
	if (!relay)
		return op_error_nomem();

	relay->copy = copy;
	pthread_mutex_init(&relay->lock, NULL);
	TAILQ_INIT(&relay->spare);
	relay->rings_fd = epoll_create1(EPOLL_CLOEXEC);
	relay->ready_fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
	relay->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (relay->rings_fd < 0 || relay->ready_fd < 0 || relay->stop_fd < 0 ||
	    !watch(relay, relay->stop_fd)) {
		int code = errno;

		opd_relay_close(relay);
		return op_error_new(code, "raise 'ulimit -n'",
				    "cannot wait for stacks");
	}
	*ret = relay;
	return NULL;
}

static void free_chunks(struct chunks *chunks)
{
	for (struct chunk *chunk = TAILQ_FIRST(chunks), *next; chunk;
	     chunk = next) {
		next = TAILQ_NEXT(chunk, link);
		free(chunk);
	}
}

void opd_relay_close(struct opd_relay *relay)
{
	if (!relay)
		return;
	if (relay->started) {
		eventfd_write(relay->stop_fd, 1);
		pthread_join(relay->thread, NULL);
	}
	free_chunks(&relay->spare);
	op_close(&relay->rings_fd);
	op_close(&relay->ready_fd);
	op_close(&relay->stop_fd);
	free(relay);
}

int opd_relay_fd(const struct opd_relay *relay)
{
	return relay->ready_fd;
}

struct opd_lane *opd_relay_add(struct opd_relay *relay,
			       const struct opd_perf_ring *ring)
{
	struct opd_lane *lane = calloc(1, sizeof(*lane));
	if (!lane || !watch(relay, ring->fd)) {
		free(lane);
		return NULL;
	}

	lane->relay = relay;
	lane->ring = *ring;
	TAILQ_INIT(&lane->fetched);
	TAILQ_INIT(&lane->moved);
	pthread_mutex_lock(&relay->lock);
	LIST_INSERT_HEAD(&relay->lanes, lane, link);
	pthread_mutex_unlock(&relay->lock);
	return lane;
}

void opd_relay_remove(struct opd_lane *lane)
{
	if (!lane)
		return;
	pthread_mutex_lock(&lane->relay->lock);
	LIST_REMOVE(lane, link);
	pthread_mutex_unlock(&lane->relay->lock);
	free_chunks(&lane->moved);
	free_chunks(&lane->fetched);
	free(lane->spent);
	free(lane);
}

uint64_t opd_relay_fetch(struct opd_relay *relay)
{
	struct opd_lane *lane;
	eventfd_t wakeups;

	/* Without the thread, the rings fill and their losses are counted. */
	eventfd_read(relay->ready_fd, &wakeups);
	if (!relay->started)
		relay->started =
			!pthread_create(&relay->thread, NULL, run, relay);

	/* None may stay behind, or it would meet a later address map. */
	pthread_mutex_lock(&relay->lock);
	move_records(relay, SIZE_MAX);
	LIST_FOREACH(lane, &relay->lanes, link)
	{
		give_back(relay, OP_MOVE(lane->spent));
		TAILQ_CONCAT(&lane->fetched, &lane->moved, link);
		lane->was_full = lane->full;
		lane->full = false;
	}

	uint64_t dropped = relay->dropped;
	relay->moved_size = relay->dropped = 0;
	pthread_mutex_unlock(&relay->lock);
	return dropped;
}

uint64_t opd_lane_next_ns(const struct opd_lane *lane)
{
	const struct chunk *chunk = TAILQ_FIRST(&lane->fetched);
	if (!chunk)
		return UINT64_MAX;

	const char *record = chunk->bytes + chunk->read;
	return *(const uint64_t *)(record +
				   opd_perf_time_at((const void *)record));
}

const struct perf_event_header *opd_lane_next(struct opd_lane *lane)
{
	struct chunk *chunk = TAILQ_FIRST(&lane->fetched);
	const struct perf_event_header *record =
		(const void *)(chunk->bytes + chunk->read);

	chunk->read += record->size;
	if (chunk->read == chunk->size) {
		TAILQ_REMOVE(&lane->fetched, chunk, link);
		pthread_mutex_lock(&lane->relay->lock);
		give_back(lane->relay, lane->spent);
		pthread_mutex_unlock(&lane->relay->lock);
		lane->spent = chunk;
	}
	return record;
}

bool opd_lane_was_full(const struct opd_lane *lane)
{
	return lane->was_full;
}
