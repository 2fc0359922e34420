/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that are damaged, hostile, or from a later release. */
#include <xxhash.h>

#include "libdb/commit.h"
#include "libdb/counts.h"
#include "libdb/fields.h"
#include "tests/unit/libdb-fixture.h"

/* Each count is one bit of the total, which so tells what was lost. */
enum {
	FLAT = 1 | 4,
	STACKS = 2 | 8,
	ALL = FLAT | STACKS
};

static const struct victim {
	const char *pattern;
	uint64_t survivors;
} victims[] = {
	{ SESSION "/commit", ALL },	   { SESSION "/tables-*", ALL },
	{ SESSION "/arguments-*", ALL },   { SESSION "/a-1/samples-*", STACKS },
	{ SESSION "/a-1/stacks-*", FLAT },
};

static void record(void)
{
	struct odb_thread thread = { .tid = 7, .arguments = "a" };
	struct odb_counts counts = counts_of("/a");

	ok(odb_put_thread(the.writer, &thread));
	counts.thread = &thread;
	for (uint32_t node = 1; node <= 2; node++) {
		struct odb_frame frame = { node - 1, ODB_FRAME_RETURN, 1, 5 };

		counts.kind = ODB_SAMPLES;
		put_count(counts, 5, node * node);
		counts.kind = ODB_STACKS;
		ok(odb_put_frames(the.writer, 1, node, &frame, 1));
		put_count(counts, node, 2 * node * node);
		commit(3 * node * node);
	}
}

static struct op_error *check_names(void *context, struct odb_group *group)
{
	(void)context;
	assert_string_equal(group->image->path, "/a");
	assert_string_equal(group->event->name, "TIMER");
	assert_int_equal(group->thread->id, 1);
	return NULL;
}

static void check_loss(const struct victim *victim, const char *path)
{
	uint64_t total = read_total();

	assert_int_equal(total & victim->survivors, victim->survivors);
	assert_int_equal(total & ~(uint64_t)ALL, 0);
	scan_all(check_names, NULL);
	assert_int_equal(the.warnings.count, 1);
	assert_non_null(strstr(the.warnings.at[0], path));
}

static void any_byte_of_any_file_may_go(void **state)
{
	(void)state;
	record();
	for (size_t v = 0; v < OP_COUNT(victims); v++) {
		const char *path = find_file(victims[v].pattern);
		OP_AUTO(odb_bytes_release)
		struct odb_bytes file = load_file(path);

		for (size_t i = 0; i < file.count; i++) {
			write_file(path, O_TRUNC, file.at, i);
			check_loss(&victims[v], path);
			file.at[i] ^= 1 << i % 8;
			write_file(path, O_TRUNC, file.at, file.count);
			check_loss(&victims[v], path);
			file.at[i] ^= 1 << i % 8;
		}
		assert_int_equal(unlink(path), 0);
		check_loss(&victims[v], path);
		write_file(path, O_TRUNC, file.at, file.count);
	}
}

static void damage_costs_one_block(void **state)
{
	(void)state;
	for (int i = 0; i < 100; i++) {
		put_count(counts_of("/a"), 0, 1);
		commit(1);
	}

	const char *path = find_file(SESSION "/a-1/*");
	OP_AUTO(odb_bytes_release) struct odb_bytes file = load_file(path);
	file.at[file.count / 2] ^= 0xff;
	write_file(path, O_TRUNC, file.at, file.count);
	assert_int_equal(read_total(), 99);
}

static void a_writer_keeps_what_damage_left(void **state)
{
	struct odb_thread thread = { 0 };

	(void)state;
	record();
	assert_int_equal(unlink(SESSION "/commit"), 0);
	assert_int_equal(unlink(find_file(SESSION "/tables-*")), 0);
	restart_writer();
	ok(odb_put_thread(the.writer, &thread));
	put_count(counts_of("/b"), 0, 16);
	commit(16);
	assert_int_equal(thread.id, 2);
	assert_int_equal(read_total(), ALL + 16);
	assert_string_equal(odb_session_image(the.session, 1)->path, "/a");
	assert_string_equal(odb_session_image(the.session, 2)->path, "/b");
}

static void add_raw_block(struct odb_bytes *out, unsigned int kind,
			  const void *payload, size_t size)
{
	size_t begun = odb_block_begin(out);

	odb_bytes_add(out, payload, size);
	odb_block_end(out, begun, kind);
}

/* Append a sound block to the file at @path, and commit it. */
static void append_block(const char *path, unsigned int kind,
			 const void *payload, size_t size)
{
	const struct odb_folder folder = { the.dir, SESSION "/" };
	OP_AUTO(odb_commit_release) struct odb_commit last = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes block = { 0 };

	add_raw_block(&block, kind, payload, size);
	ok(odb_commit_read(&folder, &last));
	write_file(path, O_APPEND, block.at, block.count);
	op_vec_for_each(file, &last.files)
		if (strstr(path, (*file)->name))
			(*file)->length += block.count;
	if (!strstr(path, "commit"))
		ok(odb_commit_write(&folder, &last, false));
}

static void unknown_kinds_and_tags_are_skipped(void **state)
{
	const uint8_t mark[] = {
		8, 60 << 1, 9, 61 << 1 | 1, 2, 0, 0, 2 << 1, 7
	};
	const uint8_t ledger[] = { 6, 16 << 1, 1, 40 << 1, 2, 15 << 1, 4 };

	(void)state;
	record();
	for (size_t v = 0; v < OP_COUNT(victims); v++)
		append_block(find_file(victims[v].pattern), 999, "new", 3);
	append_block(find_file(SESSION "/tables-*"), ODB_KIND_MARKS, mark,
		     sizeof(mark));
	append_block(SESSION "/commit", ODB_KIND_LEDGER, ledger,
		     sizeof(ledger));
	assert_int_equal(read_total(), ALL);
	assert_int_equal(the.warnings.count, 0);
	assert_int_equal(read_session()->marks.at[0]->time_ms, 7);
	assert_int_equal(read_session()->ledger.lost[ODB_LOSS_OTHER], 3);
	assert_int_equal(read_session()->ledger.cut[ODB_CUT_OTHER], 4);
}

