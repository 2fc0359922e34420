// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "news.h"
#include "wakeup.h"

#define SLOTS 4096
/* About nine minutes. The reader forgets a thread after ten without samples. */
#define ERA_SHIFT 39

/* By tid. Threads that share a slot only make more news than they need to. */
static u64 signatures[SLOTS];
static atomic_t has_news;
static bool wakes;

void op_news_clear(void)
{
	memset(signatures, 0, sizeof(signatures));
	op_news_take(false);
}

/* In the midst of an exec a program has its name, but no arguments yet. */
static u64 signature_of(const struct oprofile_sample *sample)
{
	u64 name[2], sum = sample->thread_start_ns;

	memcpy(name, sample->comm, sizeof(name));
	sum = sum * GOLDEN_RATIO_64 + name[0];
	sum = sum * GOLDEN_RATIO_64 + name[1];
	sum = sum * GOLDEN_RATIO_64 + sample->exec_id * 2 + current->in_execve;
	return sum * GOLDEN_RATIO_64 + (sample->time_ns >> ERA_SHIFT);
}

void op_news_check(const struct oprofile_sample *sample)
{
	u64 *slot = &signatures[sample->tid % SLOTS], signature;

	if (sample->flags & OPROFILE_SAMPLE_KERNEL_THREAD)
		return;
	signature = signature_of(sample);
	if (READ_ONCE(*slot) != signature)
		WRITE_ONCE(*slot, signature);
	else if (sample->code != OPROFILE_CODE_ANONYMOUS)
		return;
	/* Either the reader's next pass has the sample, or it sees the flag. */
	smp_mb();
	if (!atomic_read(&has_news) && !atomic_xchg(&has_news, 1) &&
	    READ_ONCE(wakes))
		op_wakeup_reader();
}

bool op_news_take(bool wake)
{
	WRITE_ONCE(wakes, wake);
	return atomic_xchg(&has_news, 0);
}

bool op_news_is_urgent(void)
{
	return READ_ONCE(wakes) && atomic_read(&has_news);
}
