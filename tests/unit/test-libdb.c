/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is written is what is read. */
#include "libdb/fields.h"
#include "libdb/placement.h"
#include "libdb/symbols.h"
#include "libutil/text.h"
#include "tests/unit/libdb-fixture.h"

/* The encoding is no witness: a field that it forgot is missing from both. */
static void assert_same_record(enum odb_kind kind, const void *a, const void *b)
{
	const struct odb_schema *schema = &odb_schemas[kind];
	OP_AUTO(free) char *copy = malloc(schema->size);

	memcpy(copy, a, schema->size);
	for (size_t i = 0; i < schema->field_count; i++) {
		size_t offset = schema->fields[i].offset;
		const char **mine = (const char **)(copy + offset);
		const char *const *theirs = (void *)((char *)b + offset);

		if (schema->fields[i].type == ODB_FIELD_TEXT) {
			assert_true(op_text_equal(*mine, *theirs));
			*mine = *theirs;
		}
	}
	assert_memory_equal(copy, b, schema->size);
}

static void every_field_returns(void **state)
{
	struct odb_image image = {
		0,	    ODB_IMAGE_MODULE,
		"/a\n\xff", { UINT64_MAX, { 1, [15] = 2 }, 63, { [62] = 3 } },
		"copy",	    "symbols",
		"",	    ".text",
		4,	    5,
		6,	    7,
		1,	    8,
		0,	    NULL
	};
	struct odb_event event = { 0, "e", "d", 1, 1, 2, 3, 4, "mask", 1, 1 };
	struct odb_thread thread = { 0, 1, 2, 3, 4, 5, "n", "/cg", "a -b", 1 };
	struct odb_interval interval = { 0,   1,   2,	3, "c", "h", "k",
					 "a", "l", "t", 4, 5,	6,   7 };
	struct odb_ledger ledger = { 1,
				     2,
				     { 3, 4, 5, 6, 7, 8, 9 },
				     UINT64_MAX,
				     10,
				     { 11, 12, 13, 14, 15, 16 },
				     { 17, 18, 19 } };
	struct odb_label label = { "key", "" };
	struct odb_mark mark = { "warm", 1ULL << 63 };

	(void)state;
	ok(odb_put_image(the.writer, &image));
	ok(odb_put_event(the.writer, &event));
	ok(odb_put_thread(the.writer, &thread));
	ok(odb_put_interval(the.writer, &interval));
	ok(odb_put_label(the.writer, &label));
	ok(odb_put_mark(the.writer, &mark));
	ok(odb_writer_commit(the.writer, &ledger));

	const struct odb_tables *tables = read_session();
	assert_same_record(ODB_KIND_IMAGES, &image, tables->images.at[0]);
	assert_same_record(ODB_KIND_EVENTS, &event, tables->events.at[0]);
	assert_same_record(ODB_KIND_INTERVALS, &interval,
			   tables->intervals.at[0]);
	assert_same_record(ODB_KIND_LABELS, &label, tables->labels.at[0]);
	assert_same_record(ODB_KIND_MARKS, &mark, tables->marks.at[0]);
	assert_same_record(ODB_KIND_LEDGER, &ledger, &tables->ledger);
	assert_string_equal(tables->threads.at[0]->arguments, "a -b");
	thread.arguments = tables->threads.at[0]->arguments;
	assert_same_record(ODB_KIND_THREADS, &thread, tables->threads.at[0]);
}

static void later_records_replace(void **state)
{
	struct odb_image image = { .path = "/a", .problem = "gone" };
	struct odb_thread thread = { .name = "old", .arguments = "old" };
	struct odb_interval first = { .end_ms = 1 }, second = { .end_ms = 2 };

	(void)state;
	ok(odb_put_image(the.writer, &image));
	ok(odb_put_thread(the.writer, &thread));
	ok(odb_put_interval(the.writer, &first));
	ok(odb_put_interval(the.writer, &second));
	ok(odb_put_label(the.writer, &(struct odb_label){ "k", "old" }));
	commit(0);
	restart_writer();
	first.end_ms = 3;
	thread = (struct odb_thread){ .id = thread.id, .name = "new" };
	ok(odb_put_image(the.writer,
			 &(struct odb_image){ .path = "/a", .copy = "c" }));
	ok(odb_put_image(the.writer, &(struct odb_image){ .path = "/a" }));
	ok(odb_put_thread(the.writer, &thread));
	ok(odb_put_interval(the.writer, &first));
	ok(odb_put_label(the.writer, &(struct odb_label){ "k", "new" }));
	commit(0);

	const struct odb_tables *tables = read_session();
	assert_int_equal(tables->images.count, 1);
	assert_string_equal(tables->images.at[0]->copy, "c");
	assert_null(tables->images.at[0]->problem);
	assert_int_equal(tables->threads.count, 1);
	assert_string_equal(tables->threads.at[0]->name, "new");
	assert_null(tables->threads.at[0]->arguments);
	assert_int_equal(tables->intervals.at[0]->end_ms, 3);
	assert_int_equal(tables->intervals.at[1]->end_ms, 2);
	assert_int_equal(tables->labels.count, 1);
	assert_string_equal(tables->labels.at[0]->value, "new");
}

