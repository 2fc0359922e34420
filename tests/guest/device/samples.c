// SPDX-License-Identifier: GPL-2.0-or-later
/* When samples are taken, and what they say of the task and its code. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load.h"
#include "reader.h"

static void every_period_is_sampled_or_missed(void **state)
{
	struct reader *reader = *state;
	const struct oprofile_ledger *ledger = &reader->rings[0].ledger;
	uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);

	reader_start(reader, MS);
	uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);

	burn(1000 * MS);
	reader_stop(reader);

	/* CPU 0's samples are read first. */
	uint64_t last_ns = reader->samples[ledger->taken - 1].time_ns;

	assert_in_range(ledger->taken * MS + ledger->missed_ns,
			last_ns - started_ns - MS,
			last_ns - before_ns + 2 * MS);
}

static void samples_fall_all_over_the_period(void **state)
{
	struct reader *reader = *state;
	size_t in_quarter[4] = { 0 };
	/* Out of step with the ticks at which a busy host resumes the guest. */
	const uint64_t period = 1237000;

	reader_start(reader, period);
	while (module_stat("cpu0/sample_received") < 800)
		burn(100 * MS);
	reader_stop(reader);

	size_t count = reader->rings[0].samples_read;

	for (size_t i = 0; i < count; i++)
		in_quarter[reader->samples[i].time_ns % period /
			   (period / 4)]++;
	for (int i = 0; i < 4; i++)
		assert_in_range(in_quarter[i], count / 8, count * 3 / 8);
}

static void *named_thread(void *tid)
{
	*(pid_t *)tid = gettid();
	pthread_setname_np(pthread_self(), "a name");
	burn(100 * MS);
	return NULL;
}

static uint64_t root_cgroup(void)
{
	struct stat root;

	shell("mkdir -p cgroup; mount -t cgroup2 none cgroup");
	assert_int_equal(stat("cgroup", &root), 0);
	shell("umount cgroup");
	return root.st_ino;
}

static void sample_describes_its_thread(void **state)
{
	struct reader *reader = *state;
	uint64_t cgroup = root_cgroup(), born_ns = clock_ns(CLOCK_MONOTONIC);
	pthread_t thread;
	size_t seen = 0;
	pid_t tid = 0;

	reader_start(reader, MS);
	assert_int_equal(pthread_create(&thread, NULL, named_thread, &tid), 0);
	pthread_join(thread, NULL);
	reader_stop(reader);
	for_each_sample(sample, reader)
	{
		if (sample->code != OPROFILE_CODE_ANONYMOUS)
			continue;
		assert_int_equal(sample->tid, tid);
		assert_int_equal(sample->tgid, getpid());
		assert_int_equal(sample->parent_tgid, getppid());
		assert_int_equal(sample->cgroup, cgroup);
		assert_int_equal(sample->flags & ~(OPROFILE_SAMPLE_MAP_BUSY |
						   OPROFILE_SAMPLE_BESIDE_CODE),
				 0);
		assert_string_equal(sample->comm, "a name");
		assert_in_range(sample->process_start_ns, 1, born_ns);
		assert_in_range(sample->thread_start_ns, born_ns,
				sample->time_ns);
		seen++;
	}
	assert_true(seen > 0);
}

static size_t count_code(const struct reader *reader, enum oprofile_code code,
			 uint64_t offset, uint64_t bytes)
{
	size_t count = 0;

	for_each_sample(sample, reader) count +=
		sample->code == code && sample->offset - offset < bytes;
	return count;
}

static void anonymous_code_has_its_address(void **state)
{
	void *loops[] = { loop_map_anonymous(MAP_PRIVATE),
			  loop_map_anonymous(MAP_SHARED) };

	reader_start(*state, MS);
	for (int i = 0; i < 2; i++) {
		loop_run(loops[i], 100 * MS);
		reader_drain(*state);
		assert_true(count_code(*state, OPROFILE_CODE_ANONYMOUS,
				       (uintptr_t)loops[i], LOOP_BYTES) > 0);
		loop_unmap(loops[i]);
	}
}

