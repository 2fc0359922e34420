// SPDX-License-Identifier: GPL-2.0-or-later
/* The unwinder. An input is the state of a thread, and then its ELF file. */
#include "daemon/unwind/unwind.h"

#include "tests/fuzz/fuzz.h"
#include "tests/unit/unwind-file.h"

#define STACK 0x70000000
#define WORDS 64
#define DEPTH 100

struct thread {
	uint64_t pc;
	uint32_t known;
	uint8_t narrow, generated, in_kernel;
	uint8_t gap; /* the word that was not copied */
	uint64_t registers[OPD_REGISTERS], words[WORDS];
};

static bool place(void *image, uint64_t address, struct opd_frame *frame)
{
	frame->image = image;
	frame->offset = address;
	return address && address < STACK;
}

static bool unwind(const struct thread *thread, struct opd_image *image)
{
	static struct opd_stack stack;
	size_t gap = OP_MIN(thread->gap, WORDS - 1) * OPD_WORD;
	size_t rest = gap + OPD_WORD;
	OP_AUTO(free)
	uint8_t *bytes =
		fuzz_copy(odb_cursor_of(thread->words, sizeof(thread->words)));
	const struct opd_stack_piece pieces[] = {
		{ STACK, gap, bytes },
		{ STACK + rest, sizeof(thread->words) - rest, bytes + rest },
	};
	struct opd_snapshot snapshot = { thread->pc, .known = thread->known,
					 .narrow = thread->narrow & 1,
					 .pieces = pieces,
					 .piece_count = OP_COUNT(pieces) };

	memcpy(snapshot.registers, thread->registers,
	       sizeof(thread->registers));
	stack.count = thread->in_kernel & 1;
	stack.cut = OPD_WHOLE;
	opd_unwind(&snapshot, &(struct opd_locator){ place, image }, DEPTH,
		   &stack);
	assert(stack.count <= DEPTH && stack.cut < OPD_CUTS);
	return stack.count > 1;
}

/* Made once, since its cache of rules is large. */
static struct opd_images *the_images(void)
{
	static const struct op_strings no_filter;
	static struct opd_images *images;

	if (!images) {
		images = opd_images_new(&no_filter);
		assert(opd_images_keep_tables(images));
	}
	return images;
}

static bool run_unwind(struct odb_cursor in)
{
	struct opd_image generated = { .record.kind = ODB_IMAGE_ANONYMOUS };
	struct thread thread;

	fuzz_take(&in, &thread, sizeof(thread));
	if (thread.generated & 1)
		return unwind(&thread, &generated);

	OP_AUTO(close) int fd = fuzz_file(in);
	assert(ftruncate(fd, OP_MAX(odb_cursor_left(&in), CODE + CODE_SIZE)) ==
	       0);

	OP_AUTO(opd_image_put)
	struct opd_image *image =
		opd_images_file(the_images(), "/memfd:code", fd);
	return unwind(&thread, image);
}

/* Its stack is full of return addresses into @code. */
static struct thread thread_in(const Elf64_Shdr *code)
{
	struct thread thread = { code->sh_offset + code->sh_size / 2,
				 .known = UINT32_MAX, .gap = WORDS };

	for (size_t i = 0; i < OPD_REGISTERS; i++)
		thread.registers[i] = STACK;
	thread.registers[OPD_RA] = thread.pc;
	for (size_t i = 0; i < WORDS; i++)
		thread.words[i] = code->sh_offset + 1 + i * 13 % code->sh_size;
	return thread;
}

static void seed_thread(struct thread thread, struct odb_cursor file)
{
	struct odb_bytes seed = { 0 };

	odb_bytes_add(&seed, &thread, sizeof(thread));
	odb_bytes_add(&seed, file.at, odb_cursor_left(&file));
	fuzz_seed_bytes(&seed);
}

/* A thread in each section of code. Unless @sections, the file has none. */
static void seed_library(const char *path, bool sections)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes file = { 0 };

	fuzz_add_contents(&file, path);

	Elf64_Ehdr *header = (void *)file.at;
	const Elf64_Shdr *section = (void *)(file.at + header->e_shoff),
			 *end = section + header->e_shnum;
	if (!sections)
		header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	for (; section < end; section++)
		if (section->sh_flags & SHF_EXECINSTR)
			seed_thread(thread_in(section),
				    odb_cursor_of(file.at, file.count));
}

/* Compilers write few of the instructions that there are. */
static void seed_programs(struct thread thread)
{
	static const uint8_t programs[][sizeof(sound_file.fde.program)] = {
		{ CFA_IS(DW_OP_bregx, OPD_SP, 0, DW_OP_lit4, DW_OP_dup,
			 DW_OP_mul, DW_OP_plus) },
		{ CFA_IS(DW_OP_breg0 + OPD_SP, 16, DW_OP_const2s, 1, 0,
			 DW_OP_bra, 0, 0, DW_OP_lit1, DW_OP_over, DW_OP_div,
			 DW_OP_swap, DW_OP_plus_uconst, 0) },
		{ DW_CFA_expression, OPD_RA, 2, DW_OP_lit8, DW_OP_minus,
		  DW_CFA_val_expression, OPD_FP, 3, DW_OP_breg0 + OPD_SP, 0,
		  DW_OP_deref },
		{ DW_CFA_remember_state, DW_CFA_def_cfa_sf, OPD_FP, 0x7e,
		  DW_CFA_advance_loc1, 1, DW_CFA_restore_state, DW_CFA_register,
		  OPD_FP, 3, DW_CFA_offset_extended_sf, 3, 2,
		  DW_CFA_restore | 3, DW_CFA_val_offset, 1, 1 },
	};

	for (size_t i = 0; i < OP_COUNT(programs); i++) {
		struct file file = sound_file;

		memcpy(file.fde.program, programs[i], sizeof(programs[i]));
		seed_thread(thread, odb_cursor_of(&file, sizeof(file)));
	}
}

static void seed_unwind(void)
{
	struct thread thread = thread_in(
		&(Elf64_Shdr){ .sh_offset = CODE, .sh_size = CODE_SIZE });

	seed_programs(thread);
	thread.generated = true;
	for (size_t i = 0; i < WORDS; i += 2)
		thread.words[i] = STACK + (i + 2) * OPD_WORD;
	fuzz_seed(&thread, sizeof(thread));
	seed_library("eh-frame.so", true);
	seed_library("eh-frame.so", false);
	seed_library("debug-frame.so", true);
}

const struct fuzz_target fuzz_unwind = { "unwind", run_unwind, seed_unwind };
