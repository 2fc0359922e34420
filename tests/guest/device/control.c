// SPDX-License-Identifier: GPL-2.0-or-later
/* Who may use the device, what it refuses, and whether its rings add up. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load.h"
#include "reader.h"

#define NOBODY 65534
#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

#define assert_fails(call, error)               \
	do {                                    \
		assert_int_equal((call), -1);   \
		assert_int_equal(errno, error); \
	} while (0)

static void second_opener_is_refused(void **state)
{
	(void)state;
	assert_fails(open(OPROFILE_DEVICE, O_RDWR), EBUSY);
}

static void open_device_pins_the_module(void **state)
{
	reader_start(*state, MS);
	assert_fails(syscall(SYS_delete_module, "oprofile", O_NONBLOCK),
		     EAGAIN);
}

static void mode_bits_alone_do_not_admit(void **state)
{
	(void)state;
	assert_int_equal(chmod(OPROFILE_DEVICE, 0666), 0);
	assert_int_equal(seteuid(NOBODY), 0);
	int fd = open(OPROFILE_DEVICE, O_RDWR);
	int error = errno;

	assert_int_equal(seteuid(0), 0);
	assert_int_equal(chmod(OPROFILE_DEVICE, 0600), 0);
	assert_int_equal(fd, -1);
	assert_int_equal(error, EPERM);
}

static int regain_root_and_close(void **state)
{
	return seteuid(0) | reader_close(state);
}

static void descriptor_works_without_privilege(void **state)
{
	struct reader *reader = *state;
	int secret = loop_create("secret", 0);
	bool opened = false;

	assert_int_equal(fchmod(secret, 0), 0);
	assert_int_equal(seteuid(NOBODY), 0);
	reader_start(reader, MS);
	loop_run_file(secret, 0, 100 * MS);
	reader_stop(reader);
	for (size_t i = 0; i < reader->nr_files; i++)
		if (!strcmp(reader->files[i].path, "/tmp/secret"))
			opened = !reader->files[i].error;
	assert_true(opened);
	close(secret);
}

static void bad_setups_are_refused(void **state)
{
	static const struct oprofile_setup bad[] = {
		{ .ring_bytes = 0, .watermark_bytes = 1 },
		{ .ring_bytes = 2048, .watermark_bytes = 1 },
		{ .ring_bytes = 3 << 16, .watermark_bytes = 1 },
		{ .ring_bytes = 1U << 31, .watermark_bytes = 1 },
		{ .ring_bytes = 1 << 16, .watermark_bytes = 0 },
		{ .ring_bytes = 1 << 16, .watermark_bytes = 1 << 16 },
		{ .ring_bytes = 1 << 16,
		  .watermark_bytes = 1,
		  .reserved[4] = 1 },
		{ .ring_bytes = 1 << 16, .watermark_bytes = 1, .flags = 2 },
	};
	struct reader *reader = *state;

	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_fails(ioctl(reader->fd, OPROFILE_IOC_SETUP, &bad[i]),
			     EINVAL);
	reader_set_up(reader, 1 << 16);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_SETUP, &bad[0]), EBUSY);
}

#define assert_start_fails(reader, field, value, error)                       \
	do {                                                                  \
		struct oprofile_start start = timer_request(MS);              \
		start.events[1] = start.events[0];                            \
		start.field = (value);                                        \
		assert_fails(ioctl((reader)->fd, OPROFILE_IOC_START, &start), \
			     error);                                          \
	} while (0)

static void bad_starts_are_refused(void **state)
{
	struct reader *reader = *state;

	assert_start_fails(reader, nr_events, 1, ENXIO);
	reader_set_up(reader, 1 << 16);
	assert_start_fails(reader, nr_events, 0, EINVAL);
	assert_start_fails(reader, nr_events, 2, EINVAL);
	assert_start_fails(reader, nr_events, ~0U, EINVAL);
	assert_start_fails(reader, reserved[5], 1, EINVAL);
	assert_start_fails(reader, events[0].type, 99, EOPNOTSUPP);
	/* The rings are not set up for stacks. */
	assert_start_fails(reader, events[0].type, OPROFILE_EVENT_WAITS,
			   EINVAL);
	assert_start_fails(reader, events[0].flags, 0, EINVAL);
	assert_start_fails(reader, events[0].flags, 7, EINVAL);
	assert_start_fails(reader, events[0].period, 9999, EINVAL);
	assert_start_fails(reader, events[0].period, (1ULL << 32) + MS, EINVAL);
	reader_start(reader, MS);
	assert_start_fails(reader, nr_events, 1, EBUSY);
}

