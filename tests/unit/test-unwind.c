/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The unwinder, given made-up files and stacks, and garbage. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "daemon/unwind/rulebook.h"
#include "libutil/file.h"
#include "tests/unit/unwind-file.h"

#define STACK 0x70000000
#define WORDS 4096

static const struct op_strings no_filter;
static struct opd_stack stack;
static uint64_t words[WORDS];
static size_t kernel_frames;

static bool place(void *context, uint64_t address, struct opd_frame *frame)
{
	*frame = (struct opd_frame){ context, .offset = address };
	return address >= CODE && address < STACK;
}

static void unwind_in(struct opd_image *image)
{
	const struct opd_stack_piece piece = { STACK, sizeof(words),
					       (unsigned char *)words };
	const struct opd_locator locator = { place, image };
	struct opd_snapshot snapshot = { INSIDE, .known = UINT32_MAX,
					 .pieces = &piece, .piece_count = 1 };

	for (size_t i = 0; i < OPD_REGISTERS; i++)
		snapshot.registers[i] = STACK;
	snapshot.registers[OPD_RA] = INSIDE;
	stack.count = kernel_frames;
	opd_unwind(&snapshot, &locator, OPD_MAX_FRAMES, &stack);
}

static void fill(int fd, const void *bytes, size_t size)
{
	assert_int_equal(op_write_all(fd, bytes, size), 0);
	assert_int_equal(ftruncate(fd, OP_MAX(size, CODE + CODE_SIZE)), 0);
}

/* Any bytes will do for the file, which shrinks once the recorder has met it.
 */
static void unwind_file(const void *bytes, size_t size)
{
	struct opd_images *images = opd_images_new(&no_filter);
	OP_AUTO(close) int fd = memfd_create("code", MFD_CLOEXEC);

	assert_true(opd_images_keep_tables(images));
	fill(fd, bytes, size);

	struct opd_image *image = opd_images_file(images, "/memfd:code", fd);
	assert_int_equal(ftruncate(fd, 0), 0);
	unwind_in(image);
	opd_image_put(image);
	opd_images_free(images);
}

static void fill_stack(uint64_t word)
{
	for (size_t i = 0; i < WORDS; i++)
		words[i] = word;
}

#define THRICE(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

/* Each runs on a stack that is full of return addresses. */
static struct program_case {
	const char *name;
	size_t frames;
	enum opd_cut cut;
	uint8_t program[sizeof(sound_file.fde.program)];
} cases[] = {
	{ "recursion ends at the depth", 1024, OPD_CUT_DEPTH, { 0 } },
	{ "an expression gives the CFA",
	  1024,
	  OPD_CUT_DEPTH,
	  { CFA_IS(DW_OP_bregx, OPD_SP, 0, DW_OP_lit4, DW_OP_dup, DW_OP_mul,
		   DW_OP_plus) } },
	{ "no return address is the start",
	  1,
	  OPD_WHOLE,
	  { DW_CFA_undefined, OPD_RA } },
	{ "the copy ends",
	  WORDS / 8 + 1,
	  OPD_CUT_BYTES,
	  { DW_CFA_def_cfa_offset, 64 } },
	{ "a frame does not ascend",
	  2,
	  OPD_CUT_RULES,
	  { DW_CFA_def_cfa_offset, 0, DW_CFA_offset | OPD_RA, 0 } },
	{ "a stack pointer ascends without the CFA",
	  1024,
	  OPD_CUT_DEPTH,
	  { DW_CFA_def_cfa_offset, 0, DW_CFA_offset | OPD_RA, 0,
	    DW_CFA_val_offset_sf, OPD_SP, 0x7e } },
	{ "an unknown instruction", 1, OPD_CUT_RULES, { 0x3f } },
	{ "no such register",
	  1,
	  OPD_CUT_RULES,
	  { DW_CFA_def_cfa_register, 99 } },
	{ "nothing to restore", 1, OPD_CUT_RULES, { DW_CFA_restore_state } },
	{ "too much to remember",
	  1,
	  OPD_CUT_RULES,
	  { THRICE(THRICE(DW_CFA_remember_state)) } },
	{ "an expression overruns",
	  1,
	  OPD_CUT_RULES,
	  { DW_CFA_def_cfa_expression, 127 } },
	{ "an expression loops",
	  1,
	  OPD_CUT_RULES,
	  { CFA_IS(DW_OP_skip, 0xfd, 0xff) } },
	{ "an expression pushes for ever",
	  1,
	  OPD_CUT_RULES,
	  { CFA_IS(DW_OP_lit0, DW_OP_skip, 0xfc, 0xff) } },
	{ "an expression divides by 0",
	  1,
	  OPD_CUT_RULES,
	  { CFA_IS(DW_OP_lit1, DW_OP_lit0, DW_OP_div) } },
	{ "an expression reads elsewhere",
	  1,
	  OPD_CUT_BYTES,
	  { CFA_IS(DW_OP_lit8, DW_OP_deref) } },
};

static void check_program(void **state)
{
	const struct program_case *c = *state;
	struct file file = sound_file;

	memcpy(file.fde.program, c->program, sizeof(c->program));
	fill_stack(INSIDE);
	unwind_file(&file, sizeof(file));
	assert_int_equal(stack.cut, c->cut);
	assert_int_equal(stack.count, c->frames);
}

static void a_zero_is_not_the_start(void **state)
{
	(void)state;
	fill_stack(0);
	unwind_file(&sound_file, sizeof(sound_file));
	assert_int_equal(stack.cut, OPD_CUT_MAP);
	assert_int_equal(stack.count, 1);
}

