/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names of events, on made-up machines; and the share lost to throttling. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "libdb/throttle.h"
#include "libop/events/source.h"
#include "libutil/file.h"
#include "libutil/text.h"

static const char *const files[][2] = {
	{ "plain/cpu/type", "4" },
	{ "plain/cpu/format/event", "config:0-7,32-35" },
	{ "plain/cpu/format/umask", "config:8-15" },
	{ "plain/cpu/format/inv", "config:23" },
	{ "plain/cpu/format/ldlat", "config1:0-15" },
	{ "plain/cpu/events/mem-loads", "event=0x1cd,umask=0x1,inv,ldlat=3" },
	{ "plain/power/type", "9" },
	{ "plain/power/cpumask", "2" },
	{ "plain/power/events/energy", "config=2" },
	{ "hybrid/cpu_atom/type", "10" },
	{ "hybrid/cpu_atom/cpus", "2-3,6" },
	{ "hybrid/cpu_atom/events/both", "config=7" },
	{ "hybrid/cpu_core/type", "4" },
	{ "hybrid/cpu_core/cpus", "0-1" },
	{ "hybrid/cpu_core/events/both", "config=8" },
	{ "hybrid/cpu_core/events/slots", "config=0x400" },
	{ "arm/armv8_a53/type", "8" },
	{ "arm/armv8_a53/cpus", "0-1" },
	{ "arm/armv8_a53/events/cpu_cycles", "config=0x11" },
	{ "arm/armv8_a72/type", "9" },
	{ "arm/armv8_a72/cpus", "2-3" },
	{ "arm/armv8_a72/events/cpu_cycles", "config=0x11" },
};

/* @result is part of the error, or of what describe() makes of the event. */
static struct name_case {
	const char *machine, *spec, *result;
} cases[] = {
	{ "none", "CPU_CLK_UNHALTED:100000:0:1:1", "[0 0 0] 100000" },
	{ "none", "cpu_clk_unhalted", "[0 0 0]" },
	{ "none", "GLOBAL_POWER_EVENTS:100000:1", "[0 0 0]" },
	{ "none", "RETIRED_INSTRUCTIONS", "[0 1 0]" },
	{ "none", "BR_MISS_PRED_RETIRED:500", "[0 5 0] 500" },
	{ "none", "dTLB-store-misses", "[3 10103 0]" },
	{ "none", "PAGE_FAULTS", "[1 2 0] 1 " },
	{ "none", "cs:1", "[1 3 0] 1 " },
	{ "none", "cycles:5999", "the minimum is 6000" },
	{ "none", "cpu-clock:9999", "the minimum is 10000" },
	{ "none", "cycles:0x8000000000000000", "too high" },
	{ "none", "TIMER:5", "--frequency" },
	{ "none", "page-faults:1:3", "no unit mask '3'" },
	{ "none", "page-fualts", "did you mean page-faults?" },
	{ "none", "CPU_CLK_UNHALTD", "did you mean CPU_CLK_UNHALTED?" },
	{ "none", "zzzzzzzz", "no PMU; ophelp lists" },
	{ "plain", "mem-loads", "[4 1008001cd 3]" },
	{ "plain", "mem-loads:9000:0x20", "[4 1008020cd 3]" },
	{ "plain", "mem-loads:9000:0x100", "does not fit" },
	{ "plain", "mem-lods", "did you mean mem-loads" },
	{ "plain", "r1c2", "[4 1c2 0]" },
	{ "plain", "cpu/event=0x3c,umask=1/", "[4 13c 0]" },
	{ "plain", "cpu/evnt=1/", "no field 'evnt'" },
	{ "plain", "power/energy/", "[9 2 0 on 4]" },
	{ "hybrid", "instructions",
	  "[0 a00000001 0 on 4c][0 400000001 0 on 3]" },
	{ "hybrid", "both", "[10 7 0 on 4c][4 8 0 on 3]" },
	{ "hybrid", "slots", "not on every kind of core" },
	{ "hybrid", "minor-faults", "[1 5 0] 1 " },
	{ "arm", "CPU_CYCLES", "[8 11 0 on 3][9 11 0 on c]" },
#if defined(HAVE_PERFMON_PFMLIB_PERF_EVENT_H) && defined(__x86_64__)
	{ "plain", "LLC_MISSES:6000:0x41", "[0 3 0]" },
	{ "plain", "L2_RQSTS:9000:MISS", "3f24 0] 9000" },
	{ "plain", "L2_RQSTS:9000:0x3f", "3f24 0] 9000" },
	{ "plain", "l2_rqsts.miss", "3f24 0]" },
	{ "plain", "BR_INST_RETIRED:9000:NEAR_CALL", " 2c4 0]" },
	{ "plain", "L2_RQSTS:9000:MIS", "its masks are DEMAND_DATA_RD_MISS, " },
	{ "plain", "L2_RQST", "did you mean L2_RQSTS" },
	{ "hybrid", "L2_RQSTS.MISS", "3f24 0 on 3] " },
#endif
};