static void bad_requests_are_refused(void **state)
{
	struct reader *reader = *state;
	struct pollfd file = { .fd = reader->fd, .events = POLLPRI };

	reader_start(reader, MS);
	burn(50 * MS);
	assert_fails(ioctl(reader->fd, _IO(OPROFILE_IOC_TYPE, 0)), ENOTTY);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_INFO, NULL), EFAULT);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_SETUP, NULL), EFAULT);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_START, NULL), EFAULT);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_FORGET, NULL), EFAULT);
	assert_int_equal(poll(&file, 1, 0), 1);
	assert_fails(ioctl(reader->fd, OPROFILE_IOC_NEXT_FILE, NULL), EFAULT);
	reader_stop(reader); /* fails if that cost a cookie */
}

static intptr_t map(const struct reader *reader, size_t bytes, int flags,
		    off_t cpu)
{
	return (intptr_t)mmap(NULL, bytes, PROT_READ, flags, reader->fd,
			      cpu * getpagesize());
}

static void bad_mappings_are_refused(void **state)
{
	struct reader *reader = *state;
	size_t bytes = getpagesize() + LARGE_RING;

	assert_fails(map(reader, bytes, MAP_SHARED, 0), ENXIO);
	reader_start(reader, MS);
	assert_fails(map(reader, bytes, MAP_SHARED, 1LL << 32), ENXIO);
	assert_fails(map(reader, bytes + 1, MAP_SHARED, 0), EINVAL);
	assert_fails(map(reader, bytes, MAP_PRIVATE, 0), EINVAL);
}

static void tiny_ring_balances(void **state)
{
	struct reader *reader = *state;
	const struct oprofile_ledger *ledger = &reader->rings[0].ledger;

	reader_set_up(reader, getpagesize());
	reader_start(reader, MS / 2);
	for (int round = 0; round < 10 || !ledger->lost[0]; round++) {
		burn(20 * MS * (round % 4));
		reader_drain(reader);
	}
	reader_stop(reader);
	assert_true(ledger->head > 2 * (uint64_t)reader->ring_bytes);
	assert_int_equal(module_stat("cpu0/sample_received"), ledger->taken);
	assert_int_equal(module_stat("cpu0/sample_lost_overflow"),
			 ledger->lost[OPROFILE_LOST_OVERFLOW]);
}

static void wait_for_samples_on_cpu0(uint64_t count)
{
	uint64_t goal = module_stat("cpu0/sample_received") + count;

	while (module_stat("cpu0/sample_received") < goal)
		usleep(1000);
}

static void scribbling_only_loses_samples(void **state)
{
	static const uint64_t tails[] = { ~0ULL / 2, 1ULL << 40,
					  -(1ULL << 23) };
	struct reader *reader = *state;

	reader_start(reader, MS);
	for (size_t i = 0; i < sizeof(tails) / sizeof(*tails); i++) {
		uint64_t lost = module_stat("cpu0/sample_lost_overflow");

		memset(reader->rings[0].shared, 0xa5, getpagesize());
		reader->rings[0].shared->tail = tails[i];
		wait_for_samples_on_cpu0(10);
		assert_true(module_stat("cpu0/sample_lost_overflow") > lost);
	}
	reader_drain(reader);
	uint64_t before = reader->rings[0].samples_read;

	wait_for_samples_on_cpu0(10);
	reader_stop(reader);
	assert_true(reader->rings[0].samples_read >= before + 10);
}

