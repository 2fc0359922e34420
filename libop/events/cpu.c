/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/cpu.h"

#include <string.h>
#include <sys/utsname.h>

#include "libop/events/pmu.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define CPUFREQ "/sys/devices/system/cpu/cpu0/cpufreq/"

/* The value on a line "@key : VALUE", or NULL. */
static const char *value_of(const char *line, const char *key)
{
	const char *rest = op_skip_prefix(line, key);

	if (rest)
		rest = op_skip_prefix(rest + strspn(rest, " \t"), ": ");
	return rest;
}

/* Only the first processor's entry: the rest take long to make. */
static void read_cpuinfo(struct op_cpu *cpu)
{
	OP_AUTO(fclose) FILE *in = fopen("/proc/cpuinfo", "re");
	OP_AUTO(free) char *line = NULL;
	size_t room = 0;

	while (in && getline(&line, &room, in) > 1) {
		const char *label = value_of(line, "model name");
		const char *mhz = value_of(line, "cpu MHz");
		const char *vendor = value_of(line, "vendor_id");

		if (label)
			snprintf(cpu->label, sizeof(cpu->label), "%.*s",
				 (int)strcspn(label, "\n"), label);
		if (mhz)
			cpu->khz = (uint64_t)(strtod(mhz, NULL) * 1000);
		if (vendor)
			cpu->type = strstr(vendor, "Intel") ?
					    "i386/arch_perfmon" :
					    "x86-64/generic";
	}
}

static uint64_t read_number(const char *path)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read(path, 64, &text, NULL));
	return text ? strtoull(text, NULL, 10) : 0;
}

void op_cpu_read(struct op_cpu *cpu)
{
	struct utsname system;
	struct op_pmus pmus;

	uname(&system);
	*cpu = (struct op_cpu){ .type = "arm/armv8-pmuv3" };
	snprintf(cpu->label, sizeof(cpu->label), "%s", system.machine);
	read_cpuinfo(cpu);
	op_pmus_read(OP_PMU_ROOT, &pmus);
	if (!pmus.count)
		cpu->type = OP_CPU_TYPE_TIMER;

	/* Where the speed varies, cpuinfo has only that of one moment. */
	uint64_t khz = read_number(CPUFREQ "base_frequency");
	if (!khz)
		khz = read_number(CPUFREQ "cpuinfo_max_freq");
	if (khz)
		cpu->khz = khz;
}
