/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The containers, the confined directory, and the identity of images. */
#include <elf.h>

#include "libutil/dense.h"
#include "libutil/map.h"
#include "libutil/text.h"
#include "tests/unit/libdb-fixture.h"

static void map_keeps_and_forgets(void **state)
{
	struct op_map map = { 0 };

	(void)state;
	for (int key = 0; key < 1000; key++)
		*(int *)op_map_ensure(&map, &key, sizeof(key), sizeof(int)) =
			key;
	op_map_for_each(entry, &map)
		if (*(int *)entry->value % 2)
			free(op_map_remove(&map, entry->key, entry->key_size));
	assert_int_equal(map.count, 500);
	for (int key = 0; key < 1000; key++) {
		const int *value = op_map_get(&map, &key, sizeof(key));

		assert_int_equal(value ? *value : -1, key % 2 ? -1 : key);
	}
	op_map_release(&map, free);
}

static void tally_sorts_and_saturates(void **state)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	(void)state;
	for (uint64_t n = 1; n <= 500; n++) {
		assert_true(op_tally_add(&tally, random_magnitude(), 1));

		OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&tally);
		uint64_t sum = sorted[0].count;
		for (size_t i = 1; i < tally.count; i++) {
			assert_true(sorted[i - 1].key < sorted[i].key);
			sum += sorted[i].count;
		}
		assert_int_equal(sum, n);
	}
	assert_true(op_tally_add(&tally, 0, UINT64_MAX) &&
		    op_tally_add(&tally, 0, 2));
	assert_int_equal(op_tally_get(&tally, 0), UINT64_MAX);
}

static void tally_makes_room_in_advance(void **state)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	(void)state;
	for (size_t more = 1; more < 40; more++) {
		assert_true(op_tally_expect(&tally, 0, more));

		size_t slot_count = tally.slot_count;
		for (size_t i = 0; i < more; i++)
			assert_true(op_tally_add(&tally, tally.count, 1));
		assert_int_equal(tally.slot_count, slot_count);
	}
}

/* Most keys and counts are small. Returns what is left of @budget. */
static size_t check_dense(size_t budget)
{
	OP_AUTO(op_tally_release) struct op_tally plain = { 0 };
	OP_AUTO(op_tally_release) struct op_tally behind = { 0 };
	OP_AUTO(op_tally_release) struct op_tally copy = { 0 };
	struct op_dense dense = { 0 };
	struct op_count counts[100];

	for (size_t round = 0; round < 1000; round++) {
		size_t n = random_number() % OP_COUNT(counts);

		for (size_t i = 0; i < n; i++) {
			counts[i].key = random_number() % 50 ?
						random_number() % 5000 :
						random_magnitude();
			counts[i].count = random_number() % 50 ?
						  random_number() % (1 << 14) :
						  random_magnitude();
			assert_true(op_tally_add(&plain, counts[i].key,
						 counts[i].count));
		}
		assert_true(op_dense_add(&dense, &behind, counts, n, &budget));
	}
	assert_true(dense.chunks.count > 0);
	assert_true(op_dense_drain(&dense, &behind) &&
		    op_tally_add_all(&copy, &behind));
	assert_int_equal(copy.count, plain.count);
	op_tally_for_each(at, &plain)
		assert_int_equal(op_tally_get(&copy, at->key), at->count);
	return budget;
}

static void dense_adds_up_as_a_tally_does(void **state)
{
	(void)state;
	assert_in_range(check_dense(1 << 20), 1 << 19, (1 << 20) - 5000 * 2);
	assert_in_range(check_dense(5000), 0, OP_DENSE_CHUNK * 2 - 1);
}

static void strings_split_at_plain_commas(void **state)
{
	OP_AUTO(op_strings_release) struct op_strings list = { 0 };

	(void)state;
	assert_true(op_strings_split(&list, ",a\\,b,,c\\"));
	assert_int_equal(list.count, 2);
	assert_string_equal(list.at[0], "a,b");
	assert_string_equal(list.at[1], "c\\");
}