static void vdso_code_has_its_offset(void **state)
{
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 300 * MS;

	reader_start(*state, MS);
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		for (int i = 0; i < 1000; i++)
			clock_ns(CLOCK_MONOTONIC_COARSE);
	reader_stop(*state);
	size_t all = count_code(*state, OPROFILE_CODE_VDSO, 0, ~0ULL);

	assert_true(all > 0);
	assert_int_equal(count_code(*state, OPROFILE_CODE_VDSO, 0,
				    4ULL * getpagesize()),
			 all);
}

static void idle_time_is_the_kernels(void **state)
{
	struct reader *reader = *state;
	size_t idle = 0;

	reader_start(reader, MS);
	usleep(200000);
	reader_stop(reader);
	for_each_sample(sample, reader)
	{
		if (sample->tid)
			continue;
		assert_int_equal(sample->flags,
				 OPROFILE_SAMPLE_IDLE |
					 OPROFILE_SAMPLE_KERNEL_THREAD);
		assert_int_equal(sample->code, OPROFILE_CODE_KERNEL);
		assert_int_equal(sample->application, 0);
		idle++;
	}
	assert_true(idle > 0);
}

static void kernel_code_can_be_left_out(void **state)
{
	struct reader *reader = *state;
	struct oprofile_start start = timer_request(MS);

	start.events[0].flags = OPROFILE_EVENT_USER;
	reader_set_up(reader, LARGE_RING);
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_START, &start), 0);
	burn(100 * MS);
	reader_stop(reader);
	assert_true(reader->nr_samples > 0);
	assert_int_equal(count_code(reader, OPROFILE_CODE_KERNEL, 0, ~0ULL), 0);
}

static void check_application(const struct reader *reader,
			      const struct oprofile_sample *sample)
{
	const struct reader_file *file =
		reader_file(reader, sample->application);
	char path[32];

	snprintf(path, sizeof(path), "/tmp/%s", sample->comm);
	assert_string_equal(file->path, path);
	assert_int_equal(file->error, 0);
}

/* Each program is new to the module, and gone before the reader looks. */
static void short_lives_are_named(void **state)
{
	size_t user = 0, exiting = 0, exiting_named = 0;
	struct reader *reader = *state;

	shell("tee $(seq -f short%g 50) </bin/true >/dev/null; chmod +x short*");
	reader_start(reader, MS);
	shell("for program in ./short*; do $program; done; rm short*");
	reader_stop(reader);
	for_each_sample(sample, reader)
	{
		bool is_exiting = sample->flags & OPROFILE_SAMPLE_NO_MM;

		if (strncmp(sample->comm, "short", 5) != 0)
			continue;
		if (!is_exiting || sample->application)
			check_application(reader, sample);
		assert_int_not_equal(sample->code, OPROFILE_CODE_UNRESOLVED);
		user += sample->code == OPROFILE_CODE_FILE;
		exiting += is_exiting;
		exiting_named += is_exiting && sample->application;
	}
	print_message("%zu user samples; %zu of %zu in exit named\n", user,
		      exiting_named, exiting);
	assert_true(user > 0);
	assert_true(exiting_named > 0);
}

const struct CMUnitTest sample_tests[] = {
	READER_TEST(every_period_is_sampled_or_missed),
	READER_TEST(samples_fall_all_over_the_period),
	READER_TEST(sample_describes_its_thread),
	READER_TEST(anonymous_code_has_its_address),
	READER_TEST(vdso_code_has_its_offset),
	READER_TEST(idle_time_is_the_kernels),
	READER_TEST(kernel_code_can_be_left_out),
	READER_TEST(short_lives_are_named),
};
const size_t nr_sample_tests = sizeof(sample_tests) / sizeof(*sample_tests);
