// SPDX-License-Identifier: GPL-2.0-or-later
/* A module with three planted bugs, which a debug kernel must report. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static DEFINE_MUTEX(one);
static DEFINE_MUTEX(other);

static void read_freed_memory(void)
{
	char *bytes = kzalloc(32, GFP_KERNEL), *stale = bytes;

	OPTIMIZER_HIDE_VAR(stale);
	kfree(bytes);
	if (stale)
		pr_info("read %d\n", *stale);
}

static void sleep_while_atomic(void)
{
	preempt_disable();
	might_sleep();
	preempt_enable();
}

static void lock_both(struct mutex *first, struct mutex *second)
{
	mutex_lock(first);
	mutex_lock(second);
	mutex_unlock(second);
	mutex_unlock(first);
}

/* A report of KASAN's turns lockdep off, so it comes last. */
static int __init faulty_init(void)
{
	lock_both(&one, &other);
	lock_both(&other, &one);
	sleep_while_atomic();
	read_freed_memory();
	return 0;
}

module_init(faulty_init);

MODULE_DESCRIPTION("Planted bugs, for oprofile-ng's tests");
MODULE_LICENSE("GPL");
