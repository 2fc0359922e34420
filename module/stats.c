// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/utsname.h>

#include "compat/sysfs.h"
#include "ring.h"
#include "stats.h"

DEFINE_PER_CPU(u64, op_stats[OP_STATS]);

static char cpu_type_text[64] = "timer";
static struct kobject *stats_dir;
static DEFINE_PER_CPU(struct kobject *, cpu_dirs);

/* A file with one number: one CPU's in cpuN/, otherwise the sum over all. */
struct counter {
	struct kobj_attribute file;
	u64 (*read)(unsigned int cpu, int which);
	int which;
};

static u64 read_stat(unsigned int cpu, int which)
{
	return READ_ONCE(per_cpu(op_stats[which], cpu));
}

static u64 read_taken(unsigned int cpu, int which)
{
	return READ_ONCE(op_ring_ledger(cpu)->taken);
}

static u64 read_lost(unsigned int cpu, int which)
{
	return READ_ONCE(op_ring_ledger(cpu)->lost[which]);
}

/* The module walks no stacks, so it loses none; scripts expect the files. */
static u64 read_backtraces(unsigned int cpu, int which)
{
	return 0;
}

static ssize_t show_counter(struct kobject *dir, struct kobj_attribute *file,
			    char *text)
{
	struct counter *counter = container_of(file, struct counter, file);
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu)
		if (dir == stats_dir || dir == per_cpu(cpu_dirs, cpu))
			sum += counter->read(cpu, counter->which);
	return sysfs_emit(text, "%llu\n", sum);
}

#define COUNTER(name, read, which)                                  \
	{                                                           \
		__ATTR(name, 0444, show_counter, NULL), read, which \
	}

static struct counter totals[] = {
	COUNTER(event_lost_overflow, read_stat, OP_STAT_NO_SLOT),
	COUNTER(sample_lost_no_mapping, read_stat, OP_STAT_NO_MAPPING),
	COUNTER(sample_lost_no_mm, read_stat, OP_STAT_NO_MM),
	COUNTER(bt_lost_no_mapping, read_backtraces, 0),
	COUNTER(sample_by_page, read_stat, OP_STAT_BY_PAGE),
};

static struct counter of_each_cpu[] = {
	COUNTER(sample_received, read_taken, 0),
	COUNTER(sample_lost_overflow, read_lost, OPROFILE_LOST_OVERFLOW),
	COUNTER(sample_invalid_eip, read_lost, OPROFILE_LOST_NO_REGS),
	COUNTER(backtrace_aborted, read_backtraces, 0),
};

static ssize_t show_cpu_type(OP_ATTRIBUTE_CONST struct module_attribute *file,
			     struct module_kobject *module, char *text)
{
	return sysfs_emit(text, "%s\n", cpu_type_text);
}

static struct module_attribute cpu_type =
	__ATTR(cpu_type, 0444, show_cpu_type, NULL);

void op_stats_clear(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		for (int stat = 0; stat < OP_STATS; stat++)
			per_cpu(op_stats[stat], cpu) = 0;
}

/* Sets *@dir before any file can be read, and also when it then fails. */
static int add_dir(struct kobject **dir, struct kobject *parent,
		   const char *name, struct counter *counters, size_t count)
{
	int err = 0;

	*dir = kobject_create_and_add(name, parent);
	if (!*dir)
		return -ENOMEM;
	for (size_t i = 0; i < count && !err; i++)
		err = sysfs_create_file(*dir, &counters[i].file.attr);
	return err;
}

static int add_stats(void)
{
	unsigned int cpu;
	char name[16];
	int err = add_dir(&stats_dir, &THIS_MODULE->mkobj.kobj, "stats", totals,
			  ARRAY_SIZE(totals));

	for_each_possible_cpu(cpu) {
		if (err)
			break;
		snprintf(name, sizeof(name), "cpu%u", cpu);
		err = add_dir(per_cpu_ptr(&cpu_dirs, cpu), stats_dir, name,
			      of_each_cpu, ARRAY_SIZE(of_each_cpu));
	}
	return err;
}

int op_stats_register(const char *pmu)
{
	int err;

	if (pmu)
		snprintf(cpu_type_text, sizeof(cpu_type_text), "%.16s/%s",
			 init_utsname()->machine, pmu);
	err = sysfs_create_file(&THIS_MODULE->mkobj.kobj, &cpu_type.attr);
	if (err)
		return err;
	err = add_stats();
	if (err)
		op_stats_unregister();
	return err;
}

void op_stats_unregister(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		kobject_put(per_cpu(cpu_dirs, cpu));
	kobject_put(stats_dir);
	sysfs_remove_file(&THIS_MODULE->mkobj.kobj, &cpu_type.attr);
}