static void dir_cannot_be_left(void **state)
{
	static const char *const names[] = { "../x",  "samples/../file",
					     "/file", "",
					     "soft",  "hard",
					     "fifo",  "here/file" };
	struct op_dir *dir = the.dir;

	(void)state;
	write_file("file", O_TRUNC, "kept", 4);
	assert_int_equal(symlink("file", "soft") | symlink(".", "here") |
				 link("file", "hard") | mkfifo("fifo", 0600),
			 0);
	for (size_t i = 0; i < OP_COUNT(names); i++)
		assert_true(dir->open(dir, names[i], O_RDWR | O_TRUNC, 0) < 0);
	assert_true(dir->mkdir(dir, "here/new", 0700) < 0);
	assert_true(dir->rename(dir, "file", "here/moved") < 0);
	assert_true(dir->remove(dir, "here/file") < 0);
	assert_int_equal(dir->remove(dir, "samples"), -ENOTEMPTY);

	OP_AUTO(odb_bytes_release) struct odb_bytes file = load_file("file");
	assert_int_equal(file.count, 4);
}

static struct op_identity identity_of(const void *data, size_t size)
{
	struct op_identity identity;

	write_file("image", O_TRUNC, data, size);

	OP_AUTO(close) int fd = open("image", O_RDONLY);
	ok(op_identity_of_file(fd, &identity));
	return identity;
}

static bool changes_identity(uint8_t *data, size_t size, size_t at)
{
	struct op_identity before = identity_of(data, size);

	data[at] ^= 1;

	struct op_identity after = identity_of(data, size);
	data[at] ^= 1;
	return !op_identity_equal(&before, &after);
}

struct tiny_elf {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Nhdr note;
	char owner[4], build_id[4], code[4];
};

static void identity_follows_layout_or_contents(void **state)
{
	struct tiny_elf elf = {
		{ { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		  .e_phoff = sizeof(Elf64_Ehdr),
		  .e_phentsize = sizeof(Elf64_Phdr),
		  .e_phnum = 1 },
		{ PT_NOTE, .p_offset = offsetof(struct tiny_elf, note),
		  .p_filesz = 20 },
		{ 4, 4, NT_GNU_BUILD_ID },
		"GNU",
		"abc",
		"ret"
	};
	struct op_identity notes;

#define CHANGES(member)                             \
	changes_identity((void *)&elf, sizeof(elf), \
			 offsetof(struct tiny_elf, member))
	(void)state;
	assert_memory_equal(identity_of(&elf, sizeof(elf)).build_id, "abc", 4);
	assert_true(CHANGES(build_id));
	assert_true(CHANGES(segment.p_vaddr));
	assert_false(CHANGES(code));
	assert_true(op_identity_of_notes(&elf.note, 20, &notes));
	assert_false(op_identity_of_notes(&elf.note, 19, &notes));
	assert_false(op_identity_known(&notes));
	elf.note.n_type = 0;
	assert_true(CHANGES(code));
}

static void ranges_stop_at_what_is_bad(void **state)
{
	static const struct {
		const char *list, *rest;
		uint64_t bits;
	} cases[] = {
		{ "0-2,5,7-7", "", 0xa7 },
		{ "1,3\n", "\n", 0xa },
		{ "", "", 0 },
		{ "1,", ",", 0x2 },
		{ "1,,2", ",,2", 0x2 },
		{ "0,3-1", "3-1", 0x1 },
		{ "1-", "1-", 0 },
		{ "1--2", "1--2", 0 },
		{ "0-18446744073709551616", "0-18446744073709551616", 0 },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++) {
		const char *list = cases[i].list;
		uint64_t bit = 0, last = 0, bits = 0;

		while (op_next_range(&list, &bit, &last))
			for (; bit <= last && bit < 64; bit++)
				bits |= 1ULL << bit;
		assert_int_equal(bits, cases[i].bits);
		assert_string_equal(list, cases[i].rest);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_keeps_and_forgets),
		cmocka_unit_test(tally_sorts_and_saturates),
		cmocka_unit_test(tally_makes_room_in_advance),
		cmocka_unit_test(dense_adds_up_as_a_tally_does),
		cmocka_unit_test(strings_split_at_plain_commas),
		cmocka_unit_test(ranges_stop_at_what_is_bad),
		TEST(dir_cannot_be_left),
		TEST(identity_follows_layout_or_contents),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
