/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The relay, on a ring that the test fills as the kernel would. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "daemon/collect/perf-relay.h"

#define RING_SIZE (1 << 20)
#define RECORD_SIZE 65528
#define STACK_SIZE 40000
#define HEAD_SIZE sizeof(struct opd_perf_sample)

static struct perf_event_mmap_page control;
static uint64_t data[RING_SIZE / sizeof(uint64_t)];
static struct opd_relay *relay;
static struct opd_lane *lane;
static uint64_t written;

static struct opd_record_parts split(const struct perf_event_header *record)
{
	(void)record;
	return (struct opd_record_parts){ HEAD_SIZE, STACK_SIZE };
}

static int set_up(void **state)
{
	const struct opd_perf_ring ring = { .control = &control,
					    .data = (char *)data,
					    .size = RING_SIZE,
					    .next_ns = UINT64_MAX };

	(void)state;
	control.data_head = control.data_tail = written = 0;
	assert_null(opd_relay_open(split, &relay));
	lane = opd_relay_add(relay, &ring);
	return !lane;
}

static int tear_down(void **state)
{
	(void)state;
	opd_relay_remove(lane);
	opd_relay_close(relay);
	return 0;
}

static bool has_room(void)
{
	uint64_t tail = __atomic_load_n(&control.data_tail, __ATOMIC_ACQUIRE);

	return control.data_head + RECORD_SIZE - tail <= RING_SIZE;
}

/* The time of record N is N, and so are its bytes. It waits for room. */
static void write_record(void)
{
	static struct opd_perf_scratch record;
	const struct opd_perf_sample head = {
		.header = { PERF_RECORD_SAMPLE, 0, RECORD_SIZE },
		.time_ns = written,
	};
	uint64_t first = control.data_head / sizeof(*data);

	for (int waited_ms = 0; !has_room(); waited_ms++) {
		assert_in_range(waited_ms, 0, 60000);
		usleep(1000);
	}
	memset(&record, (int)written++, sizeof(record));
	memcpy(&record, &head, sizeof(head));
	for (size_t i = 0; i < RECORD_SIZE / sizeof(*data); i++)
		data[(first + i) % OP_COUNT(data)] = record.words[i];
	__atomic_store_n(&control.data_head, control.data_head + RECORD_SIZE,
			 __ATOMIC_RELEASE);
}

static const unsigned char *check_stack(uint64_t number)
{
	size_t size;
	const unsigned char *stack = opd_relay_stack(relay, &size);

	assert_int_equal(size, STACK_SIZE);
	return memchr(stack, (int)number, 1) &&
			       memcmp(stack, stack + 1, size - 1) == 0 ?
		       stack :
		       NULL;
}

static void read_record(uint64_t number)
{
	assert_null(opd_lane_next(lane, number));

	const struct opd_perf_sample *head =
		(const void *)opd_lane_next(lane, number + 1);
	assert_non_null(head);
	assert_int_equal(head->time_ns, number);
	assert_non_null(check_stack(number));
}

static void records_are_read_across_the_end_of_the_ring(void **state)
{
	(void)state;
	for (uint64_t number = 0; number < 100; number++) {
		write_record();
		opd_lane_refresh(lane);
		read_record(number);
	}
	assert_false(opd_lane_turn(lane));
}

static void a_full_ring_is_told_once(void **state)
{
	(void)state;
	while (has_room())
		write_record();
	opd_lane_refresh(lane);
	for (uint64_t number = 0; number < written; number++)
		read_record(number);
	assert_true(opd_lane_turn(lane));
	assert_false(opd_lane_turn(lane));
}

static void a_reader_that_stalls_in_a_stack_loses_nothing(void **state)
{
	(void)state;
	write_record();
	opd_lane_refresh(lane);
	read_record(0);

	const unsigned char *before = check_stack(0);
	opd_relay_guard(relay, 1000000);
	while (written < 200)
		write_record();
	assert_non_null(check_stack(0));
	assert_ptr_not_equal(check_stack(0), before);

	opd_lane_refresh(lane);
	for (uint64_t number = 1; number < written; number++)
		read_record(number);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(records_are_read_across_the_end_of_the_ring),
		TEST(a_full_ring_is_told_once),
		TEST(a_reader_that_stalls_in_a_stack_loses_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
