// SPDX-License-Identifier: GPL-2.0-or-later
/* An operf linked with this writes $SAMPLES samples to $TAPE, and stops. */
#include "tests/bench/replay/tape.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "daemon/collect/tracer.h"
#include "libdb/bytes.h"
#include "libutil/file.h"

static int tape;
static uint64_t wanted;
static OP_VEC(struct opd_image *) files;
/* Of the sample that is under way. */
static uint64_t kernel_address;
static struct odb_bytes stack;

__attribute__((constructor)) static void open_tape(void)
{
	const char *path = getenv("TAPE") ?: "tape";

	wanted = strtoull(getenv("SAMPLES") ?: "10000", NULL, 10);
	tape = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (tape < 0)
		err(1, "%s", path);
}

static void put(const void *data, size_t size)
{
	if (op_write_all(tape, data, size) < 0)
		err(1, "cannot write the tape");
}

static uint64_t cookie_of(struct opd_image *image)
{
	if (!image || image->record.kind != ODB_IMAGE_FILE)
		return 0;
	for (size_t i = 0; i < files.count; i++)
		if (files.at[i] == image)
			return i + 1;

	struct tape_file file = { .record = { TAPE_RECORD_FILE,
					      sizeof(file) } };
	snprintf(file.path, sizeof(file.path), "%s", image->record.path);
	put(&file, sizeof(file));
	if (!op_vec_push(&files, opd_image_hold(image)))
		errx(1, "out of memory");
	return files.count;
}

/* A sample's own address is asked for before those of its callers. */
WRAP(opd_kernel_resolve);
struct opd_image *wrap_opd_kernel_resolve(struct opd_kernel *kernel,
					  uint64_t address, uint64_t time_ns,
					  uint64_t *offset)
{
	kernel_address = kernel_address ?: address;
	return real_opd_kernel_resolve(kernel, address, time_ns, offset);
}

WRAP(opd_tracer_trace);
void wrap_opd_tracer_trace(struct opd_tracer *tracer,
			   const struct opd_capture *capture,
			   struct opd_sample *sample)
{
	const struct opd_snapshot *user = capture->user;
	const struct oprofile_stack head = {
		.nr_callers = capture->in_kernel ? capture->caller_count : 0,
		.nr_registers = user ? __builtin_popcount(user->known) : 0,
		.nr_pieces = user != NULL,
		.user_pc = user ? user->pc : 0,
	};

	stack.count = 0;
	odb_bytes_add(&stack, &head, sizeof(head));
	odb_bytes_add(&stack, capture->callers, head.nr_callers * 8UL);
	if (user) {
		const struct oprofile_piece piece = {
			user->pieces->address, user->pieces->size / 8 * 8
		};

		odb_bytes_add(&stack, user->registers, head.nr_registers * 8UL);
		odb_bytes_add(&stack, &piece, sizeof(piece));
		odb_bytes_add(&stack, user->pieces->bytes, piece.bytes);
	}
	real_opd_tracer_trace(tracer, capture, sample);
}

static enum oprofile_code code_of(const struct opd_image *image)
{
	if (kernel_address)
		return OPROFILE_CODE_KERNEL;
	if (image->record.kind == ODB_IMAGE_VDSO)
		return OPROFILE_CODE_VDSO;
	return image->record.kind == ODB_IMAGE_FILE ? OPROFILE_CODE_FILE :
						      OPROFILE_CODE_UNRESOLVED;
}

static void put_sample(const struct opd_sample *sample)
{
	const struct opd_task *task = &sample->thread->task;
	struct oprofile_sample record = {
		.record = { OPROFILE_RECORD_SAMPLE,
			    sizeof(record) + stack.count },
		.offset = kernel_address ?: sample->offset,
		.image = cookie_of(sample->image),
		.application = cookie_of(sample->application),
		.thread_start_ns = task->start_ns,
		.process_start_ns = task->process_start_ns,
		.tid = task->tid,
		.tgid = task->tgid,
		.code = code_of(sample->image),
		.flags = stack.count ? OPROFILE_SAMPLE_STACK : 0,
	};

	memcpy(record.comm, task->name, sizeof(record.comm));
	put(&record, sizeof(record));
	put(stack.at, stack.count);
}

WRAP(opd_counts_add);
void wrap_opd_counts_add(struct opd_counts *counts,
			 const struct opd_sample *sample)
{
	if (wanted && sample->thread) {
		put_sample(sample);
		if (!--wanted)
			kill(getpid(), SIGTERM);
	}
	kernel_address = stack.count = 0;
	real_opd_counts_add(counts, sample);
}