#define GROUPS 300

/* A group's CPU is its index here. */
static struct expected {
	struct odb_counts counts;
	struct odb_thread thread;
	struct op_tally tally;
} expected[GROUPS];

static void put_random_group(uint32_t index)
{
	static const char *const paths[] = { "/a", "/b", "/c/a" };
	struct expected *e = &expected[index];
	uint64_t mask = random_magnitude();

	e->thread = (struct odb_thread){ .tid = random_number() % 4 };
	ok(odb_put_thread(the.writer, &e->thread));
	e->counts = counts_of(paths[random_number() % 3]);
	e->counts.kind = index % 5 ? ODB_SAMPLES : ODB_ARCS;
	e->counts.callee = put_image(paths[random_number() % 3]);
	e->counts.end_ms += random_number() % 2;
	e->counts.separate = random_number() % 2 * OP_SEPARATE_THREAD;
	e->counts.thread = &e->thread;
	e->counts.cpu = index;
	for (size_t n = 1 + random_number() % 200; n; n--)
		assert_true(
			op_tally_add(&e->tally, random_magnitude() & mask,
				     index % 2 ? 1 : random_magnitude() + 1));
	if (index % 3 == 0)
		assert_true(op_tally_add(&e->tally, UINT64_MAX, UINT64_MAX));
	ok(odb_put_counts(the.writer, &e->counts, &e->tally));
}

static struct op_error *check_group(void *seen, struct odb_group *group)
{
	struct expected *e = &expected[group->cpu];
	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&e->tally);
	struct op_count count;

	assert_int_equal(group->kind, e->counts.kind);
	assert_int_equal(group->end_ms, e->counts.end_ms);
	assert_int_equal(group->separate, e->counts.separate);
	assert_int_equal(group->image->id, e->counts.image);
	assert_int_equal(group->thread->id, e->thread.id);
	assert_int_equal(group->callee ? group->callee->id : 0,
			 group->kind == ODB_ARCS ? e->counts.callee : 0);
	for (size_t i = 0; i < e->tally.count; i++) {
		assert_true(odb_group_next(group, &count));
		assert_memory_equal(&count, &sorted[i], sizeof(count));
	}
	assert_false(odb_group_next(group, &count));
	op_tally_release(&e->tally);
	++*(size_t *)seen;
	return NULL;
}

static void random_counts_return(void **state)
{
	size_t seen = 0;

	(void)state;
	for (uint32_t i = 0; i < GROUPS; i++) {
		put_random_group(i);
		if (i % 20 == 19)
			commit(0);
		if (i % 100 == 99)
			restart_writer();
	}
	read_session();
	scan_all(check_group, &seen);
	assert_int_equal(seen, GROUPS);
	assert_int_equal(the.warnings.count, 0);
}

static void windows_choose_spans(void **state)
{
	struct odb_counts counts = counts_of("/a");

	(void)state;
	put_count(counts, 0, 1);
	counts.start_ms = 2000;
	counts.end_ms = 3000;
	put_count(counts, 0, 10);
	counts.start_ms = 3000;
	put_count(counts, 0, 100);
	commit(111);
	assert_int_equal(read_total(), 111);
	assert_int_equal(total_between(0, 1000), 0);
	assert_int_equal(total_between(0, 2000), 1);
	assert_int_equal(total_between(1999, 2001), 11);
	assert_int_equal(total_between(2000, 0), 110);
	assert_int_equal(total_between(3000, 0), 100);
	assert_int_equal(total_between(3001, 0), 0);
}

static const struct odb_frame frames[] = {
	{ 0, ODB_FRAME_CUT, 0, 0 },
	{ 1, ODB_FRAME_RETURN, 1, UINT64_MAX },
	{ 1, ODB_FRAME_INTERPRETED, 1, 7 },
	{ 0, ODB_FRAME_INSTRUCTION, 99, 8 },
};

/* Each stack's count is the size that its tree has. */
static struct op_error *check_stacks(void *context, struct odb_group *group)
{
	uint64_t *trees = context;
	struct op_count count;

	assert_true(odb_group_next(group, &count));
	assert_int_equal(group->frame_count, count.count);
	assert_memory_equal(group->frames, frames,
			    count.count * sizeof(*frames));
	assert_string_equal(group->image->path, "/a");
	trees[count.count] = group->tree;
	return NULL;
}

static void trees_grow_and_begin_anew(void **state)
{
	struct odb_counts counts = counts_of("/a");
	uint64_t trees[5] = { 0 };

	(void)state;
	counts.kind = ODB_STACKS;
	ok(odb_put_frames(the.writer, 1, 1, frames, 2));
	put_count(counts, 2, 2);
	commit(2);
	refused(odb_put_frames(the.writer, 1, 4, frames, 1), "cannot follow");
	ok(odb_put_frames(the.writer, 1, 3, frames + 2, 2));
	put_count(counts, 4, 4);
	ok(odb_put_frames(the.writer, 1, 1, frames, 1));
	put_count(counts, 1, 1);
	commit(5);
	assert_int_equal(read_total(), 7);
	scan_all(check_stacks, trees);
	assert_int_equal(trees[2], trees[4]);
	assert_int_not_equal(trees[2], trees[1]);
	assert_int_equal(odb_session_image(the.session, 99)->kind,
			 ODB_IMAGE_UNKNOWN);
}

