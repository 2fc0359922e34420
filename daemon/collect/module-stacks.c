/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-stacks.h"

#include <string.h>
#include <sys/stat.h>

#include "daemon/collect/perf.h"

/* The inode of the initial pid namespace, which the kernel fixes. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

_Static_assert(OPROFILE_STACK_REGISTERS <= OPD_REGISTERS,
	       "the unwinder must have room for every register");

struct opd_module_stacks {
	struct opd_perf *perf;
	struct opd_snapshot user;
	struct opd_stack_piece pieces[OPROFILE_STACK_PIECES];
};

/* What is left of a record. */
struct cursor {
	const unsigned char *at;
	size_t left;
};

/* The module's pids are the initial namespace's, and perf_event's are ours. */
static struct op_error *check_namespace(void)
{
	struct stat st;

	if (stat("/proc/self/ns/pid", &st) < 0 ||
	    st.st_ino == INITIAL_PID_NAMESPACE)
		return NULL;
	return op_error_new(
		0, "use --collector=perf, or record from outside the container",
		"the module cannot record stacks from within a pid namespace");
}

struct op_error *opd_module_stacks_open(const struct opd_pipeline *pipeline,
					size_t depth, int device,
					struct opd_module_stacks **ret)
{
	const struct opd_collector_config config = { .ring_samples = 1 };
	struct opd_collector *collector;

	OP_TRY(check_namespace());

	struct op_error *err = opd_perf_open(pipeline, &config, &collector);
	if (err)
		return op_error_wrap(
			err,
			"cannot follow the address maps, which stacks need");

	struct opd_module_stacks *stacks = calloc(1, sizeof(*stacks));
	if (!stacks || opd_perf_watch(collector->fd, device)) {
		collector->ops->close(collector);
		free(stacks);
		return op_error_nomem();
	}
	stacks->perf = OP_CONTAINER_OF(collector, struct opd_perf, collector);
	stacks->perf->tracer.depth = depth;
	stacks->user.pieces = stacks->pieces;
	*ret = stacks;
	return NULL;
}

void opd_module_stacks_close(struct opd_module_stacks *stacks)
{
	if (stacks)
		stacks->perf->collector.ops->close(&stacks->perf->collector);
	free(stacks);
}

int opd_module_stacks_fd(const struct opd_module_stacks *stacks)
{
	return stacks->perf->collector.fd;
}

struct op_error *opd_module_stacks_follow(struct opd_module_stacks *stacks,
					  bool on)
{
	struct opd_collector *collector = &stacks->perf->collector;

	return on ? collector->ops->start(collector) :
		    collector->ops->stop(collector);
}

void opd_module_stacks_begin(struct opd_module_stacks *stacks)
{
	opd_perf_begin_round(stacks->perf);
}

void opd_module_stacks_end(struct opd_module_stacks *stacks, uint64_t time_ns)
{
	opd_perf_end_round(stacks->perf, time_ns);
}

/* NULL if there are not so many. */
static const void *take(struct cursor *cursor, uint64_t bytes)
{
	if (bytes > cursor->left || bytes % 8)
		return NULL;
	cursor->at += bytes;
	cursor->left -= bytes;
	return cursor->at - bytes;
}

static void take_pieces(struct opd_module_stacks *stacks, struct cursor *cursor,
			size_t count)
{
	struct opd_snapshot *user = &stacks->user;

	for (user->piece_count = 0; user->piece_count < count;) {
		const struct oprofile_piece *piece =
			take(cursor, sizeof(*piece));
		const unsigned char *bytes =
			piece ? take(cursor, piece->bytes) : NULL;
		if (!bytes)
			return;
		stacks->pieces[user->piece_count++] =
			(struct opd_stack_piece){ piece->address, piece->bytes,
						  bytes };
	}
}