static void poll_waits_for_the_watermark(void **state)
{
	struct reader *reader = *state;
	struct pollfd rings = { .fd = reader->fd, .events = POLLIN | POLLPRI };

	reader_set_up(reader, 1 << 16);
	reader_start(reader, MS);
	while (poll(&rings, 1, -1) == 1 && rings.revents & POLLPRI)
		reader_take_files(reader);
	reader_stop(reader);
	assert_true(reader->rings[0].tail >= 1 << 15 ||
		    reader->rings[1].tail >= 1 << 15);
	assert_int_equal(poll(&rings, 1, 0), 0);
}

/* Until this thread has been sampled anew. */
static void spin_and_drain(struct reader *reader)
{
	reader_drain(reader);
	for (size_t at = reader->nr_samples;; at++) {
		while (at == reader->nr_samples)
			reader_drain(reader);
		if (reader->samples[at].tid == (uint32_t)getpid())
			return;
	}
}

static void only_a_new_name_is_news(void **state)
{
	struct reader *reader = *state;
	struct pollfd device = { .fd = reader->fd, .events = POLLIN };
	char name[16];

	assert_fails(ioctl(reader->fd, OPROFILE_IOC_NEWS, 2), EINVAL);
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_NEWS, 0), 0);
	reader_start(reader, MS);
	do
		spin_and_drain(reader);
	while (ioctl(reader->fd, OPROFILE_IOC_NEWS, 1));

	assert_int_equal(prctl(PR_GET_NAME, name), 0);
	assert_int_equal(prctl(PR_SET_NAME, "renamed"), 0);
	spin_and_drain(reader);
	reader_stop(reader);
	assert_int_equal(prctl(PR_SET_NAME, name), 0);
	assert_int_equal(poll(&device, 1, 0), 1);
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_NEWS, 1), 1);
	assert_int_equal(poll(&device, 1, 0), 0);
}

static void closing_stops_sampling(void **state)
{
	assert_int_equal(reader_open(state), 0);
	reader_start(*state, MS);
	wait_for_samples_on_cpu0(10);
	assert_int_equal(reader_close(state), 0);
	uint64_t taken = module_stat("cpu0/sample_received");

	burn(100 * MS);
	assert_int_equal(module_stat("cpu0/sample_received"), taken);
}

static void cpus_come_and_go(void **state)
{
	struct reader *reader = *state;

	shell("echo 0 >" CPU1_ONLINE);
	reader_start(reader, MS);
	assert_null(reader->rings[1].shared);
	for (int round = 0; round < 3; round++) {
		uint64_t before = reader->rings[1].samples_read;

		shell("echo 1 >" CPU1_ONLINE);
		wait_for_samples_on_cpu0(100);
		shell("echo 0 >" CPU1_ONLINE);
		reader_drain(reader);
		assert_true(reader->rings[1].samples_read > before);

		before = reader->rings[1].samples_read;
		wait_for_samples_on_cpu0(20);
		reader_drain(reader);
		assert_int_equal(reader->rings[1].samples_read, before);
	}
	reader_stop(reader);
	shell("echo 1 >" CPU1_ONLINE);
}

const struct CMUnitTest control_tests[] = {
	READER_TEST(second_opener_is_refused),
	READER_TEST(open_device_pins_the_module),
	cmocka_unit_test(mode_bits_alone_do_not_admit),
	cmocka_unit_test_setup_teardown(descriptor_works_without_privilege,
					reader_open, regain_root_and_close),
	READER_TEST(bad_setups_are_refused),
	READER_TEST(bad_starts_are_refused),
	READER_TEST(bad_requests_are_refused),
	READER_TEST(bad_mappings_are_refused),
	READER_TEST(tiny_ring_balances),
	READER_TEST(scribbling_only_loses_samples),
	READER_TEST(poll_waits_for_the_watermark),
	READER_TEST(only_a_new_name_is_news),
	cmocka_unit_test(closing_stops_sampling),
	READER_TEST(cpus_come_and_go),
};
const size_t nr_control_tests = sizeof(control_tests) / sizeof(*control_tests);
