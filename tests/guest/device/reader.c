// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SAMPLES 500000
#define MAX_FILES 100000

int reader_open(void **state)
{
	static struct oprofile_sample samples[MAX_SAMPLES];
	static struct reader_file files[MAX_FILES];
	static struct reader reader;

	reader = (struct reader){ .samples = samples, .files = files };
	reader.fd = open(OPROFILE_DEVICE, O_RDWR | O_CLOEXEC);
	*state = &reader;
	return reader.fd < 0 ? -1 : 0;
}

int reader_close(void **state)
{
	struct reader *reader = *state;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (reader->rings[cpu].shared)
			munmap(reader->rings[cpu].shared,
			       getpagesize() + reader->ring_bytes);
	for (size_t i = 0; i < reader->nr_files; i++)
		free(reader->files[i].path);
	return close(reader->fd);
}

struct oprofile_start timer_request(uint64_t period_ns)
{
	struct oprofile_event timer = {
		.type = OPROFILE_EVENT_TIMER,
		.flags = OPROFILE_EVENT_KERNEL | OPROFILE_EVENT_USER,
		.period = period_ns,
	};

	return (struct oprofile_start){ .nr_events = 1, .events = { timer } };
}

void reader_set_up(struct reader *reader, uint32_t ring_bytes)
{
	struct oprofile_setup setup = { .ring_bytes = ring_bytes,
					.watermark_bytes = ring_bytes / 2 };

	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_SETUP, &setup), 0);
	reader->ring_bytes = ring_bytes;
}

static void map_rings(struct reader *reader)
{
	for (off_t cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (reader->rings[cpu].shared)
			continue;
		void *map = mmap(NULL, getpagesize() + reader->ring_bytes,
				 PROT_READ | PROT_WRITE, MAP_SHARED, reader->fd,
				 cpu * getpagesize());
		if (map == MAP_FAILED)
			assert_int_equal(errno, ENXIO);
		else
			reader->rings[cpu].shared = map;
	}
}

void reader_start(struct reader *reader, uint64_t period_ns)
{
	struct oprofile_start start = timer_request(period_ns);

	if (!reader->ring_bytes)
		reader_set_up(reader, LARGE_RING);
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_START, &start), 0);
	map_rings(reader);
}

static void copy_ledger(struct reader_ring *ring)
{
	const uint32_t *sequence = &ring->shared->sequence;
	uint32_t before;

	do {
		before = __atomic_load_n(sequence, __ATOMIC_ACQUIRE) & ~1U;
		ring->ledger = ring->shared->ledger;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (__atomic_load_n(sequence, __ATOMIC_RELAXED) != before);
}

static struct stat stat_and_close(int fd)
{
	struct stat status;

	assert_int_equal(fcntl(fd, F_GETFL) & O_ACCMODE, O_RDONLY);
	assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
	assert_int_equal(fstat(fd, &status), 0);
	/* On an overlay, fstat() may describe a later copy of the file. */
	status.st_size = lseek(fd, 0, SEEK_END);
	close(fd);
	return status;
}

void reader_take_files(struct reader *reader)
{
	struct oprofile_file file;

	while (ioctl(reader->fd, OPROFILE_IOC_NEXT_FILE, &file) == 0) {
		size_t n = reader->nr_files++;

		assert_true(n < MAX_FILES);
		assert_true(file.cookie >
			    (n ? reader->files[n - 1].cookie : 0));
		assert_int_equal(file.fd < 0, file.error != 0);
		reader->files[n] = (struct reader_file){
			.cookie = file.cookie,
			.error = (int)file.error,
			.flags = file.flags,
			.path = strdup(file.path),
		};
		if (file.fd >= 0)
			reader->files[n].status = stat_and_close(file.fd);
	}
	assert_int_equal(errno, EAGAIN);
}

static void keep_sample(struct reader *reader,
			const struct oprofile_sample *sample)
{
	assert_int_equal(sample->record.type, OPROFILE_RECORD_SAMPLE);
	assert_int_equal(sample->image != 0,
			 sample->code == OPROFILE_CODE_FILE);
	if (sample->image)
		reader_file(reader, sample->image);
	if (sample->application)
		reader_file(reader, sample->application);
	assert_true(reader->nr_samples < MAX_SAMPLES);
	reader->samples[reader->nr_samples++] = *sample;
}

static void read_ring(struct reader *reader, struct reader_ring *ring)
{
	const char *data = (const char *)ring->shared + getpagesize();

	while (ring->tail != ring->ledger.head) {
		uint32_t at = ring->tail % reader->ring_bytes;
		const struct oprofile_sample *sample =
			(const void *)(data + at);

		assert_in_range(sample->record.size, 8,
				reader->ring_bytes - at);
		if (sample->record.type != OPROFILE_RECORD_PADDING) {
			keep_sample(reader, sample);
			ring->samples_read++;
		}
		ring->tail += sample->record.size;
	}
	__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
}

static void check_balance(const struct reader_ring *ring)
{
	uint64_t lost = 0;

	for (int cause = 0; cause < OPROFILE_LOSS_SLOTS; cause++)
		lost += ring->ledger.lost[cause];
	assert_int_equal(ring->ledger.taken, ring->samples_read + lost);
}

void reader_drain(struct reader *reader)
{
	map_rings(reader);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct reader_ring *ring = &reader->rings[cpu];

		if (!ring->shared)
			continue;
		copy_ledger(ring);
		reader_take_files(reader);
		read_ring(reader, ring);
		check_balance(ring);
	}
}

void reader_stop(struct reader *reader)
{
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_STOP), 0);
	reader_drain(reader);
}

static int compare_cookie(const void *key, const void *file)
{
	uint64_t a = *(const uint64_t *)key;
	uint64_t b = ((const struct reader_file *)file)->cookie;

	return (a > b) - (a < b);
}

const struct reader_file *reader_file(const struct reader *reader,
				      uint64_t cookie)
{
	const struct reader_file *file = bsearch(&cookie, reader->files,
						 reader->nr_files,
						 sizeof(*file), compare_cookie);

	assert_non_null(file);
	return file;
}

uint64_t module_stat(const char *name)
{
	char path[128], text[32] = "";

	snprintf(path, sizeof(path), "/sys/module/oprofile/stats/%s", name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	assert_true(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return strtoull(text, NULL, 10);
}