/* NULL if @record has no stack, or a damaged one. Then come its *@words. */
static const struct oprofile_stack *
take_head(const struct oprofile_sample *record, struct cursor *cursor,
	  const uint64_t **words)
{
	*cursor = (struct cursor){ (const unsigned char *)(record + 1),
				   record->record.size - sizeof(*record) };
	if (record->flags & OPROFILE_SAMPLE_WAIT &&
	    !take(cursor, sizeof(struct oprofile_wait)))
		return NULL;

	const struct oprofile_stack *head = take(cursor, sizeof(*head));
	if (!(record->flags & OPROFILE_SAMPLE_STACK) || !head ||
	    head->nr_registers > OPROFILE_STACK_REGISTERS ||
	    head->nr_pieces > OPROFILE_STACK_PIECES)
		return NULL;

	*words = take(cursor, (head->nr_callers + head->nr_registers) *
				      sizeof(**words));
	return *words ? head : NULL;
}

/* Most stacks are one piece, and reading its size would be to wait for it. */
void opd_module_stacks_expect(const struct oprofile_sample *record)
{
	struct cursor rest;
	const uint64_t *words;
	if (!record || !take_head(record, &rest, &words) ||
	    !take(&rest, sizeof(struct oprofile_piece)))
		return;

	for (; (const unsigned char *)words < rest.at; words += 8)
		__builtin_prefetch(words);
	opd_unwind_expect(&(struct opd_stack_piece){ .size = rest.left,
						     .bytes = rest.at });
}

static bool take_stack(struct opd_module_stacks *stacks,
		       const struct oprofile_sample *record,
		       struct opd_capture *capture)
{
	struct cursor cursor;
	const uint64_t *words;
	const struct oprofile_stack *head = take_head(record, &cursor, &words);
	if (!head)
		return false;

	capture->callers = words;
	capture->caller_count = head->nr_callers;
	if (head->flags & OPROFILE_STACK_KERNEL_SHORT)
		capture->kernel_cut = OPD_CUT_KERNEL;
	capture->switching = head->flags & OPROFILE_STACK_SWITCHING;
	if (!head->nr_registers)
		return true;

	struct opd_snapshot *user = &stacks->user;
	user->pc = head->user_pc;
	user->narrow = head->flags & OPROFILE_STACK_32BIT;
	user->known = (1ULL << head->nr_registers) - 1;
	memcpy(user->registers, words + head->nr_callers,
	       head->nr_registers * sizeof(*words));
	take_pieces(stacks, &cursor, head->nr_pieces);
	user->expected = user->piece_count == 1;
	capture->user = user;
	return true;
}

/* No record tells of mremap(), but the module has seen what is really there. */
static bool is_refuted(struct opd_maps *maps, struct opd_live_process *process,
		       const struct oprofile_sample *record, uint64_t address)
{
	if (record->code != OPROFILE_CODE_FILE)
		return false;

	uint64_t offset;
	const struct opd_image *image = opd_maps_place(
		maps, process, record->time_ns, address, &offset);
	return image && image->record.kind != ODB_IMAGE_UNKNOWN &&
	       offset != record->offset;
}

/* NULL unless its map is that of the moment of @record. */
static struct opd_live_process *
find_process(struct opd_module_stacks *stacks,
	     const struct oprofile_sample *record)
{
	struct opd_perf *perf = stacks->perf;
	const struct opd_moment at = { record->time_ns, record->tgid,
				       record->tid };

	/* It was still being written while an earlier pass moved the maps on.
	 */
	if (at.time_ns < perf->mapped_ns)
		return NULL;
	opd_perf_read_until(perf, at.time_ns);

	struct opd_live_thread *thread = opd_maps_thread(&perf->maps, &at);
	if (!thread ||
	    is_refuted(&perf->maps, thread->process, record, stacks->user.pc))
		return NULL;
	return thread->process;
}

void opd_module_stacks_trace(struct opd_module_stacks *stacks,
			     const struct oprofile_sample *record,
			     struct opd_sample *sample)
{
	struct opd_capture capture = {
		.in_kernel = record->code == OPROFILE_CODE_KERNEL,
		.program = record->exec_id,
	};

	if (!take_stack(stacks, record, &capture))
		capture.kernel_cut = OPD_CUT_BYTES;
	if (capture.user)
		capture.process = find_process(stacks, record);
	opd_tracer_trace(&stacks->perf->tracer, &capture, sample);
}
