/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/usage.h"

#include <inttypes.h>

#include "libutil/clock.h"
#include "libutil/macros.h"

/* Rates go back at least this far, and while flushes go on, about twice it. */
#define RECENT_NS (10 * OP_NS_PER_S)

/* This is the worker, and its parent the broker. */
static uint64_t cpu_ns(void)
{
	uint64_t own = op_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	clockid_t broker;

	return clock_getcpuclockid(getppid(), &broker) == 0 ?
		       own + op_clock_ns(broker) :
		       own;
}

static uint64_t resident_bytes(pid_t pid)
{
	char path[32], pages[32];

	snprintf(path, sizeof(path), "/proc/%d/statm", pid);

	OP_AUTO(fclose) FILE *file = fopen(path, "re");
	if (!file || fscanf(file, "%*s %31s", pages) != 1)
		return 0;
	return strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
}

void opd_usage_note(struct opd_usage *usage, uint64_t pending)
{
	usage->latest = (struct opd_usage_point){ op_monotonic_ns(), cpu_ns(),
						  usage->committed + pending };
	if (!usage->newer.time_ns)
		usage->older = usage->newer = usage->latest;
	if (usage->latest.time_ns - usage->newer.time_ns >= RECENT_NS) {
		usage->older = usage->newer;
		usage->newer = usage->latest;
	}
}

void opd_usage_restart(struct opd_usage *usage, uint64_t pending)
{
	usage->newer.time_ns = 0;
	opd_usage_note(usage, pending);
}

void opd_usage_print(FILE *out, const struct opd_usage *usage)
{
	const struct opd_usage_point *from = &usage->older,
				     *to = &usage->latest;

	fprintf(out,
		"recent_ns=%" PRIu64 "\nrecent_taken=%" PRIu64
		"\nrecent_cpu_ns=%" PRIu64 "\ncpu_ns=%" PRIu64
		"\nmemory_bytes=%" PRIu64 "\n",
		to->time_ns - from->time_ns,
		to->taken - OP_MIN(from->taken, to->taken),
		to->cpu_ns - OP_MIN(from->cpu_ns, to->cpu_ns), to->cpu_ns,
		resident_bytes(getpid()) + resident_bytes(getppid()));
}
