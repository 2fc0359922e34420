/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each of the recorder's tables, filled to its limit. */
#include <errno.h>
#include <string.h>

#include "daemon/counts.h"
#include "tests/unit/broker-fixture.h"

/* No process can have this number, or a higher one. */
#define NO_PID 5000000

static const struct op_strings no_filter;

static struct opd_thread *thread_number(struct opd_threads *threads,
					uint32_t number)
{
	/* Nothing is looked up in /proc for the number 0. */
	const struct opd_task task = { .start_ns = number };

	return opd_threads_get(threads, &task, 0);
}

static void further_threads_are_one_and_keep_their_programs(void **state)
{
	struct opd_threads *threads = opd_threads_new(*state);
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_task task = { .tid = NO_PID, .tgid = NO_PID };
	struct opd_thread *first = opd_threads_get(threads, &task, 0);

	for (uint32_t i = 1; i < OPD_THREADS_MAX; i++)
		assert_non_null(thread_number(threads, i));
	assert_ptr_equal(opd_threads_get(threads, &task, 0), first);
	task.tid++;

	struct opd_sample sample = { .weight = 1,
				     .image = opd_images_unknown(images),
				     .application = opd_images_unknown(images),
				     .thread = opd_threads_get(threads, &task,
							       0) };
	assert_string_equal(sample.thread->record.name, OPD_OTHER_THREADS);

	struct odb_ledger ledger = { 0 };
	uint64_t samples = 0;
	struct opd_counts *counts =
		opd_counts_new(images, 0, &ledger, &samples);
	opd_counts_add(counts, &sample);
	assert_int_equal(ledger.stored, 1);
	assert_null(sample.thread->process->application);
	opd_counts_free(counts);
	opd_threads_free(threads);
	opd_images_free(images);
}

static struct opd_image *file_number(struct opd_images *images, int number)
{
	OP_AUTO(free) char *path = op_format("/%d", number);

	return opd_images_file(images, path, -ENOENT);
}

static void further_images_are_one_until_there_is_room(void **state)
{
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_image *first = file_number(images, 0);

	(void)state;
	for (int i = 1; i < OPD_IMAGES_MAX; i++)
		file_number(images, i);
	assert_string_equal(file_number(images, -1)->record.path,
			    OPD_OTHER_IMAGES);

	struct opd_image *second = file_number(images, 1);
	assert_string_equal(second->record.path, "/1");
	opd_image_put(first);
	opd_image_put(second);
	opd_image_put(second);
	assert_string_equal(file_number(images, -1)->record.path, "/-1");
	opd_images_free(images);
}

static void counts_ask_for_a_flush_and_then_count_their_losses(void **state)
{
	struct opd_threads *threads = opd_threads_new(*state);
	struct opd_images *images = opd_images_new(&no_filter);
	struct odb_ledger ledger = { 0 };
	uint64_t taken = 0;
	struct opd_counts *counts = opd_counts_new(images, 0, &ledger, &taken);
	struct opd_sample sample = { .weight = 1,
				     .image = file_number(images, 0),
				     .thread = thread_number(threads, 0) };

	for (; !opd_counts_are_crowded(counts); sample.slice++)
		opd_counts_add(counts, &sample);
	assert_int_equal(ledger.stored, taken);
	for (; !ledger.lost[ODB_LOSS_MEMORY] && taken < OPD_COUNTS_MAX;
	     sample.slice++)
		opd_counts_add(counts, &sample);
	assert_int_equal(ledger.lost[ODB_LOSS_MEMORY], 1);
	opd_counts_clear(counts);
	opd_counts_add(counts, &sample);
	assert_int_equal(ledger.stored + 1, taken);
	opd_counts_free(counts);
	opd_threads_free(threads);
	opd_images_free(images);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BROKER_TEST(further_threads_are_one_and_keep_their_programs),
		cmocka_unit_test(further_images_are_one_until_there_is_room),
		BROKER_TEST(counts_ask_for_a_flush_and_then_count_their_losses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
