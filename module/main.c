// SPDX-License-Identifier: GPL-2.0-or-later
/* oprofile.ko samples every CPU, and names the file at the moment of each. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>

#include "device.h"
#include "events.h"
#include "pmu.h"
#include "stats.h"

bool op_timer_only;
module_param_named(timer, op_timer_only, bool, 0444);
MODULE_PARM_DESC(timer, "sample by timer, never by performance counters");

static int __init oprofile_init(void)
{
	int err;

	/* There, not even a trylock of an rwsem is allowed in an interrupt. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		pr_err("cannot sample a PREEMPT_RT kernel; use opcontrol --collector=perf\n");
		return -EOPNOTSUPP;
	}
	err = op_stats_register(op_timer_only ? NULL : op_pmu_name());
	if (err)
		return err;
	err = op_device_register();
	if (err)
		op_stats_unregister();
	return err;
}

/* An open device pins the module, so nothing is sampling by now. */
static void __exit oprofile_exit(void)
{
	op_device_unregister();
	op_stats_unregister();
}

module_init(oprofile_init);
module_exit(oprofile_exit);

MODULE_DESCRIPTION("System-wide sampling for oprofile-ng");
MODULE_LICENSE("GPL");
