/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds a stack for the waits that had none taken. Those of one thread that
 * began with the same user pc and sp, and are as long within a factor of two,
 * form a pool. It takes the stack of a sampled wait among them, which is drawn
 * in proportion to its length. So short waits never speak for long ones.
 */
#include "daemon/collect/perf.h"
#include "libutil/clock.h"

/* Beyond so many in all, new places share their thread's pools. */
#define POOLS_MAX 16384
/* A pool with no stack may take that of one so many classes away. */
#define NEAR_CLASSES 2
#define CLASSES 64
#define TWIN_LOOKS 2048
/* The finest span of a session. */
#define PUT_OFF_NS (100 * OP_NS_PER_MS)

struct key {
	uint64_t pc, sp; /* 0 where the place says nothing, or is not known */
	uint32_t kind;
	int class; /* the logarithm of the length */
};

struct pool {
	struct opd_wait put_off; /* with no weight, only its end is set */
	struct opd_site *site;
	bool sampled; /* @site was not read from memory */
	struct opd_site *stub; /* the innermost user frame alone; or NULL */
};

static struct key key_of(const struct opd_waiter *waiter, uint64_t end_ns)
{
	struct key key = {
		.kind = waiter->kind,
		.class = CLASSES - 1 -
			 __builtin_clzll((end_ns - waiter->began_ns) | 1),
	};

	if (waiter->kind == ODB_WAIT_BLOCKED)
		opd_perf_user_place(&waiter->registers, &key.pc, &key.sp);
	return key;
}

static struct pool *find(const struct opd_waiter *waiter, const struct key *key)
{
	return op_map_get(&waiter->pools, key, sizeof(*key));
}

/* The nearest pool that has a stack; or NULL. */
static const struct pool *find_lender(const struct opd_waiter *waiter,
				      struct key key)
{
	/* How long a thread goes without a CPU does not depend on its place. */
	int reach = key.kind == ODB_WAIT_BLOCKED ? NEAR_CLASSES : CLASSES;

	for (int step = 1; step <= 2 * reach + 1; step++) {
		const struct pool *pool = find(waiter, &key);

		if (pool && pool->site)
			return pool;
		key.class += step % 2 ? step : -step;
	}
	return NULL;
}

bool opd_pools_can_lend(const struct opd_waiter *waiter, uint64_t end_ns)
{
	return find_lender(waiter, key_of(waiter, end_ns));
}

/* NULL without memory. */
static struct pool *ensure(struct opd_perf *perf, struct opd_waiter *waiter,
			   struct key key)
{
	struct pool *pool = find(waiter, &key);
	if (!pool && perf->waits.pools >= POOLS_MAX) {
		key.pc = key.sp = 0;
		pool = find(waiter, &key);
	}
	if (pool)
		return pool;

	pool = op_map_ensure(&waiter->pools, &key, sizeof(key), sizeof(*pool));
	if (!pool)
		return NULL;
	perf->waits.pools++;
	if (key.pc && !waiter->site)
		pool->stub = opd_perf_user_site(perf, waiter, NULL, 0);
	return pool;
}

static void count(struct opd_perf *perf, const struct opd_waiter *waiter,
		  struct opd_wait wait, const struct opd_site *site)
{
	wait.site = site;
	wait.application = waiter->application;
	wait.thread = opd_threads_get(perf->pipeline.threads, &waiter->task,
				      waiter->parent);
	opd_waits_count(&perf->pipeline, &perf->collector, &wait);
}

static void empty(struct opd_perf *perf, const struct opd_waiter *waiter,
		  struct pool *pool, const struct opd_site *site)
{
	if (pool->put_off.weight_ns)
		count(perf, waiter, pool->put_off, site);
	pool->put_off.weight_ns = 0;
}

static void put_off(struct opd_perf *perf, struct opd_waiter *waiter,
		    struct key key, struct opd_wait wait)
{
	struct pool *pool = ensure(perf, waiter, key);
	if (!pool) {
		count(perf, waiter, wait, NULL);
		return;
	}

