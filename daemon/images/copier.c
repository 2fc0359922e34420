/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/copier.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "daemon/images/readers.h"
#include "libdb/store.h"
#include "libutil/clock.h"

/* Each request that waits holds a descriptor. */
#define WAITING_MAX 384
/* How often a full store is searched for something to drop. */
#define SWEEP_PAUSE_NS (60 * OP_NS_PER_S)

enum state {
	WAITING,
	SERVING,
	DONE
};

struct opd_copy {
	struct opd_copier *copier;
	int fd;
	const char *path;
	const struct op_identity *identity;
	enum opd_audience audience;
	uint64_t ticket;
	enum state state;
	struct op_copy_name name; /* empty until it is made */
	struct op_error *failure;
	TAILQ_ENTRY(opd_copy) link;
};

struct opd_copier {
	const struct op_warnings *log;
	bool outsider;
	pthread_t thread;
	/* The thread's own: */
	struct opd_store store;
	uint64_t next_sweep_ns;

	pthread_mutex_t lock; /* guards the rest, and each request's state */
	pthread_cond_t changed;
	TAILQ_HEAD(, opd_copy) waiting, done;
	size_t waiting_count;
	uint64_t tickets; /* the latest that was given out */
	uint64_t sweep_ticket; /* of the sweep that is not done yet, or 0 */
	struct opd_budget budget; /* the store's, after the latest job */
	bool sweeping, held, ending;
};

static bool list_requested(const struct opd_copier *copier, struct op_map *keep)
{
	const struct opd_copy *copy;

	TAILQ_FOREACH(copy, &copier->done, link)
	if (!op_map_put(keep, copy->name.text, strlen(copy->name.text), keep))
		return false;
	return true;
}

static void sweep_store(struct opd_store *store, struct op_map *keep)
{
	const struct odb_store_use use = odb_store_sweep(store->dir, keep);

	store->bytes = use.copies;
	opd_budget_measure(&store->budget, store->dir, &use);
}

/*
 * Locked. A request ends only after the commit that names its copy, so the
 * requests are listed before the sessions are read.
 */
static void sweep(struct opd_copier *copier)
{
	struct op_map keep = { 0 };

	if (!copier->held && list_requested(copier, &keep)) {
		copier->sweeping = true;
		pthread_mutex_unlock(&copier->lock);
		sweep_store(&copier->store, &keep);
		pthread_mutex_lock(&copier->lock);
		copier->sweeping = false;
	}
	op_map_release(&keep, NULL);
}

/* Locked. */
static void make(struct opd_copier *copier, struct opd_copy *copy)
{
	pthread_mutex_unlock(&copier->lock);

	bool public =
		copy->audience == OPD_FOR_ALL ||
		(copier->outsider && opd_anyone_can_read(copy->fd, copy->path));
	op_error_free(copy->failure);
	copy->failure = opd_store_add(&copier->store, copy->fd, copy->identity,
				      public, &copy->name);
	pthread_mutex_lock(&copier->lock);
}

static bool lacks_room(const struct op_error *err)
{
	return err && (err->code == EDQUOT || err->code == ENOSPC);
}

/* Locked. */
static void serve(struct opd_copier *copier, struct opd_copy *copy)
{
	copy->state = SERVING;
	make(copier, copy);
	if (lacks_room(copy->failure) &&
	    op_monotonic_ns() >= copier->next_sweep_ns) {
		copier->next_sweep_ns = op_monotonic_ns() + SWEEP_PAUSE_NS;
		sweep(copier);
		make(copier, copy);
	}
	op_close(&copy->fd);
	TAILQ_REMOVE(&copier->waiting, copy, link);
	TAILQ_INSERT_TAIL(&copier->done, copy, link);
	copier->waiting_count--;
	copy->state = DONE;
}

