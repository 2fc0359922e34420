/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lifetimes and the kept names of generated kernel code. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "daemon/images/code-names.h"
#include "daemon/images/generated.h"
#include "daemon/images/symbol-list.h"
#include "libop/layout.h"
#include "libutil/file.h"

static void came(struct opd_generated *all, char *name, uint64_t start,
		 uint64_t size, uint64_t time_ns)
{
	opd_generated_came(all, &(struct opd_function){ start, size, time_ns,
							.name = name });
}

static const char *name_at(const struct opd_generated *all, uint64_t address,
			   uint64_t time_ns)
{
	const struct opd_function *function =
		opd_generated_find(all, address, time_ns, time_ns);

	if (!function)
		return "none";
	return function->doubtful ? "doubtful" : function->name;
}

static void an_address_is_named_by_its_time(void **state)
{
	struct opd_generated all = { 0 };

	(void)state;
	came(&all, "long", 1000, 500, 10);
	opd_generated_went(&all, 1000, 20);
	came(&all, "short", 1100, 50, 30);
	assert_string_equal(name_at(&all, 1120, 9), "none");
	assert_string_equal(name_at(&all, 1120, 10), "long");
	assert_string_equal(name_at(&all, 1499, 19), "long");
	assert_string_equal(name_at(&all, 1500, 19), "none");
	assert_string_equal(name_at(&all, 1120, 25), "none");
	assert_string_equal(name_at(&all, 1120, 30), "short");
	assert_string_equal(name_at(&all, 1150, 30), "none");
	opd_generated_retire(&all, 25);
	assert_int_equal(all.count, 1);
	opd_generated_release(&all);
}

static void nothing_is_trusted_across_a_gap(void **state)
{
	struct opd_generated all = { 0 };

	(void)state;
	came(&all, "a", 1000, 100, 10);
	came(&all, "b", 2000, 100, 10);
	opd_generated_gap(&all, 20, 30);
	opd_generated_went(&all, 2000, 50);
	assert_string_equal(name_at(&all, 1000, 15), "a");
	assert_string_equal(name_at(&all, 1000, 25), "none");
	assert_string_equal(name_at(&all, 1000, 35), "doubtful");
	assert_string_equal(name_at(&all, 2000, 15), "b");
	assert_string_equal(name_at(&all, 2000, 35), "none");
	opd_generated_release(&all);
}

/* One recording, which samples @name; returns its offset. */
static uint64_t record(struct op_dir *dir, const char *name, uint64_t size)
{
	static const struct op_strings no_filter;
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_code_names *names = opd_code_names_new(images, dir);
	uint64_t offset;

	assert_non_null(
		opd_code_names_place(names, "[bpf]", name, size, &offset));
	assert_null(opd_code_names_save(names));
	opd_code_names_free(names);
	opd_images_free(images);
	return offset;
}

static void recordings_share_offsets_and_one_file(void **state)
{
	char path[] = "/tmp/kernel-code.XXXXXX";
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(opd_symbol_list_release) struct opd_symbol_list kept = { 0 };

	(void)state;
	assert_null(op_dir_open(mkdtemp(path), &dir));
	assert_int_equal(dir->mkdir(dir, OP_IMAGES_DIR, 0700), 0);

	uint64_t a = record(dir, "a", 100), b = record(dir, "b", 200);
	assert_int_equal(record(dir, "a", 100), a);
	assert_true(opd_symbol_list_load(&kept, dir, OPD_CODE_NAMES_FILE));
	assert_int_equal(kept.count, 2);
	assert_string_equal(kept.at[a > b].name, "a");
	assert_int_equal(kept.at[a < b].offset, b);
	assert_int_equal(kept.at[a < b].size, 200);
	assert_null(op_remove_tree(path));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_address_is_named_by_its_time),
		cmocka_unit_test(nothing_is_trusted_across_a_gap),
		cmocka_unit_test(recordings_share_offsets_and_one_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