static void a_signal_ends_with_a_system_call(void **state)
{
	static const uint8_t for_signals[] = {
		1,	'z', 'S',
		0,	1,   0x78,
		OPD_RA, 0,   DW_CFA_def_cfa,
		OPD_SP, 16,  DW_CFA_offset | OPD_RA,
		1
	};
	struct file file = sound_file;

	(void)state;
	memcpy(file.cie.body, for_signals, sizeof(for_signals));
	file.fde.size = INSIDE - CODE;
	fill_stack(CODE + 4);
	kernel_frames = 1;
	unwind_file(&file, sizeof(file));
	kernel_frames = 0;
	assert_int_equal(stack.frames[1].offset, INSIDE - 1);
	assert_int_equal(stack.cut, OPD_CUT_DEPTH);
}

static void a_frame_pointer_loops(void **state)
{
	struct opd_image generated = { .record.kind = ODB_IMAGE_ANONYMOUS };

	(void)state;
	fill_stack(0);
	words[0] = words[2] = STACK + 2 * sizeof(*words);
	words[1] = words[3] = INSIDE;
	unwind_in(&generated);
	assert_int_equal(stack.cut, OPD_CUT_RULES);
	assert_int_equal(stack.count, 3);
}

/*
 * The innermost record leads to one at word 16, whose function made a call when
 * its stack ended at word 10.
 */
static size_t frames_below_interpreter(uint64_t end, uint64_t returns_to)
{
	struct opd_image generated = { .record.kind = ODB_IMAGE_ANONYMOUS };

	fill_stack(0);
	words[0] = words[8] = STACK + 16 * sizeof(*words);
	words[1] = INSIDE + 1;
	words[9] = returns_to;
	words[14] = end;
	words[17] = INSIDE + 3;
	unwind_in(&generated);
	return stack.count;
}

static void an_interpreters_frame_pointer_is_its_own(void **state)
{
	const uint64_t end = STACK + 10 * sizeof(*words);

	(void)state;
	assert_int_equal(frames_below_interpreter(end, INSIDE + 2), 2);
	assert_int_equal(stack.cut, OPD_CUT_RULES);
	assert_int_equal(frames_below_interpreter(-6, INSIDE + 2), 2);
	/* The interpreter itself, and a stale record in some other frame. */
	assert_int_equal(frames_below_interpreter(end, INSIDE + 1), 3);
	assert_int_equal(frames_below_interpreter(0, INSIDE + 2), 3);
}

static void garbage_ends_one_stack(void **state)
{
	unsigned int seed = 1, seen = 0;

	(void)state;
	for (int round = 0; round < 3000; round++) {
		struct file file = sound_file;
		size_t from = round % 2 ? offsetof(struct file, cie) : 0;

		for (int i = 0; i <= round % 8; i++)
			((uint8_t *)&file)[from +
					   rand_r(&seed) %
						   (sizeof(file) - from)] =
				rand_r(&seed);
		for (size_t i = 0; i < WORDS; i++)
			words[i] =
				rand_r(&seed) % 4 ?
					CODE + rand_r(&seed) % 0x140UL :
					STACK + rand_r(&seed) % sizeof(words);
		unwind_file(&file, sizeof(file));
		assert_in_range(stack.count, 1, OPD_MAX_FRAMES);
		seen |= 1U << stack.cut;
	}
	assert_true(seen & 1U << OPD_CUT_MAP && seen & 1U << OPD_CUT_RULES);
}

struct stored {
	char path[32];
	struct opd_image *image;
};

static void store(struct stored *stored, struct opd_images *images,
		  struct opd_rulebook *book)
{
	strcpy(stored->path, "/tmp/test-unwind.XXXXXX");

	OP_AUTO(close) int fd = mkstemp(stored->path);
	fill(fd, &sound_file, sizeof(sound_file));
	stored->image = opd_images_file(images, stored->path, fd);
	opd_rulebook_offer(book, stored->image, fd);
}

static void dropped_tables_are_read_again_if_unchanged(void **state)
{
	struct opd_images *images = opd_images_new(&no_filter);
	struct opd_rulebook *book = opd_rulebook_new(1);
	struct stored files[3];

	(void)state;
	for (size_t i = 0; i < OP_COUNT(files); i++)
		store(&files[i], images, book);
	assert_int_equal(truncate(files[1].path, CODE + 2 * CODE_SIZE), 0);
	fill_stack(INSIDE);
	unwind_in(files[0].image);
	size_t unchanged = stack.count;
	unwind_in(files[1].image);
	for (size_t i = 0; i < OP_COUNT(files); i++) {
		unlink(files[i].path);
		opd_image_put(files[i].image);
	}
	opd_images_free(images);
	opd_rulebook_free(book);

	assert_int_equal(unchanged, OPD_MAX_FRAMES);
	assert_int_equal(stack.count, 1);
	assert_int_equal(stack.cut, OPD_CUT_RULES);
}

int main(void)
{
	struct CMUnitTest programs[OP_COUNT(cases)];
	const struct CMUnitTest others[] = {
		cmocka_unit_test(a_zero_is_not_the_start),
		cmocka_unit_test(a_signal_ends_with_a_system_call),
		cmocka_unit_test(a_frame_pointer_loops),
		cmocka_unit_test(an_interpreters_frame_pointer_is_its_own),
		cmocka_unit_test(garbage_ends_one_stack),
		cmocka_unit_test(dropped_tables_are_read_again_if_unchanged),
	};

	for (size_t i = 0; i < OP_COUNT(cases); i++)
		programs[i] = (struct CMUnitTest){ .name = cases[i].name,
						   .test_func = check_program,
						   .initial_state = &cases[i] };
	return cmocka_run_group_tests(programs, NULL, NULL) +
	       cmocka_run_group_tests(others, NULL, NULL);
}