static char *scratch;

static int make_machines(void **state)
{
	(void)state;
	scratch = op_format("%s/op-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	assert_non_null(mkdtemp(scratch));
	assert_int_equal(chdir(scratch), 0);
	for (size_t i = 0; i < OP_COUNT(files); i++) {
		const char *path = files[i][0];
		OP_AUTO(free)
		char *dir = strndup(path, op_base_name(path) - path);

		assert_null(op_make_directories(dir, 0700));

		OP_AUTO(fclose) FILE *out = fopen(path, "we");
		assert_non_null(out);
		fprintf(out, "%s\n", files[i][1]);
	}
	return setenv("LIBPFM_FORCE_PMU", "skl", 1);
}

static int remove_machines(void **state)
{
	(void)state;
	assert_null(op_remove_tree(scratch));
	free(scratch);
	return 0;
}

/* "[TYPE CONFIG CONFIG1 on CPU_BITS]" for each counter, the count, the text. */
static void describe(FILE *out, const struct op_event *event)
{
	for (size_t i = 0; i < event->counter_count; i++) {
		const struct op_counter *counter = &event->counters[i];
		unsigned int cpus = 0;

		for (int cpu = 0; cpu < 8; cpu++)
			cpus |= (op_event_counter(event, cpu) == counter)
				<< cpu;
		fprintf(out, "[%u %lx %lx", counter->type, counter->config,
			counter->config1);
		if (!counter->everywhere)
			fprintf(out, " on %x", cpus);
		fputc(']', out);
	}
	fprintf(out, " %lu %s", event->period, event->description);
}

static void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in: %s", part, text);
}

static void check_name(void **state)
{
	const struct name_case *c = *state;
	struct op_event_spec spec;
	struct op_event event = { 0 };
	struct op_pmus pmus;
	char text[4096] = "";
	FILE *out = fmemopen(text, sizeof(text) - 1, "w");

	op_pmus_read(c->machine, &pmus);
	assert_null(op_event_parse(c->spec, &spec));

	OP_AUTO(op_error_free)
	struct op_error *err = op_event_resolve_on(&pmus, &spec, &event);
	if (err)
		op_error_print(out, NULL, err);
	else
		describe(out, &event);
	fclose(out);
	assert_contains(text, c->result);
}

/* Throttled for 1 s, with 3000 samples taken, in 10 s of all CPUs at 2 GHz. */
static void assert_share(struct odb_event event, const char *share,
			 const char *remedy)
{
	const struct odb_ledger ledger = { .taken = 3000,
					   .throttled_ns = 1000000000 };
	const struct odb_exposure exposure = { &event, 1, 2000000, 1e10 };
	OP_AUTO(op_error_free)
	struct op_error *err = odb_throttle_warning("it", &ledger, &exposure);

	assert_contains(err->cause, share);
	assert_contains(err->remedy, remedy);
	assert_null(odb_throttle_warning("it", &(struct odb_ledger){ 0 },
					 &exposure));
}

static void throttling_has_a_share_and_a_remedy(void **state)
{
	(void)state;
	assert_share((struct odb_event){ .name = "TIMER",
					 .period = 1000000,
					 .unit = ODB_UNIT_NANOSECONDS },
		     "about 25%", "with a lower --frequency");
	assert_share((struct odb_event){ .name = "CPU_CYCLES",
					 .period = 2000000 },
		     "about 25%", "larger count");
	assert_share((struct odb_event){ .name = "branches", .period = 9000 },
		     "at least 10%", "larger count");
}

int main(void)
{
	struct CMUnitTest tests[OP_COUNT(cases) + 1] = { cmocka_unit_test(
		throttling_has_a_share_and_a_remedy) };

	for (size_t i = 0; i < OP_COUNT(cases); i++)
		tests[i + 1] =
			(struct CMUnitTest){ .name = cases[i].spec,
					     .test_func = check_name,
					     .initial_state = &cases[i] };
	return cmocka_run_group_tests(tests, make_machines, remove_machines);
}