static void any_path_gets_a_plain_name(void **state)
{
	char huge[20000] = { 0 };
	const char *paths[] = { "",
				"/",
				"..",
				"/x/-rf",
				"a\n\033 $(b)*",
				"commit",
				memset(huge, 'x', sizeof(huge) - 1) };

	(void)state;
	for (size_t i = 0; i < OP_COUNT(paths); i++)
		put_count(counts_of(paths[i]), 0, 1);
	commit(0);
	assert_int_equal(read_total(), OP_COUNT(paths));
	for (size_t i = 0; i < OP_COUNT(paths); i++)
		assert_string_equal(odb_session_image(the.session, i + 1)->path,
				    paths[i]);
	assert_int_equal(count_files(SESSION "/[a-z_]*/*"), OP_COUNT(paths));
	assert_int_equal(count_files(SESSION "/*[!a-z0-9_.-]*"), 0);
}

static void files_are_limited(void **state)
{
	const int many = ODB_THREAD_FILES_MAX + ODB_IMAGE_DIRECTORIES_MAX;

	(void)state;
	for (int i = 1; i <= many; i++) {
		OP_AUTO(free) char *path = op_format("/lib%d", i);
		struct odb_counts counts = counts_of("/a");

		counts.separate = OP_SEPARATE_THREAD;
		counts.thread = &(struct odb_thread){ .id = i, .tid = i };
		put_count(counts, 0, 1);
		put_count(counts_of(path), 0, 1);
		if (i == many / 4) {
			commit(0);
			restart_writer();
		}
	}
	commit(0);
	assert_int_equal(read_total(), 2 * many);
	assert_int_equal(count_files(SESSION "/a-1/*tid*"),
			 ODB_THREAD_FILES_MAX);
	assert_int_equal(count_files(SESSION "/a-1/*"),
			 ODB_THREAD_FILES_MAX + 1);
	assert_int_equal(count_files(SESSION "/*/"), ODB_IMAGE_DIRECTORIES_MAX);
	assert_int_equal(count_files(SESSION "/samples-*"), 1);
}

#define SYMBOLS 10000

static struct op_error *check_symbol(void *seen,
				     const struct odb_symbol *symbol)
{
	OP_AUTO(free)
	char *name = op_format("f%d", (int)(symbol->offset >> 33));

	assert_string_equal(symbol->name, name);
	assert_int_equal(symbol->size, symbol->offset >> 33);
	assert_int_equal(symbol->type, 't');
	++*(size_t *)seen;
	return NULL;
}

static void symbols_return_as_far_as_sound(void **state)
{
	OP_AUTO(close) int fd = open("symbols", O_RDWR | O_CREAT, 0600);
	OP_AUTO(odb_symbols_free) struct odb_symbols_writer *writer = NULL;
	size_t seen = 0;

	(void)state;
	ok(odb_symbols_begin(fd, &writer));
	for (uint64_t i = 0; i < SYMBOLS; i++) {
		OP_AUTO(free) char *name = op_format("f%d", (int)i);

		ok(odb_symbols_add(writer, &(struct odb_symbol){ i << 33, i,
								 't', name }));
	}
	refused(odb_symbols_add(writer, &(struct odb_symbol){ .name = "x" }),
		"out of order");
	refused(odb_symbols_read(fd, check_symbol, &seen), "cut short");
	ok(odb_symbols_finish(writer));
	seen = 0;
	ok(odb_symbols_read(fd, check_symbol, &seen));
	assert_int_equal(seen, SYMBOLS);
	assert_int_equal(pwrite(fd, "damage", 6, 100), 6);
	seen = 0;
	refused(odb_symbols_read(fd, check_symbol, &seen), "damaged");
	assert_in_range(seen, SYMBOLS / 2, SYMBOLS - 1);
}

static void ledger_names_its_losses(void **state)
{
	const struct odb_ledger ledger = { .taken = 10,
					   .stored = 7,
					   .lost = { 0, 1, 0, 2 } };
	OP_AUTO(free) char *text = odb_ledger_describe(&ledger);

	(void)state;
	assert_string_equal(
		text,
		"taken 10, stored 7, lost 3 (buffer overflow 1, write failure 2)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_field_returns),
		TEST(later_records_replace),
		TEST(random_counts_return),
		TEST(windows_choose_spans),
		TEST(trees_grow_and_begin_anew),
		TEST(any_path_gets_a_plain_name),
		TEST(files_are_limited),
		TEST(symbols_return_as_far_as_sound),
		cmocka_unit_test(ledger_names_its_losses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
