/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks perf_event for what a stack is made from, and finds it in a sample. */
#include <asm/perf_regs.h>
#include <string.h>

#include "daemon/collect/perf.h"
#include "libutil/clock.h"
#include "libutil/file.h"

/* The kernel takes off what would not fit in a record. */
#define STACK_BYTES (UINT16_MAX & ~7)
#define EXEC_NS (100 * OP_NS_PER_MS)

/* Of each register, by DWARF's number, its place in a sample. */
#ifdef __x86_64__
#define REGISTER_MASK \
	(((2ULL << PERF_REG_X86_IP) - 1) | 0xffULL << PERF_REG_X86_R8)
#define PC_AT PERF_REG_X86_IP
#define SP_AT PERF_REG_X86_SP
static const uint8_t wide_at[] = { 0, 3,  2,  1,  4,  5,  6,  7,
				   9, 10, 11, 12, 13, 14, 15, 16 };
static const uint8_t narrow_at[] = { 0, 2, 3, 1, 7, 6, 4, 5 };
#else
#define REGISTER_MASK ((2ULL << PERF_REG_ARM64_PC) - 1)
#define PC_AT PERF_REG_ARM64_PC
#define SP_AT PERF_REG_ARM64_SP
static const uint8_t wide_at[] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
				   11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
				   22, 23, 24, 25, 26, 27, 28, 29, 30, 31 };
static const uint8_t narrow_at[] = { 0, 1, 2,  3,  4,  5,  6, 7,
				     8, 9, 10, 11, 12, 31, 30 };
#endif

size_t opd_perf_longest_chain(size_t depth)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read("/proc/sys/kernel/perf_event_max_stack", 64,
				   &text, NULL));
	/* One more tells a chain that is cut from one that just fits. */
	return OP_MIN(text ? strtoul(text, NULL, 10) : PERF_MAX_STACK_DEPTH,
		      depth + 1);
}

void opd_perf_ask_for_registers(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_regs_user = REGISTER_MASK;
}

void opd_perf_ask_for_stacks(const struct opd_perf *perf,
			     struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
	attr->exclude_callchain_user = 1;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->sample_max_stack = perf->longest_chain;
	attr->sample_stack_user = STACK_BYTES;
	opd_perf_ask_for_registers(attr);
}

struct opd_record_parts
opd_perf_split_record(const struct perf_event_header *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		return (struct opd_record_parts){ record->size, 0 };

	const uint64_t *chain =
		(const uint64_t *)((const struct opd_perf_sample *)record + 1);
	const uint64_t *abi = chain + 1 + *chain;
	const uint64_t *room =
		abi + 1 + (*abi ? __builtin_popcountll(REGISTER_MASK) : 0);
	const char *stack = (const char *)(room + 1);
	uint64_t used = 0;

	/* The room need not be of whole words. */
	if (*room)
		memcpy(&used, stack + *room, sizeof(used));
	return (struct opd_record_parts){ stack - (const char *)record, used };
}

/* The words of a sample, in which all sizes are the kernel's own. */
static const uint64_t *take_chain(const struct opd_perf *perf,
				  const struct opd_perf_sample *record,
				  struct opd_capture *capture)
{
	const uint64_t *at = (const uint64_t *)(record + 1);
	const uint64_t *end = at + 1 + *at;

	for (at++; at < end && *at >= (uint64_t)PERF_CONTEXT_MAX;)
		at++;
	if ((size_t)(end - at) >= perf->longest_chain)
		capture->kernel_cut = OPD_CUT_DEPTH;
	else if (at == end)
		capture->kernel_cut = OPD_CUT_KERNEL;
	if (at < end && *at == record->address)
		at++;
	capture->callers = at;
	capture->caller_count = end - at;
	return end;
}

static void take_registers(const uint64_t *values, struct opd_snapshot *user)
{
	const uint8_t *at = user->narrow ? narrow_at : wide_at;
	size_t count = user->narrow ? sizeof(narrow_at) : sizeof(wide_at);

	user->pc = values[PC_AT];
	user->known = (1ULL << count) - 1;
	for (size_t i = 0; i < count; i++)
		user->registers[i] = values[at[i]];
}

/* False if the thread never runs user code, as io_uring's workers do not. */
static bool take_user(const uint64_t *at, struct opd_snapshot *user,
		      struct opd_stack_piece *piece)
{
	uint64_t abi = *at++;
	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return false;

	user->narrow = abi == PERF_SAMPLE_REGS_ABI_32;
	take_registers(at, user);
	piece->address = at[SP_AT];
	return user->pc || piece->address;
}

void opd_perf_trace(struct opd_perf *perf, struct opd_live_process *process,
		    const struct opd_perf_sample *record,
		    struct opd_sample *sample)
{
	struct opd_stack_piece piece = { 0 };
	struct opd_snapshot user = { .pieces = &piece, .piece_count = 1 };
	struct opd_capture capture = {
		.in_kernel =
			(record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
			PERF_RECORD_MISC_USER,
		.process = process,
		.program = process->exec_ns,
	};

	piece.bytes = opd_relay_stack(perf->relay, &piece.size);
	if (take_user(take_chain(perf, record, &capture), &user, &piece) &&
	    process->program_state != OPD_PROGRAM_KERNEL)
		capture.user = &user;
	/* A precise event reports an instruction that the registers are past.
	 */
	if (!capture.in_kernel && user.pc != record->address)
		capture.user = NULL;
	/* In exec, the registers are those of a program that has gone. */
	if (!piece.size && record->time_ns - process->exec_ns < EXEC_NS)
		capture.process = NULL;

	for (const unsigned char *used = NULL; used != piece.bytes;) {
		used = piece.bytes;
		opd_tracer_trace(&perf->tracer, &capture, sample);
		piece.bytes = opd_relay_stack(perf->relay, &piece.size);
	}
}

void opd_perf_copy_registers(const struct opd_perf_sample *record,
			     struct opd_perf_registers *ret)
{
	const uint64_t *abi = (const uint64_t *)(record + 1);

	ret->abi = *abi;
	if (*abi)
		memcpy(ret->values, abi + 1,
		       __builtin_popcountll(REGISTER_MASK) * sizeof(*abi));
}

void opd_perf_user_place(const struct opd_perf_registers *registers,
			 uint64_t *pc, uint64_t *sp)
{
	*pc = registers->abi ? registers->values[PC_AT] : 0;
	*sp = registers->abi ? registers->values[SP_AT] : 0;
}

struct opd_site *opd_perf_user_site(struct opd_perf *perf,
				    const struct opd_waiter *waiter,
				    const void *bytes, size_t size)
{
	struct opd_live_thread *thread = opd_waiter_thread(perf, waiter);
	struct opd_stack_piece piece = { .bytes = bytes, .size = size };
	struct opd_snapshot user = { .pieces = &piece, .piece_count = 1 };
	if (!thread ||
	    !take_user((const uint64_t *)&waiter->registers, &user, &piece))
		return NULL;

	const struct opd_perf_sample record = {
		.header.misc = PERF_RECORD_MISC_USER,
		.address = user.pc,
		.time_ns = waiter->began_ns,
	};
	const struct opd_capture capture = {
		.user = &user,
		.process = thread->process,
		.program = thread->process->exec_ns,
	};
	struct opd_sample sample;
	if (!opd_perf_place(perf, thread, &record, &sample))
		return NULL;
	opd_tracer_trace(&perf->tracer, &capture, &sample);
	return opd_site_new(&sample);
}
