/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A plain reader of the module's device, written from oprofile_uapi.h alone.
 * It keeps all that it reads, and fails the test if the module breaks its word.
 */
#ifndef TESTS_GUEST_DEVICE_READER_H
#define TESTS_GUEST_DEVICE_READER_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "module/oprofile_uapi.h"

#define MAX_CPUS 8
#define MS 1000000ULL
#define LARGE_RING (4U << 20)

struct reader_ring {
	struct oprofile_ring *shared;
	struct oprofile_ledger ledger; /* as of the last drain */
	uint64_t tail;
	uint64_t samples_read;
};

struct reader_file {
	uint64_t cookie;
	int error;
	unsigned int flags;
	struct stat status; /* of the descriptor, which has been closed */
	char *path;
};

struct reader {
	int fd;
	uint32_t ring_bytes;
	struct reader_ring rings[MAX_CPUS];
	struct oprofile_sample *samples;
	size_t nr_samples;
	struct reader_file *files; /* by rising cookie */
	size_t nr_files;
};

#define for_each_sample(sample, reader)                                \
	for (const struct oprofile_sample *sample = (reader)->samples; \
	     sample != (reader)->samples + (reader)->nr_samples; sample++)

/* cmocka fixtures: *@state is a reader with the device open. */
int reader_open(void **state);
int reader_close(void **state);
#define READER_TEST(test) \
	cmocka_unit_test_setup_teardown(test, reader_open, reader_close)

/* A request to sample all code every @period_ns. */
struct oprofile_start timer_request(uint64_t period_ns);

/* The watermark is half the ring. */
void reader_set_up(struct reader *reader, uint32_t ring_bytes);
/* Sets large rings up unless that is done, starts, and maps the rings. */
void reader_start(struct reader *reader, uint64_t period_ns);
/* Takes the files that are waiting. */
void reader_take_files(struct reader *reader);
/* Reads all files and samples, and checks that each ledger balances. */
void reader_drain(struct reader *reader);
/* Stops, and drains. */
void reader_stop(struct reader *reader);

/* The file of a cookie that must have been handed over. */
const struct reader_file *reader_file(const struct reader *reader,
				      uint64_t cookie);
/* The number in /sys/module/oprofile/stats/@name. */
uint64_t module_stat(const char *name);

extern const struct CMUnitTest control_tests[], sample_tests[], file_tests[];
extern const size_t nr_control_tests, nr_sample_tests, nr_file_tests;
extern const struct CMUnitTest counter_tests[];
extern const size_t nr_counter_tests;

#endif
