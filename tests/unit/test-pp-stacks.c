/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading stacks: what keeps them apart, and that they add up to the samples.
 */
#include "tests/unit/libdb-fixture.h"

#include "pp/model/load.h"

#define CALLER 0x10
#define LEAF 0x20

/* Node 2 of the tree is LEAF, below CALLER. */
static void put_tree(void)
{
	uint64_t program = put_image("/p");
	const struct odb_frame frames[] = {
		{ 0, ODB_FRAME_RETURN, program, CALLER },
		{ 1, ODB_FRAME_INSTRUCTION, program, LEAF },
	};

	ok(odb_put_frames(the.writer, program, 1, frames, OP_COUNT(frames)));
}

static void put_samples(struct odb_counts counts, uint64_t samples,
			uint64_t stacks)
{
	counts.separate |= ODB_STACKED;
	put_count(counts, LEAF, samples);
	counts.kind = ODB_STACKS;
	counts.image = 0;
	put_count(counts, 2, stacks);
}

static void load(unsigned int needs, struct pp_profile *profile)
{
	const struct pp_query query = { .session_dir = the.top };

	ok(pp_profile_load(&query, needs, NULL, profile));
}

static uint64_t sum_of_stacks(const struct pp_profile *profile)
{
	uint64_t sum = 0;

	op_vec_for_each(stack, &profile->stacks.counts)
		sum += stack->count;
	return sum;
}

/* Thread T has 10 * T + S samples in second S. */
static void put_two_threads_in_two_seconds(void)
{
	put_tree();
	for (uint64_t tid = 1; tid <= 2; tid++) {
		struct odb_thread thread = { .tid = tid, .tgid = 1 };
		struct odb_counts counts = counts_of("/p");

		ok(odb_put_thread(the.writer, &thread));
		counts.thread = &thread;
		for (uint64_t second = 1; second <= 2; second++) {
			counts.start_ms = 1000 * second;
			counts.end_ms = counts.start_ms + 1000;
			put_samples(counts, 10 * tid + second,
				    10 * tid + second);
		}
	}
	commit(66);
}

static void threads_and_times_stay_apart_if_asked(void **state)
{
	static const struct {
		unsigned int needs;
		size_t stacks;
	} cases[] = { { 0, 1 },
		      { PP_NEED_THREADS, 2 },
		      { PP_NEED_TIMES, 2 },
		      { PP_NEED_THREADS | PP_NEED_TIMES, 4 } };

	(void)state;
	put_two_threads_in_two_seconds();
	for (size_t i = 0; i < OP_COUNT(cases); i++) {
		OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };

		load(PP_NEED_STACKS | cases[i].needs, &profile);
		assert_int_equal(profile.stacks.frames.count, 2);
		assert_int_equal(profile.stacks.counts.count, cases[i].stacks);
		assert_int_equal(sum_of_stacks(&profile), 66);
		op_vec_for_each(stack, &profile.stacks.counts)
			if (cases[i].stacks == 4)
				assert_int_equal(stack->count,
						 10 * stack->thread->tid +
							 stack->start_ms /
								 1000);
	}
}

static void a_flat_report_loads_no_stack(void **state)
{
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };

	(void)state;
	put_two_threads_in_two_seconds();
	load(PP_NEED_OFFSETS, &profile);
	assert_int_equal(profile.columns.at[0]->total, 66);
	assert_int_equal(profile.stacks.frames.count, 0);
}

static void check_mismatch(uint64_t samples, uint64_t stacks, uint64_t lost)
{
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };

	put_tree();
	put_samples(counts_of("/p"), samples, stacks);
	commit(samples);
	load(PP_NEED_STACKS, &profile);
	assert_int_equal(sum_of_stacks(&profile), samples);
	assert_int_equal(profile.stacks.samples.cut_by[PP_CUT_LOST], lost);
}

static void samples_without_their_stacks_stop_short(void **state)
{
	(void)state;
	check_mismatch(9, 5, 4);
}

static void stacks_without_their_samples_are_left_out(void **state)
{
	(void)state;
	check_mismatch(5, 9, 0);
}

static void stacks_are_scaled_as_samples_are(void **state)
{
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	struct odb_counts counts = counts_of("/p");

	(void)state;
	put_tree();
	for (uint64_t period = 2000; period <= 5000; period += 3000) {
		struct odb_event event = { .name = "TIMER", .period = period };

		ok(odb_put_event(the.writer, &event));
		counts.event = event.id;
		put_samples(counts, 3, 3);
	}
	commit(6);
	load(PP_NEED_STACKS, &profile);
	assert_int_equal(profile.columns.at[0]->total, 3 + 7);
	assert_int_equal(sum_of_stacks(&profile), 3 + 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(threads_and_times_stay_apart_if_asked),
		TEST(a_flat_report_loads_no_stack),
		TEST(samples_without_their_stacks_stop_short),
		TEST(stacks_without_their_samples_are_left_out),
		TEST(stacks_are_scaled_as_samples_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
