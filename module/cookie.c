// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "cookie.h"
#include "stats.h"
#include "wakeup.h"

/* A version lives in one of this many slots, starting at its hash. */
#define WINDOW 16

struct slot {
	/*
	 * 0 while the slot is free or being rewritten. No value recurs, so this
	 * is also the sequence count that lets lookups do without the lock.
	 */
	u64 cookie;
	struct op_version version;
	unsigned long used_s; /* when it was last looked up */
	struct file *file; /* only while it is on the queue */
	struct list_head link;
};

static struct slot *slots __read_mostly;
/* Guards the queue, the count and changes to slots, except to used_s. */
static DEFINE_RAW_SPINLOCK(lock);
static LIST_HEAD(queue);
static u64 cookies_made;

int op_cookies_create(void)
{
	slots = vzalloc(array_size(OP_COOKIE_SLOTS, sizeof(*slots)));
	return slots ? 0 : -ENOMEM;
}

void op_cookies_destroy(void)
{
	struct op_new_cookie waiting;

	while (op_cookie_take(&waiting))
		fput(waiting.file);
	vfree(slots);
	slots = NULL;
}

static struct slot *slot_for(const struct op_version *version, u32 step)
{
	u32 hash = hash_64((unsigned long)version->inode ^ version->ctime_ns,
			   OP_COOKIE_BITS);

	return &slots[(hash + step) % OP_COOKIE_SLOTS];
}

/* Writes once a second at most, so that CPUs can share a busy file's slot. */
static void touch(struct slot *slot)
{
	unsigned long now_s = jiffies / HZ;

	if (READ_ONCE(slot->used_s) != now_s)
		WRITE_ONCE(slot->used_s, now_s);
}

static u64 find(const struct op_version *version)
{
	for (u32 step = 0; step < WINDOW; step++) {
		struct slot *slot = slot_for(version, step);
		/* This and the barrier below pair with those in fill(). */
		u64 cookie = smp_load_acquire(&slot->cookie);

		if (!cookie || !op_version_equal(&slot->version, version))
			continue;
		smp_rmb();
		if (READ_ONCE(slot->cookie) != cookie)
			continue;
		touch(slot);
		return cookie;
	}
	return 0;
}

/* A free slot, else the one longest unused of those not waiting, else NULL. */
static struct slot *pick_slot(const struct op_version *version)
{
	struct slot *oldest = NULL;

	lockdep_assert_held(&lock);
	for (u32 step = 0; step < WINDOW; step++) {
		struct slot *slot = slot_for(version, step);

		if (!slot->cookie)
			return slot;
		if (!slot->file &&
		    (!oldest ||
		     READ_ONCE(slot->used_s) < READ_ONCE(oldest->used_s)))
			oldest = slot;
	}
	return oldest;
}

static u64 fill(struct slot *slot, const struct op_version *version,
		struct file *file)
{
	u64 cookie = ++cookies_made * OP_COOKIE_SLOTS + (slot - slots);

	lockdep_assert_held(&lock);
	WRITE_ONCE(slot->cookie, 0);
	smp_wmb();
	slot->version = *version;
	slot->file = get_file(file);
	touch(slot);
	list_add_tail(&slot->link, &queue);
	smp_store_release(&slot->cookie, cookie);
	return cookie;
}

static noinline u64 make(const struct op_version *version, struct file *file)
{
	u64 cookie;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&lock);
	cookie = find(version); /* another CPU may just have made it */
	if (!cookie) {
		struct slot *slot = pick_slot(version);

		cookie = slot ? fill(slot, version, file) : 0;
	}
	raw_spin_unlock(&lock);

	if (cookie)
		op_wakeup_reader();
	else
		op_stats_count(OP_STAT_NO_SLOT);
	return cookie;
}

u64 op_cookie_find(const struct inode *inode)
{
	struct op_version version = op_version_of(inode);

	return find(&version);
}

u64 op_cookie_get(const struct inode *inode, struct file *file)
{
	struct op_version version = op_version_of(inode);

	return find(&version) ?: make(&version, file);
}

void op_cookie_forget(u64 cookie)
{
	struct slot *slot = &slots[cookie % OP_COOKIE_SLOTS];

	raw_spin_lock_irq(&lock);
	if (slot->cookie == cookie && !slot->file)
		WRITE_ONCE(slot->cookie, 0);
	raw_spin_unlock_irq(&lock);
}

bool op_cookies_are_waiting(void)
{
	return !list_empty(&queue);
}

bool op_cookie_take(struct op_new_cookie *ret)
{
	struct slot *slot;

	raw_spin_lock_irq(&lock);
	slot = list_first_entry_or_null(&queue, struct slot, link);
	if (slot) {
		list_del(&slot->link);
		ret->cookie = slot->cookie;
		ret->version = slot->version;
		ret->file = slot->file;
		slot->file = NULL;
	}
	raw_spin_unlock_irq(&lock);
	return slot;
}
