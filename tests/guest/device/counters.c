// SPDX-License-Identifier: GPL-2.0-or-later
/* Counter events, of which a guest without a PMU has the software ones. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "load.h"
#include "reader.h"

/* The timer, and as event 1 the @count @counters. */
static struct oprofile_start request(const struct oprofile_counter *counters,
				     uint32_t count, uint64_t period)
{
	struct oprofile_start start = timer_request(10 * MS);

	start.nr_events = 2;
	start.events[1] = (struct oprofile_event){
		.type = OPROFILE_EVENT_COUNTER,
		.flags = OPROFILE_EVENT_KERNEL | OPROFILE_EVENT_USER,
		.period = period,
		.counters = (uintptr_t)counters,
		.nr_counters = count,
	};
	return start;
}

static void refusals_name_the_event(void **state)
{
	static const struct {
		uint32_t type, count;
		uint64_t period;
		int error;
	} bad[] = {
		{ PERF_TYPE_HARDWARE, 1, MS, ENOENT },
		{ PERF_TYPE_HARDWARE, 1, 99, EINVAL },
		{ PERF_TYPE_SOFTWARE, 1, 9999, EINVAL },
		{ PERF_TYPE_SOFTWARE, 0, MS, EINVAL },
		{ PERF_TYPE_SOFTWARE, 5, MS, EINVAL },
		{ PERF_TYPE_TRACEPOINT, 1, MS, EOPNOTSUPP },
	};
	struct reader *reader = *state;
	struct oprofile_info info;

	reader_set_up(reader, 1 << 16);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
		struct oprofile_counter counter = {
			.flags = OPROFILE_COUNTER_EVERYWHERE,
			.type = bad[i].type,
		};
		struct oprofile_start start =
			request(&counter, bad[i].count, bad[i].period);

		assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_START, &start),
				 -1);
		assert_int_equal(errno, bad[i].error);
		assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_INFO, &info),
				 0);
		assert_int_equal(info.failed_event, 2);
	}
	assert_int_equal(module_stat("cpu0/sample_received"), 0);
}

/* As a hybrid CPU's would: CPU 0 counts what never happens, and CPU 1 faults.
 */
static void each_cpu_has_its_own_counter(void **state)
{
	static const struct oprofile_counter counters[] = {
		{ .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_DUMMY,
		  .cpus[0] = 1 },
		{ .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_PAGE_FAULTS,
		  .cpus[0] = 2 },
	};
	struct oprofile_start start = request(counters, 2, 1);
	struct reader *reader = *state;

	start.nr_events = 1;
	start.events[0] = start.events[1];
	reader_set_up(reader, LARGE_RING);
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_START, &start), 0);
	shell("taskset -c 0 true; taskset -c 1 true");
	reader_stop(reader);
	assert_int_equal(reader->rings[0].samples_read, 0);
	assert_true(reader->rings[1].samples_read > 0);
}

/* The kernel allows a tick only its share of perf_event_max_sample_rate. */
static void throttled_time_is_counted(void **state)
{
	static const struct oprofile_counter clock = {
		.flags = OPROFILE_COUNTER_EVERYWHERE,
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
	};
	struct oprofile_start start = request(&clock, 1, MS / 4);
	struct reader *reader = *state;
	struct oprofile_sync sync;

	reader_set_up(reader, LARGE_RING);
	shell("cd /proc/sys/kernel; cat perf_event_max_sample_rate >/tmp/rate;"
	      "echo 500 >perf_event_max_sample_rate");
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_START, &start), 0);
	burn(300 * MS);
	reader_stop(reader);
	shell("cat /tmp/rate >/proc/sys/kernel/perf_event_max_sample_rate");
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_SYNC, &sync), 0);
	assert_true(sync.throttled_ns > 10 * MS);
}

const struct CMUnitTest counter_tests[] = {
	READER_TEST(refusals_name_the_event),
	READER_TEST(each_cpu_has_its_own_counter),
	READER_TEST(throttled_time_is_counted),
};
const size_t nr_counter_tests = sizeof(counter_tests) / sizeof(*counter_tests);
