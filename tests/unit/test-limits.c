/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each of the recorder's tables, filled to its limit. */
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "daemon/counts.h"
#include "daemon/images/code-names.h"
#include "daemon/jit/calendar.h"
#include "libutil/clock.h"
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

/* The ledger of one sample of @thread in @image. */
static struct odb_ledger count_one(struct opd_images *images,
				   struct opd_thread *thread,
				   struct opd_image *image)
{
	const struct opd_sample sample = { .weight = 1,
					   .image = image,
					   .application =
						   opd_images_unknown(images),
					   .thread = thread };
	struct odb_ledger ledger = { 0 };
	uint64_t samples = 0;
	struct opd_counts *counts =
		opd_counts_new(images, 0, &ledger, &samples);

	opd_counts_add(counts, &sample);
	opd_counts_free(counts);
	assert_int_equal(ledger.stored, 1);
	return ledger;
}

/* Such a sample is counted as without @detail, and as nothing else. */
static void assert_lacks(struct opd_images *images, struct opd_thread *thread,
			 struct opd_image *image, enum odb_detail detail)
{
	const struct odb_ledger ledger = count_one(images, thread, image);

	for (enum odb_detail i = 0; i < ODB_DETAIL_COUNT; i++)
		assert_int_equal(ledger.without[i], i == detail);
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

	struct opd_thread *others = opd_threads_get(threads, &task, 0);
	assert_string_equal(others->record.name, OPD_OTHER_THREADS);
	assert_lacks(images, first, opd_images_unknown(images),
		     ODB_DETAIL_COUNT);
	assert_lacks(images, others, opd_images_unknown(images),
		     ODB_DETAIL_THREAD);
	assert_null(others->process->application);

	for (int flush = 0; flush < 3; flush++)
		opd_threads_sweep(threads);
	assert_false(opd_threads_get(threads, &task, 0)->process->is_many);
	opd_threads_free(threads);
	opd_images_free(images);
}

/* This thread, as if it had begun @later_ns from now in a process of its own.
 */
static struct opd_thread *own_thread(struct opd_threads *threads,
				     uint64_t later_ns)
{
	uint64_t start_ns = op_monotonic_ns() + later_ns;
	struct opd_task task = { start_ns, start_ns, getpid(),
				 .tgid = getpid() };

	assert_int_equal(prctl(PR_GET_NAME, task.name), 0);
	return opd_threads_get(threads, &task, 0);
}

/* The test runs itself again with @argv[1] so long. */
#define LONG_ARGUMENT 30000

static void further_arguments_are_left_out_until_there_is_room(void **state)
{
	struct opd_threads *threads = opd_threads_new(*state);
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_thread *thread;
	size_t count = 0;

	/* A main thread and its process both have them. */
	const size_t most = OPD_THREAD_TEXT_MAX / (2 * LONG_ARGUMENT) + 1;
	while (count <= most &&
	       (thread = own_thread(threads, count))->record.arguments)
		count++;
	assert_in_range(count, most * 9 / 10, most);
	assert_lacks(images, thread, opd_images_unknown(images),
		     ODB_DETAIL_ARGUMENTS);

	for (int flush = 0; flush < 3; flush++)
		opd_threads_sweep(threads);
	for (size_t i = 0; i < count; i++)
		assert_non_null(own_thread(threads, i)->record.arguments);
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
	struct opd_threads *threads = opd_threads_new(*state);

	for (int i = 1; i < OPD_IMAGES_MAX; i++)
		file_number(images, i);
	assert_string_equal(file_number(images, -1)->record.path,
			    OPD_OTHER_IMAGES);
	assert_lacks(images, thread_number(threads, 0), file_number(images, -1),
		     ODB_DETAIL_IMAGE);
	opd_threads_free(threads);

	struct opd_image *second = file_number(images, 1);
	assert_string_equal(second->record.path, "/1");
	opd_image_put(first);
	opd_image_put(second);
	opd_image_put(second);
	assert_string_equal(file_number(images, -1)->record.path, "/-1");
	opd_images_free(images);
}