static void a_newer_version_is_refused(void **state)
{
	OP_AUTO(odb_bytes_release)
	struct odb_bytes file = load_file(SESSION "/commit");

	(void)state;
	file.at[8]++;
	odb_store(file.at + 12, 4, XXH3_64bits(file.at, 12));
	write_file(SESSION "/commit", O_TRUNC, file.at, file.count);
	refused(odb_session_open(SESSION, NULL, &the.session), "version 2");
	refused(odb_writer_open(the.dir, "current", 0, &the.writer),
		"version 2");
}

static struct op_error *check_bounds(void *context, struct odb_group *group)
{
	(void)context;
	assert_true(group->image->path && group->application->path &&
		    group->event->name);
	for (size_t i = 0; i < group->frame_count; i++)
		assert_true(group->frames[i].parent <= i);
	for (struct op_count count; odb_group_next(group, &count);)
		if (group->kind == ODB_STACKS)
			assert_in_range(count.key, 1, group->frame_count);
	return NULL;
}

/* Change bytes of each block of @file, and keep the checksums right. */
static void write_mutant(const char *path, const struct odb_bytes *file)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes out = { 0 };
	struct odb_blocks blocks =
		odb_blocks_of(odb_cursor_of(file->at, file->count));

	odb_bytes_add(&out, file->at, ODB_HEADER_SIZE);
	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		size_t size = odb_cursor_left(&block.payload);
		size_t begun = odb_block_begin(&out);

		odb_bytes_add(&out, block.payload.at, size);
		for (size_t i = out.count - size; i < out.count; i++)
			if (random_number() % 16 == 0)
				out.at[i] = random_magnitude() >> i % 2 * 56;
		odb_block_end(&out, begun, block.kind);
	}
	write_file(path, O_TRUNC, out.at, out.count);
}

static void nonsense_with_right_checksums_is_safe(void **state)
{
	(void)state;
	record();
	for (size_t v = 0; v < OP_COUNT(victims); v++) {
		const char *path = find_file(victims[v].pattern);
		OP_AUTO(odb_bytes_release)
		struct odb_bytes file = load_file(path);

		for (int i = 0; i < 500; i++) {
			write_mutant(path, &file);
			read_session();
			scan_all(check_bounds, NULL);
		}
		write_file(path, O_TRUNC, file.at, file.count);
	}
}

static void false_heads_use_up_the_budget(void **state)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes file = { 0 };
	struct odb_block block;

	(void)state;
	while (file.count < 1 << 20) {
		add_raw_block(&file, 1, NULL, 0);
		odb_store(file.at + file.count - 8, 4, 1 << 19);
	}

	struct odb_blocks blocks =
		odb_blocks_of(odb_cursor_of(file.at, file.count));
	assert_false(odb_blocks_next(&blocks, &block));
	assert_true(blocks.budget < 1 << 19);
}

/* The example of doc/oprofile-samples.5: these bytes must always mean this. */
static void the_coding_is_fixed(void **state)
{
	const struct op_count counts[] = { { 16, 1 }, { 20, 5 }, { 300, 1 } };
	const uint8_t bytes[] = { 0x45, 0x02, 0x2d, 0x23, 0x17, 0x01 };
	struct odb_entries entries =
		odb_entries_of(odb_cursor_of(bytes, sizeof(bytes)));
	struct op_count count;

	(void)state;
	for (size_t i = 0; i < OP_COUNT(counts); i++) {
		assert_true(odb_entries_next(&entries, &count));
		assert_memory_equal(&count, &counts[i], sizeof(count));
	}
	assert_false(odb_entries_next(&entries, &count));
}

static void batches_read_any_bytes_as_single_entries_do(void **state)
{
	struct op_count batch[ODB_ENTRIES_BATCH], count;
	uint8_t bytes[2000];
	size_t full = 0;

	(void)state;
	for (size_t round = 0; round < 3000; round++) {
		size_t size = random_number() % sizeof(bytes);

		/* Few ones make wide numbers, and many make long groups. */
		for (size_t i = 0; i < size; i++)
			bytes[i] = round % 2 ? random_number() | 0x11 :
					       random_magnitude();

		struct odb_entries many =
			odb_entries_of(odb_cursor_of(bytes, size));
		struct odb_entries single = many;
		for (size_t n; (n = odb_entries_take(&many, batch));) {
			full += n == ODB_ENTRIES_BATCH;
			for (size_t i = 0; i < n; i++) {
				assert_true(odb_entries_next(&single, &count));
				assert_memory_equal(&count, &batch[i],
						    sizeof(count));
			}
		}
		assert_false(odb_entries_next(&single, &count));
	}
	assert_true(full > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(any_byte_of_any_file_may_go),
		TEST(damage_costs_one_block),
		TEST(a_writer_keeps_what_damage_left),
		TEST(unknown_kinds_and_tags_are_skipped),
		TEST(a_newer_version_is_refused),
		TEST(nonsense_with_right_checksums_is_safe),
		cmocka_unit_test(false_heads_use_up_the_budget),
		cmocka_unit_test(the_coding_is_fixed),
		cmocka_unit_test(batches_read_any_bytes_as_single_entries_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
