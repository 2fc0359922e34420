/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/events.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#include "libop/events/catalog.h"
#include "libop/events/choice.h"
#include "libop/settings.h"
#include "libutil/text.h"

#define CLOCK "task-clock"

int ocount_event_open(struct perf_event_attr *attr, pid_t tid, int cpu)
{
	long fd = syscall(SYS_perf_event_open, attr, tid, cpu, -1,
			  PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* These are the fields of a sampled event, without its COUNT. */
static struct op_error *parse(const char *text, struct op_event_spec *spec)
{
	int name = (int)strcspn(text, ":");
	OP_AUTO(free)
	char *whole = op_format("%.*s:1%s", name, text, text + name);
	if (!whole)
		return op_error_nomem();

	OP_AUTO(op_error_free)
	struct op_error *err = op_event_parse(whole, spec);
	spec->count = 0;
	return err ? op_error_new(
			     0,
			     "write NAME[:MASK[:KERNEL[:USER]]], with no COUNT; KERNEL and USER are 0 or 1, and not both 0",
			     "bad event '%s'", text) :
		     NULL;
}

/* The errno with which @event fails on ourselves, or on a CPU; or 0. */
static int try_event(const struct op_event *event, bool on_cpu)
{
	struct perf_event_attr attr = op_counter_attr(event, event->counters);
	int cpu = OP_MAX(sched_getcpu(), 0);

	if (!event->counters->everywhere)
		for (cpu = 0; !CPU_ISSET(cpu, &event->counters->cpus) &&
			      cpu < CPU_SETSIZE - 1;)
			cpu++;
	attr.disabled = 1;

	OP_AUTO(close)
	int fd = on_cpu ? ocount_event_open(&attr, -1, cpu) :
			  ocount_event_open(&attr, 0, -1);
	return fd < 0 ? -fd : 0;
}

static struct op_error *only_for_root(const char *what, int level)
{
	return op_error_advise(
		op_error_new(
			0, NULL,
			"kernel.perf_event_paranoid is %ld, which lets only root count %s",
			op_perf_paranoia(), what),
		"run as root, or allow it with 'sudo sysctl kernel.perf_event_paranoid=%d'",
		level);
}

/* Where the kernel's part is refused, @event is narrowed to the user's. */
static struct op_error *admit(const char *text, bool on_cpu,
			      const struct op_warnings *warnings,
			      struct op_event *event)
{
	struct op_event_spec spec = { 0 };

	OP_TRY(parse(text, &spec));
	OP_TRY(op_event_resolve(&spec, event));
	if (!event->kernel && op_event_only_in_kernel(event))
		return op_error_new(0, "give 1 in its KERNEL field",
				    "event %s happens only in the kernel",
				    event->name);

	int code = try_event(event, on_cpu);
	if (code == EACCES && on_cpu && op_perf_paranoia() > 0)
		return only_for_root("on a whole CPU", 0);
	if (code == EACCES && event->kernel && op_perf_paranoia() == 2) {
		if (!event->user || op_event_only_in_kernel(event))
			return only_for_root(text, 1);
		event->kernel = false;
		code = try_event(event, on_cpu);
		/* Such a PMU as msr cannot leave the kernel out. */
		if (code == EINVAL && event->counters->type >= PERF_TYPE_MAX)
			return only_for_root(text, 1);
		if (!code && !event->clock)
			op_warn(warnings,
				op_error_new(
					0,
					"to count it in the kernel too, run as root or set that to 1",
					"%s is counted in user code only, since kernel.perf_event_paranoid is 2",
					text));
	}
	return code ? op_event_explain(event, code) : NULL;
}

static struct op_error *add(const char *text,
			    const struct ocount_target *target,
			    const struct op_warnings *warnings,
			    ocount_events *events)
{
	struct ocount_event event = { 0 };

	snprintf(event.label, sizeof(event.label), "%s", text);
	OP_TRY(admit(text, ocount_target_is_cpus(target), warnings,
		     &event.event));
	return op_vec_push(events, event) ? NULL : op_error_nomem();
}

static struct op_error *add_default(const struct ocount_target *target,
				    const struct op_warnings *warnings,
				    ocount_events *events)
{
	struct op_event usual = op_event_default(OP_DEFAULT_FREQUENCY_HZ, NULL);
	if (!usual.timer)
		return add(usual.name, target, warnings, events);

	OP_TRY(add(CLOCK, target, warnings, events));
	op_warn(warnings,
		op_error_new(
			0, "ophelp lists the other events",
			"there is no cycle counter to use, so counting " CLOCK
			", in nanoseconds"));
	return NULL;
}

struct op_error *ocount_events_choose(const struct op_strings *texts,
				      const struct ocount_target *target,
				      const struct op_warnings *warnings,
				      ocount_events *events)
{
	if (!texts->count)
		return add_default(target, warnings, events);
	op_vec_for_each(text, texts)
		OP_TRY(op_text_equal(*text, "default") ?
			       add_default(target, warnings, events) :
			       add(*text, target, warnings, events));
	return NULL;
}
