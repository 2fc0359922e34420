/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that the kernel names alike on every CPU, and classic names. */
#include <string.h>

#include "libop/events/source.h"
#include "libutil/text.h"

#define LEAST_CLOCK_NS 10000
#define PMU_TYPE_SHIFT 32 /* where a generic event's config names its PMU */

/* On Arm, the generic cache events are those of the first level. */
#ifdef __aarch64__
#define LLC_REFS "LLC-loads"
#define LLC_MISSES "LLC-load-misses"
#else
#define LLC_REFS "cache-references"
#define LLC_MISSES "cache-misses"
#endif

#define SOFTWARE(what) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##what
#define HARDWARE(what) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##what

/* clang-format off */
static const struct generic {
	const char *name;
	uint32_t type;
	uint64_t config, least_period;
	const char *description;
	const char *arm_name; /* in sysfs */
} generics[] = {
	{ "cpu-clock", SOFTWARE(CPU_CLOCK), LEAST_CLOCK_NS,
	  "Nanoseconds by each CPU's clock", NULL },
	{ "task-clock", SOFTWARE(TASK_CLOCK), LEAST_CLOCK_NS,
	  "Nanoseconds that tasks ran", NULL },
	{ "page-faults", SOFTWARE(PAGE_FAULTS), 1, "Page faults", NULL },
	{ "minor-faults", SOFTWARE(PAGE_FAULTS_MIN), 1,
	  "Page faults served from memory", NULL },
	{ "major-faults", SOFTWARE(PAGE_FAULTS_MAJ), 1,
	  "Page faults that waited for storage", NULL },
	{ "context-switches", SOFTWARE(CONTEXT_SWITCHES), 1,
	  "Context switches", NULL },
	{ "cpu-migrations", SOFTWARE(CPU_MIGRATIONS), 1,
	  "Moves of a task to another CPU", NULL },
	{ "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS), 1,
	  "Unaligned accesses that the kernel completed", NULL },
	{ "emulation-faults", SOFTWARE(EMULATION_FAULTS), 1,
	  "Instructions that the kernel emulated", NULL },
	{ "cycles", HARDWARE(CPU_CYCLES), OP_LEAST_FREQUENT,
	  "Clock cycles when not halted", "cpu_cycles" },
	{ "instructions", HARDWARE(INSTRUCTIONS), OP_LEAST_FREQUENT,
	  "Instructions retired", "inst_retired" },
	{ "cache-references", HARDWARE(CACHE_REFERENCES), OP_LEAST_FREQUENT,
	  "Cache accesses, on most CPUs of the last level", "l1d_cache" },
	{ "cache-misses", HARDWARE(CACHE_MISSES), OP_LEAST_RARE,
	  "Cache misses, on most CPUs of the last level", "l1d_cache_refill" },
	{ "branches", HARDWARE(BRANCH_INSTRUCTIONS), OP_LEAST_FREQUENT,
	  "Branch instructions retired", "br_retired" },
	{ "branch-misses", HARDWARE(BRANCH_MISSES), OP_LEAST_RARE,
	  "Mispredicted branches", "br_mis_pred" },
	{ "bus-cycles", HARDWARE(BUS_CYCLES), OP_LEAST_FREQUENT,
	  "Bus cycles", "bus_cycles" },
	{ "ref-cycles", HARDWARE(REF_CPU_CYCLES), OP_LEAST_FREQUENT,
	  "Cycles at the nominal speed when not halted", NULL },
	{ "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  OP_LEAST_FREQUENT, "Cycles with no instruction to issue",
	  "stall_frontend" },
	{ "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  OP_LEAST_FREQUENT, "Cycles in which execution could take no more",
	  "stall_backend" },
};

static const struct alias {
	const char *name, *meaning;
	bool classic;
	uint64_t mask; /* what classic settings hold for it, besides 0 */
} aliases[] = {
	{ "faults",			"page-faults",		false, 0 },
	{ "cs",				"context-switches",	false, 0 },
	{ "migrations",			"cpu-migrations",	false, 0 },
	{ "branch-instructions",	"branches",		false, 0 },
	{ "CPU_CLK_UNHALTED",		"cycles",		true, 0 },
	{ "CPU_CYCLES",			"cycles",		true, 0 },
	{ "GLOBAL_POWER_EVENTS",	"cycles",		true, 1 },
	{ "UNHALTED_REFERENCE_CYCLES",	"ref-cycles",		true, 1 },
	{ "INST_RETIRED",		"instructions",		true, 0 },
	{ "INST_RETIRED_ANY_P",		"instructions",		true, 0 },
	{ "INSTR_RETIRED",		"instructions",		true, 1 },
	{ "RETIRED_INSTRUCTIONS",	"instructions",		true, 0 },
	{ "RETIRED_INSNS",		"instructions",		true, 0 },
	{ "LLC_REFS",			LLC_REFS,		true, 0x4f },
	{ "LLC_MISSES",			LLC_MISSES,		true, 0x41 },
	{ "BR_INST_RETIRED",		"branches",		true, 0 },
	{ "RETIRED_BRANCH_INSTRUCTIONS", "branches",		true, 0 },
	{ "BR_MISS_PRED_RETIRED",	"branch-misses",	true, 0 },
	{ "BR_MISP_RETIRED",		"branch-misses",	true, 0 },
	{ "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", "branch-misses", true, 0 },
};
/* clang-format on */

