/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arcs from a session to the call graph, to gprof, and to a session's copy. */
#include "tests/unit/libdb-fixture.h"

#include "libdb/copy.h"
#include "libutil/text.h"
#include "pp/format/gmon.h"
#include "pp/model/calls.h"
#include "pp/model/load.h"
#include "pp/model/totals.h"

#define FUNCTION_SIZE 0x100

/* Functions called a, b, c and d, one after another. */
static void name_by_hand(struct pp_image *image)
{
	static const char *const names[] = { "a", "b", "c", "d" };

	for (uint64_t offset = 0; offset < OP_COUNT(names) * FUNCTION_SIZE;
	     offset++)
		assert_true(pp_image_want(image, offset));
	ok(pp_image_make_places(image));
	for (size_t i = 0; i < OP_COUNT(names); i++)
		assert_true(op_vec_push(
			&image->symbols,
			(struct pp_symbol){ .name = names[i],
					    .address = i * FUNCTION_SIZE }));
	op_vec_for_each(place, &image->places)
		place->symbol = 1 + place->offset / FUNCTION_SIZE;
}

static void put_arc(const char *from, uint64_t caller, const char *to,
		    uint64_t callee, uint64_t count)
{
	struct odb_counts counts = counts_of(from);

	counts.kind = ODB_ARCS;
	counts.callee = put_image(to);
	put_count(counts, caller << 32 | callee, count);
}

static void print_list(FILE *out, const struct pp_rows *rows)
{
	op_vec_for_each(row, rows)
		fprintf(out, " %s%s=%d", row->symbol->name,
			row->self ? "*" : "",
			(int)pp_cells_get(&row->cells, 0));
}

/* @expected is "CALLERS | CALLEES" of the only block called @name. */
static void check_block(const char *name, double threshold,
			const char *expected)
{
	const struct pp_query query = { .session_dir = the.top };
	const struct pp_view view = { .threshold = threshold };
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_rows_release) struct pp_rows rows = { 0 };
	char text[256] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	ok(pp_profile_load(&query, PP_NEED_OFFSETS | PP_NEED_ARCS, NULL,
			   &profile));
	op_vec_for_each(image, &profile.images)
		name_by_hand(*image);
	ok(pp_total_by_symbol(&profile, &rows));
	ok(pp_calls_attach(&profile, &view, &rows));
	op_vec_for_each(row, &rows) {
		if (strcmp(row->symbol->name, name) != 0)
			continue;
		print_list(out, &row->callers);
		fputs(" |", out);
		print_list(out, &row->callees);
	}
	fclose(out);
	assert_string_equal(text, expected);
}

static void a_last_call_belongs_to_its_function(void **state)
{
	(void)state;
	/* a calls b, whose last instruction calls d, sampled at its first. */
	put_count(counts_of("/p"), 0x300, 5);
	put_arc("/p", 0x200, "/p", 0x300, 5);
	put_arc("/p", 0x010, "/p", 0x200, 5);
	/* As 0.9.x pairs a sample with itself. */
	put_arc("/p", 0x300, "/p", 0x300, 5);
	commit(5);
	check_block("b", 0, " a=5 | d=5 b*=0");
	check_block("c", 0, "");
	check_block("d", 0, " b=5 d=5 | d=5 d*=5");
}

static void small_callers_go_unless_all_are_small(void **state)
{
	(void)state;
	put_count(counts_of("/p"), 0x310, 10);
	put_arc("/p", 0x010, "/p", 0x310, 3);
	put_arc("/p", 0x020, "/p", 0x310, 3);
	put_arc("/p", 0x110, "/p", 0x310, 4);
	commit(10);
	check_block("d", 40, " b=4 a=6 | d*=10");
	check_block("d", 50, " a=6 | d*=10");
	check_block("d", 70, " b=4 a=6 | d*=10");
}

static void an_unseparated_library_has_one_block(void **state)
{
	(void)state;
	put_count(counts_of("/lib"), 0x310, 7);
	put_arc("/p", 0x010, "/lib", 0x310, 7);
	commit(7);
	check_block("d", 0, " a=7 | d*=7");
}