static void further_kernel_functions_are_other_images(void **state)
{
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_code_names *names = opd_code_names_new(images, NULL);
	uint64_t offset;

	(void)state;
	for (uint64_t size = 1; size <= OPD_CODE_NAMES_MAX; size++)
		assert_false(
			opd_code_names_place(names, "[bpf]", "f", size, &offset)
				->is_many);
	assert_true(
		opd_code_names_place(names, "[bpf]", "g", 1, &offset)->is_many);
	assert_false(
		opd_code_names_place(names, "[bpf]", "f", 1, &offset)->is_many);
	opd_code_names_free(names);
	opd_images_free(images);
}

/* At each second, the clock gains another. */
static void the_oldest_clock_steps_are_forgotten(void **state)
{
	const uint64_t last = 3ULL * OPD_CLOCK_STEPS,
		       first = last - OPD_CLOCK_STEPS + 1;
	struct opd_calendar calendar = { 0 };

	(void)state;
	for (uint64_t s = 0; s <= last; s++)
		opd_calendar_note(&calendar,
				  (struct opd_clock_step){ s * OP_NS_PER_S,
							   s * OP_NS_PER_S });
	for (uint64_t s = 0; s <= last; s++)
		assert_int_equal(opd_calendar_ms(&calendar, s * OP_NS_PER_S),
				 (s + OP_MAX(s, first)) * 1000);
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

static void shortcuts_end_with_their_cpu_program_or_flush(void **state)
{
	struct opd_threads *threads = opd_threads_new(*state);
	struct opd_images *images = opd_images_new(&no_filter);
	struct odb_ledger ledger = { 0 };
	uint64_t taken = 0;
	struct opd_counts *counts =
		opd_counts_new(images, OP_SEPARATE_CPU, &ledger, &taken);
	struct opd_image *image = file_number(images, 0);
	struct opd_sample sample = { .weight = 1,
				     .image = image,
				     .application = image,
				     .thread = thread_number(threads, 0) };
	struct opd_shortcut shortcut = { 0 };

	assert_false(opd_counts_repeat(counts, &shortcut, 8, 0));
	opd_counts_add(counts, &sample);
	shortcut = opd_counts_shortcut(counts);
	assert_true(opd_counts_repeat(counts, &shortcut, 8, 0));
	assert_false(opd_counts_repeat(counts, &shortcut, 8, 1));

	sample.application = file_number(images, 1);
	sample.date_ms = 1;
	opd_counts_add(counts, &sample);
	assert_null(opd_counts_shortcut(counts).group);
	assert_false(opd_counts_repeat(counts, &shortcut, 8, 0));

	sample.application = image;
	opd_counts_add(counts, &sample);
	assert_true(opd_counts_repeat(counts, &shortcut, 8, 0));
	opd_counts_clear(counts);
	assert_false(opd_counts_repeat(counts, &shortcut, 8, 0));
	assert_int_equal(ledger.stored, 5);
	assert_int_equal(taken, 5);
	opd_counts_free(counts);
	opd_threads_free(threads);
	opd_images_free(images);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BROKER_TEST(further_threads_are_one_and_keep_their_programs),
		BROKER_TEST(further_arguments_are_left_out_until_there_is_room),
		BROKER_TEST(further_images_are_one_until_there_is_room),
		cmocka_unit_test(further_kernel_functions_are_other_images),
		cmocka_unit_test(the_oldest_clock_steps_are_forgotten),
		BROKER_TEST(counts_ask_for_a_flush_and_then_count_their_losses),
		BROKER_TEST(shortcuts_end_with_their_cpu_program_or_flush),
	};

	if (argc == 1) {
		OP_AUTO(free) char *text = op_format("%*d", LONG_ARGUMENT, 0);

		execl(argv[0], argv[0], text, NULL);
		return 1;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