static void *run(void *context)
{
	struct opd_copier *copier = context;

	/* This thread needs none of the recorder's precedence. */
	if (getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
	pthread_mutex_lock(&copier->lock);
	while (!copier->ending) {
		uint64_t ticket = copier->sweep_ticket;

		if (ticket) {
			sweep(copier);
			if (copier->sweep_ticket == ticket)
				copier->sweep_ticket = 0;
		} else if (copier->waiting_count) {
			serve(copier, TAILQ_FIRST(&copier->waiting));
		} else {
			pthread_cond_wait(&copier->changed, &copier->lock);
			continue;
		}
		copier->budget = copier->store.budget;
		pthread_cond_broadcast(&copier->changed);
	}
	pthread_mutex_unlock(&copier->lock);
	return NULL;
}

struct op_error *opd_copier_start(const struct opd_store *store, bool outsider,
				  const struct op_warnings *log,
				  struct opd_copier **ret)
{
	OP_AUTO(free) struct opd_copier *copier = malloc(sizeof(*copier));
	if (!copier)
		return op_error_nomem();

	*copier = (struct opd_copier){
		.log = log,
		.outsider = outsider,
		.store = *store,
		.budget = store->budget,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	TAILQ_INIT(&copier->waiting);
	TAILQ_INIT(&copier->done);

	int code = pthread_create(&copier->thread, NULL, run, copier);
	if (code)
		return op_error_new(
			code, "raise the limit on processes",
			"cannot start the thread that copies images");
	*ret = OP_MOVE(copier);
	return NULL;
}

static void unlock_and_tell(struct opd_copier *copier)
{
	pthread_cond_broadcast(&copier->changed);
	pthread_mutex_unlock(&copier->lock);
}

void opd_copier_free(struct opd_copier *copier)
{
	if (!copier)
		return;
	pthread_mutex_lock(&copier->lock);
	copier->ending = true;
	unlock_and_tell(copier);
	pthread_join(copier->thread, NULL);
	free(copier);
}

struct opd_copy *opd_copier_ask(struct opd_copier *copier, int fd,
				const char *path,
				const struct op_identity *identity,
				enum opd_audience audience)
{
	struct opd_copy *copy = malloc(sizeof(*copy));
	if (!copy) {
		close(fd);
		return NULL;
	}

	pthread_mutex_lock(&copier->lock);
	*copy = (struct opd_copy){ copier,   fd,
				   path,     identity,
				   audience, .ticket = ++copier->tickets };
	if (copier->waiting_count < WAITING_MAX) {
		TAILQ_INSERT_TAIL(&copier->waiting, copy, link);
		copier->waiting_count++;
	} else {
		op_close(&copy->fd);
		copy->failure = op_error_new(0, NULL, "too many files wait");
		copy->state = DONE;
		TAILQ_INSERT_TAIL(&copier->done, copy, link);
	}
	unlock_and_tell(copier);
	return copy;
}

bool opd_copy_poll(struct opd_copy *copy, const char **name)
{
	pthread_mutex_lock(&copy->copier->lock);
	bool done = copy->state == DONE;
	pthread_mutex_unlock(&copy->copier->lock);
	if (!done)
		return false;

	op_warn(copy->copier->log,
		op_error_wrap(OP_MOVE(copy->failure), "no copy is kept of %s",
			      copy->path));
	*name = copy->name.text[0] ? copy->name.text : NULL;
	return true;
}

void opd_copy_end(struct opd_copy *copy)
{
	if (!copy)
		return;

	struct opd_copier *copier = copy->copier;
	pthread_mutex_lock(&copier->lock);
	while (copy->state == SERVING)
		pthread_cond_wait(&copier->changed, &copier->lock);
	if (copy->state == WAITING) {
		TAILQ_REMOVE(&copier->waiting, copy, link);
		copier->waiting_count--;
	} else {
		TAILQ_REMOVE(&copier->done, copy, link);
	}
	pthread_mutex_unlock(&copier->lock);
	op_close(&copy->fd);
	op_error_free(copy->failure);
	free(copy);
}

void opd_copier_sweep(struct opd_copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	copier->sweep_ticket = ++copier->tickets;
	unlock_and_tell(copier);
}

void opd_copier_hold(struct opd_copier *copier, bool held)
{
	pthread_mutex_lock(&copier->lock);
	copier->held = held;
	while (held && copier->sweeping)
		pthread_cond_wait(&copier->changed, &copier->lock);
	pthread_mutex_unlock(&copier->lock);
}

struct opd_budget opd_copier_budget(struct opd_copier *copier)
{
	pthread_mutex_lock(&copier->lock);
	struct opd_budget budget = copier->budget;
	pthread_mutex_unlock(&copier->lock);
	return budget;
}

uint64_t opd_copier_ticket(struct opd_copier *copier)
{
	return copier->tickets;
}

static bool is_served(const struct opd_copier *copier, uint64_t ticket)
{
	const struct opd_copy *first = TAILQ_FIRST(&copier->waiting);

	return !copier->sweep_ticket && (!first || first->ticket > ticket);
}

bool opd_copier_wait(struct opd_copier *copier, uint64_t ticket,
		     uint64_t timeout_ns)
{
	uint64_t end_ns = op_monotonic_ns() + timeout_ns;
	const struct timespec end = { (time_t)(end_ns / OP_NS_PER_S),
				      (long)(end_ns % OP_NS_PER_S) };

	pthread_mutex_lock(&copier->lock);
	while (!is_served(copier, ticket) &&
	       pthread_cond_clockwait(&copier->changed, &copier->lock,
				      CLOCK_MONOTONIC, &end) == 0)
		;
	bool served = is_served(copier, ticket);
	pthread_mutex_unlock(&copier->lock);
	return served;
}