	if (pool->site && wait.end_ns - pool->put_off.start_ns > PUT_OFF_NS)
		empty(perf, waiter, pool, pool->site);
	if (pool->put_off.weight_ns) {
		wait.start_ns = pool->put_off.start_ns;
		wait.weight_ns += pool->put_off.weight_ns;
	}
	pool->put_off = wait;
}

/* The wait of @waiter has ended, and its pool may take its stack. */
static void offer(struct opd_perf *perf, struct opd_waiter *waiter,
		  struct key key, uint64_t end_ns)
{
	struct pool *pool = perf->waits.budget.stride || waiter->read_ns ?
				    ensure(perf, waiter, key) :
				    find(waiter, &key);
	if (!pool || (pool->sampled && waiter->read_ns))
		return;

	uint64_t longest_ns = 2ULL << key.class;
	if (pool->sampled &&
	    opd_scramble(end_ns) % longest_ns >= end_ns - waiter->began_ns)
		return;

	empty(perf, waiter, pool, waiter->site);
	opd_site_free(pool->site);
	pool->site = OP_MOVE(waiter->site);
	pool->sampled = !waiter->read_ns;
	pool->put_off.end_ns = end_ns;
}

/* A sampled stack of @other with the user frames of @waiter; or NULL. */
static struct opd_site *find_twin(const struct opd_waiter *other,
				  const struct opd_waiter *waiter,
				  const struct key *like)
{
	op_map_for_each(entry, &other->pools) {
		const struct key *key = (const void *)entry->key;
		const struct pool *pool = entry->value;

		if (pool->sampled && key->pc == like->pc &&
		    key->class >= like->class - NEAR_CLASSES &&
		    opd_site_extends(pool->site, waiter->site))
			return pool->site;
	}
	return NULL;
}

void opd_pools_add_kernel(struct opd_perf *perf, struct opd_waiter *waiter)
{
	const struct key like = key_of(waiter, waiter->read_ns);
	struct opd_site *twin = find_twin(waiter, waiter, &like);
	const struct opd_waiter *other = LIST_FIRST(&perf->waits.waiters);

	for (size_t looks = 0; !twin && other && looks < TWIN_LOOKS;
	     other = LIST_NEXT(other, link), looks++) {
		if (other->task.tgid == waiter->task.tgid &&
		    other->exec_ns == waiter->exec_ns) {
			twin = find_twin(other, waiter, &like);
			looks += other->pools.count;
		}
	}
	if (twin) {
		opd_site_free(waiter->site);
		waiter->site = opd_site_share(twin);
	}
}

void opd_pools_add(struct opd_perf *perf, struct opd_waiter *waiter,
		   uint64_t end_ns, bool ended)
{
	const struct key key = key_of(waiter, end_ns);
	const struct opd_wait wait = {
		.kind = waiter->kind,
		.start_ns = waiter->counted_ns,
		.end_ns = end_ns,
		.weight_ns = end_ns - waiter->counted_ns,
		.cpu = waiter->cpu,
	};

	if (waiter->state != OPD_WAITS) {
		count(perf, waiter, wait, NULL);
	} else if (!waiter->site) {
		put_off(perf, waiter, key, wait);
	} else {
		count(perf, waiter, wait, waiter->site);
		if (ended)
			offer(perf, waiter, key, end_ns);
	}
}

static void drop(struct opd_perf *perf, struct pool *pool)
{
	opd_site_free(pool->site);
	opd_site_free(pool->stub);
	free(pool);
	perf->waits.pools--;
}

void opd_pools_settle(struct opd_perf *perf, struct opd_waiter *waiter,
		      uint64_t idle_ns)
{
	op_map_for_each(entry, &waiter->pools) {
		const struct key *key = (const void *)entry->key;
		struct pool *pool = entry->value;
		if (!pool->put_off.weight_ns)
			continue;

		const struct pool *lender = find_lender(waiter, *key);
		empty(perf, waiter, pool, lender ? lender->site : pool->stub);
	}
	op_map_for_each(entry, &waiter->pools) {
		const struct pool *pool = entry->value;

		if (pool->put_off.end_ns < idle_ns)
			drop(perf, op_map_remove(&waiter->pools, entry->key,
						 entry->key_size));
	}
}
