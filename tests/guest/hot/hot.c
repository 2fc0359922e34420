// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module that spends at least 100 ms in each of four text sections, in
 * functions whose names begin with PREFIX.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/module.h>

#define NAMED(name) __PASTE(PREFIX, name)

static bool hold;
module_param(hold, bool, 0644);
MODULE_PARM_DESC(hold, "wait at the start of init until this is cleared");

static bool linger;
module_param(linger, bool, 0444);
MODULE_PARM_DESC(linger, "sleep for a second at the end of init");

/* Ticks that pass while the emulator itself waits for a CPU count as one. */
static __always_inline void work(void)
{
	for (int i = 0; i < HZ / 10; i++) {
		unsigned long before = jiffies;

		while (jiffies == before)
			barrier();
	}
}

#define WORKER(name, section)                                     \
	static noinline __section(section) void NAMED(name)(void) \
	{                                                         \
		work();                                           \
		asm volatile("# " #name); /* not to be merged */  \
	}

WORKER(_in_init, ".init.text")
WORKER(_in_text, ".text")
WORKER(_in_cold, ".text.unlikely")
WORKER(_in_exit, ".exit.text")

static int __init hot_init(void)
{
	while (READ_ONCE(hold))
		msleep(20);
	NAMED(_in_init)();
	NAMED(_in_text)();
	NAMED(_in_cold)();
	for (int i = 0; linger && i < 50; i++)
		msleep(20);
	return 0;
}

static void __exit hot_exit(void)
{
	NAMED(_in_exit)();
}

static int run(const char *value, const struct kernel_param *param)
{
	NAMED(_in_text)();
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);
module_init(hot_init);
module_exit(hot_exit);

MODULE_DESCRIPTION("Work of a known size, for oprofile-ng's tests");
MODULE_LICENSE("GPL");