/* Each in the order of the kernel's numbers. */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };
static const char *const accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

#define PER_CACHE (2 * OP_COUNT(accesses))
#define GENERIC_COUNT (OP_COUNT(generics) + OP_COUNT(caches) * PER_CACHE)

/* Those of the table, and then the cache events, named in @buffer. */
static struct generic generic_at(size_t index, char buffer[OP_EVENT_WORD_MAX])
{
	if (index < OP_COUNT(generics))
		return generics[index];
	index -= OP_COUNT(generics);

	size_t cache = index / PER_CACHE, access = index % PER_CACHE / 2;
	size_t miss = index % 2;
	snprintf(buffer, OP_EVENT_WORD_MAX, "%s-%s", caches[cache],
		 accesses[access][miss]);
	return (struct generic){
		.name = buffer,
		.type = PERF_TYPE_HW_CACHE,
		.config = cache | access << 8 | miss << 16,
		.least_period = miss ? OP_LEAST_RARE : OP_LEAST_FREQUENT,
		.description = miss ? "Accesses of this kind that missed" :
				      "Accesses of this kind",
	};
}

static bool look_up(const char *name, char buffer[OP_EVENT_WORD_MAX],
		    struct generic *ret)
{
	for (size_t i = 0; i < GENERIC_COUNT; i++) {
		*ret = generic_at(i, buffer);
		if (op_event_names_match(ret->name, name))
			return true;
	}
	return false;
}

/* Before Linux 6.6, a generic event could not name one of Arm's PMUs. */
static struct op_error *encode_hybrid(const struct op_pmu *pmu,
				      const struct generic *generic,
				      struct op_counter *counter)
{
	OP_AUTO(free) char *terms = NULL;

	*counter = pmu->blank;
	if (generic->arm_name && op_skip_prefix(pmu->name, "arm"))
		terms = op_pmu_terms(pmu, generic->arm_name);
	if (terms)
		return op_pmu_encode(pmu, terms, counter);
	counter->config = generic->config | (uint64_t)counter->type
						    << PMU_TYPE_SHIFT;
	counter->type = generic->type;
	return NULL;
}

static struct op_error *encode(const struct op_pmus *pmus,
			       const struct generic *generic,
			       struct op_event *event)
{
	bool software = generic->type == PERF_TYPE_SOFTWARE;

	snprintf(event->description, sizeof(event->description), "%s",
		 generic->description);
	event->code = generic->config;
	event->least_period = generic->least_period;
	event->clock = software && generic->least_period == LEAST_CLOCK_NS;
	if (software || pmus->count < 2) {
		event->counters[event->counter_count++] =
			(struct op_counter){ .type = generic->type,
					     .config = generic->config,
					     .everywhere = true };
		return NULL;
	}
	for (size_t i = 0; i < pmus->count; i++)
		OP_TRY(encode_hybrid(&pmus->at[i], generic,
				     &event->counters[event->counter_count++]));
	return NULL;
}

static struct alias alias_of(const char *name)
{
	for (size_t i = 0; i < OP_COUNT(aliases); i++)
		if (op_event_names_match(aliases[i].name, name))
			return aliases[i];
	return (struct alias){ .meaning = name };
}

bool op_event_is_cycles(const char *name)
{
	return op_event_names_match(alias_of(name).meaning, "cycles");
}

static struct op_error *find(const struct op_pmus *pmus,
			     const struct op_event_spec *spec,
			     struct op_event *event)
{
	const struct alias alias = alias_of(spec->name);
	char buffer[OP_EVENT_WORD_MAX];
	struct generic generic;

	/* With another mask, it may be the CPU's own event of that name. */
	if (!op_event_mask_is_plain(spec, alias.mask) ||
	    !look_up(alias.meaning, buffer, &generic))
		return NULL;
	op_parse_u64(spec->mask, 0, &event->unit_mask);
	return encode(pmus, &generic, event);
}

static struct op_event_info info_of(const struct generic *generic)
{
	return (struct op_event_info){
		.name = generic->name,
		.description = generic->description,
		.source = generic->type == PERF_TYPE_SOFTWARE ? "software" :
								"generic",
		.code = generic->config,
		.least_period = generic->least_period,
	};
}

static struct op_error *list(const struct op_pmus *pmus,
			     op_event_visitor *visit, void *context)
{
	char buffer[OP_EVENT_WORD_MAX];
	struct op_event_info info;
	struct generic generic;

	(void)pmus;
	for (size_t i = 0; i < GENERIC_COUNT; i++) {
		generic = generic_at(i, buffer);
		info = info_of(&generic);
		OP_TRY(visit(context, &info));
	}
	for (size_t i = 0; i < OP_COUNT(aliases); i++) {
		if (!aliases[i].classic ||
		    !look_up(aliases[i].meaning, buffer, &generic))
			continue;
		info = info_of(&generic);
		info.name = aliases[i].name;
		info.source = "classic";
		OP_TRY(visit(context, &info));
	}
	return NULL;
}

const struct op_event_source op_generic_events = { find, list };
