/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/words.h"

#include <string.h>

#include "libdb/classic/layout.h"
#include "libutil/text.h"

#define NONE UINT64_MAX
#define INTEL(name) "Intel " name " microarchitecture"

/*
 * The numbers changed with 1.0, and a few again later. The header does not tell
 * 1.0 from its successors, whose numbers therefore win where they collide.
 */
static const struct {
	struct odb_classic_cpu cpu;
	uint64_t before_1_0, since_1_0;
} cpus[] = {
	{ { "i386/ppro", "Pentium Pro" }, 0, 0 },
	{ { "i386/pii", "PII" }, 1, 1 },
	{ { "i386/piii", "PIII" }, 2, 2 },
	{ { "i386/athlon", "Athlon" }, 3, 3 },
	{ { "timer", "CPU with timer interrupt" }, 4, 4 },
	{ { "i386/p4", "P4 / Xeon" }, 6, 5 },
	{ { "x86-64/hammer", "AMD64 processors" }, 10, 6 },
	{ { "i386/p4-ht", "P4 / Xeon with 2 hyper-threads" }, 11, 7 },
	{ { "i386/p6_mobile", "Pentium M (P6 core)" }, 17, 9 },
	{ { "i386/core", "Core Solo / Duo" }, 38, 30 },
	{ { "i386/core_2", "Core 2" }, 40, 32 },
	{ { "x86-64/family10", "AMD64 family10" }, 44, 35 },
	{ { "i386/arch_perfmon", "Intel Architectural Perfmon" }, 52, 41 },
	{ { "x86-64/family11h", "AMD64 family11h" }, 53, 42 },
	{ { "i386/core_i7", "Intel Core/i7" }, 56, 44 },
	{ { "i386/atom", "Intel Atom" }, 57, 45 },
	{ { "i386/nehalem", INTEL("Nehalem") }, 59, 47 },
	{ { "x86-64/family12h", "AMD64 family12h" }, 63, 51 },
	{ { "x86-64/family14h", "AMD64 family14h" }, 64, 52 },
	{ { "x86-64/family15h", "AMD64 family15h" }, 65, 53 },
	{ { "i386/westmere", INTEL("Westmere") }, 66, 54 },
	{ { "i386/sandybridge", INTEL("Sandy Bridge") }, 69, 57 },
	{ { "i386/ivybridge", INTEL("Ivy Bridge") }, 75, 63 },
	{ { "i386/haswell", INTEL("Haswell") }, 79, 67 },
	{ { "x86-64/generic", "AMD64 generic" }, 81, 69 },
	{ { "i386/silvermont", INTEL("Silvermont") }, NONE, 74 },
	{ { "i386/broadwell", INTEL("Broadwell") }, NONE, 77 },
	{ { "i386/skylake", INTEL("Skylake") }, NONE, 80 },
	{ { "i386/goldmont", INTEL("Goldmont") }, NONE, 81 },
	{ { "i386/goldmontplus", INTEL("Goldmont Plus") }, NONE, 82 },
	{ { "i386/knightslanding", "Intel Knights Landing" }, NONE, 86 },
};

/* The first row that fits is taken. */
static const struct {
	const char *cpu_prefix, *name, *text;
} events[] = {
	{ "x86-64/", "CPU_CLK_UNHALTED", "CPU Clocks not Halted" },
	{ "", "CPU_CLK_UNHALTED", "Clock cycles when not halted" },
	{ "", "RETIRED_INSTRUCTIONS", "Retired Instructions" },
	{ "", "GLOBAL_POWER_EVENTS", "Time while the processor is running" },
	{ "", "CPU_CYCLES", "Processor cycles" },
	{ "", "CYCLES", "Processor cycles" },
	{ "", "INST_RETIRED", "Instructions retired" },
	{ "", "INSTR_RETIRED", "Instructions retired" },
	{ "", "BR_INST_RETIRED", "Branches retired" },
	{ "", "BR_MISS_PRED_RETIRED", "Mispredicted branches retired" },
	{ "", "BR_MISP_RETIRED", "Mispredicted branches retired" },
	{ "", "RETIRED_BRANCH_INSTRUCTIONS", "Branches retired" },
	{ "", "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS",
	  "Mispredicted branches retired" },
	{ "", "LLC_MISSES", "Misses of the last-level cache" },
	{ "", "LLC_REFS", "References to the last-level cache" },
	{ "", "L2_CACHE_MISS", "Misses of the level 2 cache" },
	{ "", "DATA_CACHE_ACCESSES", "Accesses to the data cache" },
	{ "", "DATA_CACHE_MISSES", "Misses of the data cache" },
	{ "", "INSTRUCTION_CACHE_MISSES", "Misses of the instruction cache" },
};

const struct odb_classic_cpu *odb_classic_cpu(unsigned int version,
					      uint64_t number)
{
	for (size_t i = 0; number != NONE && i < OP_COUNT(cpus); i++)
		if (number == (version < ODB_CLASSIC_1_0 ? cpus[i].before_1_0 :
							   cpus[i].since_1_0))
			return &cpus[i].cpu;
	return NULL;
}

const char *odb_classic_event_text(const struct odb_classic_cpu *cpu,
				   const char *name)
{
	for (size_t i = 0; i < OP_COUNT(events); i++)
		if (strcasecmp(events[i].name, name) == 0 &&
		    op_skip_prefix(cpu ? cpu->type : "", events[i].cpu_prefix))
			return events[i].text;
	return NULL;
}

const char *odb_classic_mask_text(const char *name, uint64_t mask)
{
	if (!mask)
		return NULL;
	return strcmp(name, "GLOBAL_POWER_EVENTS") == 0 ? "mandatory" :
							  "not described";
}
