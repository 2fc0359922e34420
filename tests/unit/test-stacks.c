/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder's stacks, as a session gives them back. */
#include "daemon/stacks.h"
#include "libutil/clock.h"
#include "tests/unit/libdb-fixture.h"

#define ROOM 100
#define DEPTH 10

static const struct op_strings no_filter;
static const struct odb_event timer = { .name = "timer", .period = 1 };
static struct opd_images *images;
static struct opd_image *program;
static struct opd_thread thread;
static struct opd_stacks stacks;
static uint64_t began_ns, began_ms;

static struct seen {
	uint64_t whole, cut_for_room;
	struct op_tally trees; /* the nodes of each */
	struct op_tally spans; /* the samples in those of each length */
} seen;

static int begin(void **state)
{
	static const struct odb_image record = { .kind = ODB_IMAGE_FILE,
						 .path = "/program" };

	fixture_begin(state);
	images = opd_images_new(&no_filter);
	program = opd_images_get(images, &record);
	thread = (struct opd_thread){ .record = { .tid = 1, .tgid = 1 } };
	stacks = (struct opd_stacks){ .room = ROOM };
	began_ns = op_monotonic_ns();
	began_ms = op_wall_ms();
	return 0;
}

static int end(void **state)
{
	op_tally_release(&seen.trees);
	op_tally_release(&seen.spans);
	seen = (struct seen){ 0 };
	opd_stacks_release(&stacks);
	opd_image_put(program);
	opd_images_free(images);
	return fixture_end(state);
}

/* The stack @number has the offsets from 100 times that, innermost first. */
static enum opd_cut add(uint64_t number, uint64_t age_ms)
{
	static struct opd_stack stack = { .count = DEPTH };
	const struct opd_sample sample = {
		.time_ns = began_ns + age_ms * OP_NS_PER_MS,
		.weight = 1,
		.thread = &thread,
		.stack = &stack,
	};
	enum opd_cut cut;

	for (size_t i = 0; i < DEPTH; i++)
		stack.frames[i] = (struct opd_frame){
			.image = program,
			.offset = 100 * number + i,
			.kind = i ? ODB_FRAME_RETURN : ODB_FRAME_INSTRUCTION,
		};
	assert_true(opd_stacks_add(&stacks, program, &sample, &cut));
	return cut;
}

static void flush(void)
{
	ok(odb_put_thread(the.writer, &thread.record));
	ok(opd_stacks_store(&stacks, the.writer, &timer, began_ms - 1000,
			    began_ms + 100000));
	commit(0);
	opd_stacks_clear(&stacks);
}

static void check_stack(const struct odb_group *group, struct op_count count)
{
	const struct odb_frame *frame = &group->frames[count.key - 1];
	uint64_t first = frame->offset, depth = 1;

	for (; frame->parent; depth++) {
		frame = &group->frames[frame->parent - 1];
		if (frame->kind == ODB_FRAME_CUT) {
			assert_int_equal(frame->offset, ODB_CUT_LIMIT);
			seen.cut_for_room += count.count;
			return;
		}
		assert_int_equal(frame->offset, first + depth);
	}
	assert_int_equal(depth, DEPTH);
	seen.whole += count.count;
}

static struct op_error *visit(void *context, struct odb_group *group)
{
	uint64_t known = op_tally_get(&seen.trees, group->tree);

	(void)context;
	assert_true(op_tally_add(&seen.trees, group->tree,
				 group->frame_count - known));
	for (struct op_count count; odb_group_next(group, &count);) {
		check_stack(group, count);
		assert_true(op_tally_add(&seen.spans,
					 group->end_ms - group->start_ms,
					 count.count));
	}
	return NULL;
}

static void read_stacks(void)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_STACKS,
				       .visit = visit };

	read_session();
	ok(odb_session_scan(the.session, &scan));
	assert_int_equal(the.warnings.count, 0);
}

static void a_tree_grows_across_flushes(void **state)
{
	(void)state;
	for (int i = 0; i < 6; i++) {
		add(i / 3, 0);
		flush();
	}
	read_stacks();
	assert_int_equal(seen.whole, 6);
	assert_int_equal(seen.trees.count, 1);
	op_tally_for_each(tree, &seen.trees)
		assert_int_equal(tree->count, 2 * DEPTH);
}

static void without_room_only_detail_is_lost(void **state)
{
	uint64_t cut = 0;

	(void)state;
	for (int i = 0; i < 30; i++)
		cut += add(i, 0) == OPD_CUT_LIMIT;
	assert_true(opd_stacks_are_crowded(&stacks));
	assert_in_range(stacks.nodes, 0, ROOM + cut + 1);
	flush();
	assert_false(opd_stacks_are_crowded(&stacks));
	assert_int_equal(add(29, 0), OPD_WHOLE);
	flush();

	read_stacks();
	assert_in_range(cut, 20, 21);
	assert_int_equal(seen.cut_for_room, cut);
	assert_int_equal(seen.whole, 31 - cut);
}

static void a_new_writer_gets_the_tree_again(void **state)
{
	(void)state;
	add(0, 0);
	flush();
	add(0, 0);
	add(1, 0);
	restart_writer();
	opd_stacks_restart(&stacks);
	flush();
	read_stacks();
	assert_int_equal(seen.whole, 3);
	assert_int_equal(seen.trees.count, 2);
}

static void an_idle_tree_is_dropped(void **state)
{
	(void)state;
	add(0, 0);
	for (int i = 0; i < 20; i++)
		flush();
	assert_int_equal(stacks.nodes, 0);
	add(0, 0);
	flush();
	read_stacks();
	assert_int_equal(seen.whole, 2);
}

static void spans_grow_with_the_recording(void **state)
{
	(void)state;
	for (int second = 0; second < 60; second++)
		add(0, second * 1000ULL);
	flush();
	read_stacks();
	assert_int_equal(op_tally_get(&seen.spans, 100), 10);
	assert_int_equal(op_tally_get(&seen.spans, 500), 20);
	assert_int_equal(op_tally_get(&seen.spans, 1000), 30);
}

#define STACKS_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STACKS_TEST(a_tree_grows_across_flushes),
		STACKS_TEST(without_room_only_detail_is_lost),
		STACKS_TEST(a_new_writer_gets_the_tree_again),
		STACKS_TEST(an_idle_tree_is_dropped),
		STACKS_TEST(spans_grow_with_the_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
