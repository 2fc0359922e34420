// SPDX-License-Identifier: GPL-2.0-or-later
/* The unwinder. An input is the state of a thread, and then its ELF file. */
#include "daemon/unwind/unwind.h"

#include "daemon/unwind/machine.h"
#include "tests/fuzz/fuzz.h"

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

static void seed_thread(struct thread thread, const struct odb_bytes *file)
{
	struct odb_bytes seed = { 0 };

	odb_bytes_add(&seed, &thread, sizeof(thread));
	odb_bytes_add(&seed, file->at, file->count);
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
			seed_thread(thread_in(section), &file);
}

static void seed_unwind(void)
{
	struct thread thread =
		thread_in(&(Elf64_Shdr){ .sh_offset = 4096, .sh_size = 256 });

	thread.generated = true;
	for (size_t i = 0; i < WORDS; i += 2)
		thread.words[i] = STACK + (i + 2) * OPD_WORD;
	fuzz_seed(&thread, sizeof(thread));
	seed_library("eh-frame.so", true);
	seed_library("eh-frame.so", false);
	seed_library("debug-frame.so", true);
}

const struct fuzz_target fuzz_unwind = { "unwind", run_unwind, seed_unwind };