/* What gprof gives to each function of a program that is 4 GB wide. */
static void gprof_gets_large_counts_far_apart(void **state)
{
	OP_AUTO(pp_gmon_release) struct pp_gmon gmon = { .address_size = 8 };
	static const char symbols[] = "1000 T near\n2000 T gap\n"
				      "100001000 T far\n100002000 T end\n";
	char text[4096] = "";
	struct stat status;

	(void)state;
	assert_true(op_tally_add(&gmon.samples, 0x1011, 200000) &&
		    op_tally_add(&gmon.samples, 0x1013, 1) &&
		    op_tally_add(&gmon.samples, 0x1021, 2) &&
		    op_tally_add(&gmon.samples, 0x100001011, 777));
	ok(pp_gmon_write(&gmon, "gmon.out"));
	assert_int_equal(stat("gmon.out", &status), 0);
	assert_in_range(status.st_size, 1, 1000);
	write_file("symbols", O_TRUNC, symbols, strlen(symbols));

	/* NOLINTNEXTLINE(cert-env33-c): the command is a constant. */
	FILE *gprof = popen("gprof -bp -S symbols /bin/sh gmon.out", "r");
	assert_non_null(gprof);
	assert_true(fread(text, 1, sizeof(text) - 1, gprof) > 0);
	assert_int_equal(pclose(gprof), 0);
	assert_non_null(strstr(text, " 200003.00 200003.00 "));
	assert_non_null(strstr(text, " 200780.00 "));

	assert_true(op_tally_add(&gmon.samples, 0x1011, INT32_MAX));
	refused(pp_gmon_write(&gmon, "gmon.out"), "more than gprof can hold");
}

static bool not_in_secret(void *context, const struct odb_group *group)
{
	(void)context;
	return strcmp(group->image->path, "/secret") != 0;
}

static struct op_error *check_stack(void *seen, struct odb_group *group)
{
	for (struct op_count count;
	     group->kind == ODB_STACKS && odb_group_next(group, &count);) {
		const struct odb_frame *leaf = &group->frames[count.key - 1];

		assert_int_equal(group->frame_count, 2);
		assert_int_equal(leaf->offset, 30);
		assert_int_equal(group->frames[leaf->parent - 1].offset, 10);
		assert_string_equal(
			odb_session_image(the.session, leaf->image)->path,
			"/p");
		*(uint64_t *)seen += count.count;
	}
	return NULL;
}

static void a_copy_has_only_what_is_wanted(void **state)
{
	const struct odb_copy_filter filter = { .wants = not_in_secret };
	uint64_t secret = put_image("/secret"), program = put_image("/p");
	const struct odb_frame frames[] = {
		{ 0, ODB_FRAME_RETURN, program, 10 },
		{ 1, ODB_FRAME_INSTRUCTION, secret, 20 },
		{ 1, ODB_FRAME_INSTRUCTION, program, 30 },
	};
	struct odb_counts stacks = counts_of("/p");
	struct odb_writer *to = NULL;
	uint64_t seen = 0;

	(void)state;
	stacks.kind = ODB_STACKS;
	stacks.image = 0;
	put_count(counts_of("/secret"), 20, 4);
	put_count(counts_of("/p"), 30, 3);
	ok(odb_put_frames(the.writer, program, 1, frames, OP_COUNT(frames)));
	put_count(stacks, 2, 4);
	put_count(stacks, 3, 3);
	ok(odb_put_label(the.writer, &(struct odb_label){ "commit", "abc" }));
	ok(odb_put_mark(the.writer, &(struct odb_mark){ "warm", 1500 }));
	commit(7);
	read_session();
	ok(odb_writer_open(the.dir, "copy", 0, &to));
	ok(odb_session_copy(the.session, to, &filter));
	odb_writer_close(to);
	ok(op_remove_tree(SESSION));
	assert_int_equal(rename("samples/copy", SESSION), 0);

	const struct odb_tables *tables = read_session();
	assert_int_equal(tables->images.count, 1);
	assert_int_equal(tables->labels.count, 1);
	assert_int_equal(tables->marks.count, 1);
	assert_int_equal(tables->ledger.taken, 7);
	assert_int_equal(tables->ledger.stored, 3);
	assert_int_equal(tables->ledger.lost[ODB_LOSS_FILTERED], 4);
	scan_all(check_stack, &seen);
	assert_int_equal(seen, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_last_call_belongs_to_its_function),
		TEST(small_callers_go_unless_all_are_small),
		TEST(an_unseparated_library_has_one_block),
		TEST(gprof_gets_large_counts_far_apart),
		TEST(a_copy_has_only_what_is_wanted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
