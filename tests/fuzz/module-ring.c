// SPDX-License-Identifier: GPL-2.0-or-later
/* The module's rings. An input is their bytes, of which each CPU gets a part.
 */
#include <sys/eventfd.h>

#include "daemon/collect/module-rings.h"
#include "daemon/collect/module-sample.h"
#include "daemon/unwind/machine.h"
#include "daemon/waits.h"
#include "tests/fuzz/pipeline.h"

#define RING_BYTES 2048
#define NEXT_CPU "next CPU"
#define STACK 0x70000000

static void fill_ring(struct oprofile_ring *control, struct odb_cursor in)
{
	size_t size = OP_MIN(odb_cursor_left(&in), RING_BYTES) & ~7U;

	fuzz_take(&in, (char *)control + getpagesize(), size);
	control->ledger.head = size;
	control->ledger.taken = size / sizeof(struct oprofile_sample);
}

/* Each record is passed on by itself, so that a read beyond it shows. */
static void read_rings(struct opd_module_sink *sink, struct odb_cursor in)
{
	struct opd_module_rings *rings =
		opd_module_rings_new(FUZZ_CPUS, RING_BYTES);
	const struct oprofile_sample *record;
	uint32_t cpu;

	fuzz_must(opd_module_rings_map(rings, FUZZ_DEVICE, FUZZ_CPUS));
	for (cpu = 0; cpu < FUZZ_CPUS; cpu++)
		fill_ring(fuzz_rings[cpu], fuzz_take_until(&in, NEXT_CPU));
	opd_module_rings_begin(rings);
	while ((record = opd_module_rings_next(rings, &cpu))) {
		OP_AUTO(free)
		void *copy =
			fuzz_copy(odb_cursor_of(record, record->record.size));

		opd_module_sink_add(sink, copy, cpu);
	}
	opd_module_rings_end(rings, sink->pipeline->ledger);
	opd_module_rings_free(rings);
}

/* The first byte chooses between flat samples, stacks, and those with waits. */
static bool run_module_ring(struct odb_cursor in)
{
	struct odb_event events[OPD_EVENTS_MAX] = { { .name = "TIMER" } };
	struct opd_collector collector = { .events = events, .event_count = 1 };
	struct opd_module_sink sink = { .pipeline = fuzz_pipeline_open(),
					.collector = &collector };
	OP_AUTO(close) int device = eventfd(0, EFD_CLOEXEC);
	uint8_t mode;

	fuzz_take(&in, &mode, 1);
	sink.files = opd_module_files_new(sink.pipeline->images, 4);
	if (mode % 3 >= 1)
		fuzz_must(opd_module_stacks_open(sink.pipeline, 16, device,
						 &sink.stacks));
	if (mode % 3 == 2)
		opd_waits_add_events(&collector, NULL);
	read_rings(&sink, in);

	bool any = fuzz_pipeline_flush(&collector);
	opd_module_sink_release(&sink);
	fuzz_pipeline_close();
	return any;
}

struct stack {
	struct oprofile_stack head;
	uint64_t callers[2], registers[OPROFILE_STACK_REGISTERS];
	struct oprofile_piece piece;
	uint64_t words[4];
};

static void add_sample(struct odb_bytes *out, uint8_t code, uint16_t flags)
{
	static const struct oprofile_wait wait = { FUZZ_START_NS - 9000,
						   FUZZ_START_NS - 4000, 5000,
						   4000 };
	static const struct stack stack = {
		{ 0, 2, OPROFILE_STACK_REGISTERS, 1, 0x1000 },
		{ -4096, -8192 },
		{ [OPD_FP] = STACK, [OPD_SP] = STACK },
		{ STACK, sizeof(stack.words) },
		{ STACK + 16, 0x1010, 0, 0x1020 },
	};
	size_t waits = flags & OPROFILE_SAMPLE_WAIT ? sizeof(wait) : 0;
	size_t stacks = flags & OPROFILE_SAMPLE_STACK ? sizeof(stack) : 0;
	const struct oprofile_sample sample = {
		{ OPROFILE_RECORD_SAMPLE, sizeof(sample) + waits + stacks },
		.time_ns = FUZZ_START_NS,
		.offset = 0x1000,
		.tid = 7,
		.tgid = 7,
		.code = code,
		.flags = flags,
		.comm = "a",
	};

	odb_bytes_add(out, &sample, sizeof(sample));
	odb_bytes_add(out, &wait, waits);
	odb_bytes_add(out, &stack, stacks);
}

static void seed_module_ring(void)
{
	static const uint16_t flags[] = { 0, OPROFILE_SAMPLE_STACK,
					  OPROFILE_SAMPLE_STACK |
						  OPROFILE_SAMPLE_WAIT };

	for (size_t mode = 0; mode < OP_COUNT(flags); mode++) {
		struct odb_bytes seed = { 0 };

		odb_bytes_varint(&seed, mode);
		add_sample(&seed, OPROFILE_CODE_ANONYMOUS, flags[mode]);
		add_sample(&seed, OPROFILE_CODE_FILE, 0);
		odb_bytes_add(&seed, NEXT_CPU, strlen(NEXT_CPU));
		add_sample(&seed, OPROFILE_CODE_KERNEL, flags[mode]);
		fuzz_seed_bytes(&seed);
	}
}

const struct fuzz_target fuzz_module_ring = { "module-ring", run_module_ring,
					      seed_module_ring };
