// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * perf_event's rings. Only the kernel can write to them, so a record's sizes
 * agree with each other and time goes forward. All else is the input's, which
 * is a series of varints: a mode, and then each record's struct step and body.
 */
#include "daemon/collect/perf.h"
#include "libutil/clock.h"
#include "tests/fuzz/pipeline.h"

#define STACK 0x70000000
#define WORDS_MAX 32

enum mode {
	STACKS = 1,
	WAITS = 2,
	OVERLAPPING = 4
};

enum kind {
	SAMPLE,
	WAIT_STACK,
	REGISTERS,
	MAP,
	NAME,
	FORK,
	EXIT,
	SWITCH,
	LOST_SWITCHES,
	LOST_SAMPLES,
	THROTTLE,
	UNTHROTTLE,
	DRAIN,
	KINDS
};

struct step {
	uint64_t kind, cpu, misc, delay_us, tgid, tid;
};

#define RING(name) offsetof(struct opd_perf_cpu, name)

/*
 * A letter for each part of a record: pids, a word, half of one, the time, a
 * string, a chain, registers, a stack. Those of stacks are left out where none
 * are recorded.
 */
static const struct layout {
	uint32_t type;
	size_t ring;
	const char *parts;
} layouts[KINDS] = {
	[SAMPLE] = { PERF_RECORD_SAMPLE, RING(samples), "wwptCRS" },
	[WAIT_STACK] = { PERF_RECORD_SAMPLE, RING(wait_stacks), "wwptCRS" },
	[REGISTERS] = { PERF_RECORD_SAMPLE, RING(switches.ring), "wwptR" },
	[MAP] = { PERF_RECORD_MMAP2, RING(side.ring), "pwwwwwwwsptw" },
	[NAME] = { PERF_RECORD_COMM, RING(side.ring), "psptw" },
	[FORK] = { PERF_RECORD_FORK, RING(side.ring), "hhhhtptw" },
	[EXIT] = { PERF_RECORD_EXIT, RING(side.ring), "hhhhtptw" },
	[SWITCH] = { PERF_RECORD_SWITCH, RING(switches.ring), "ptw" },
	[LOST_SWITCHES] = { PERF_RECORD_LOST, RING(switches.ring), "wwptw" },
	[LOST_SAMPLES] = { PERF_RECORD_LOST, RING(samples), "wwptw" },
	[THROTTLE] = { PERF_RECORD_THROTTLE, RING(samples), "twwptw" },
	[UNTHROTTLE] = { PERF_RECORD_UNTHROTTLE, RING(samples), "twwptw" },
};

static uint64_t add_number(struct odb_bytes *out, uint64_t value, size_t size)
{
	odb_bytes_add(out, &value, size);
	return value;
}

static void copy_words(struct odb_bytes *out, struct odb_cursor *in,
		       size_t count)
{
	while (count--)
		add_number(out, odb_take_varint(in), 8);
}

static void add_string(struct odb_bytes *out, struct odb_cursor *in)
{
	OP_AUTO(free) char *text = fuzz_text(odb_take_sized(in));

	odb_bytes_add(out, text, strlen(text));
	add_number(out, 0, 8 - out->count % 8);
}

static size_t register_count(void)
{
	struct perf_event_attr attr = { 0 };

	opd_perf_ask_for_registers(&attr);
	return __builtin_popcountll(attr.sample_regs_user);
}

/* The room, its bytes, and how many of them are used. */
static void add_stack(struct odb_bytes *out, struct odb_cursor *in)
{
	uint64_t room = add_number(out, odb_take_varint(in) % WORDS_MAX * 8, 8);

	copy_words(out, in, room / 8);
	if (room)
		add_number(out, odb_take_varint(in) % (room + 1), 8);
}

static void add_part(struct odb_bytes *out, struct odb_cursor *in,
		     const struct step *step, char part)
{
	switch (part) {
	case 'p':
		add_number(out, step->tgid, 4);
		add_number(out, step->tid, 4);
		break;
	case 'h':
	case 'w':
		add_number(out, odb_take_varint(in), part == 'w' ? 8 : 4);
		break;
	case 't':
		add_number(out, fuzz_now_ns, 8);
		break;
	case 's':
		add_string(out, in);
		break;
	case 'C':
		copy_words(out, in,
			   add_number(out, odb_take_varint(in) % WORDS_MAX, 8));
		break;
	case 'R':
		if (add_number(out, odb_take_varint(in) % 3, 8))
			copy_words(out, in, register_count());
		break;
	default:
		add_stack(out, in);
	}
}

/* As the kernel does, this drops a record for which there is no room. */
static void publish(const struct opd_perf_ring *ring,
		    const struct odb_bytes *record)
{
	struct perf_event_mmap_page *control = ring->control;
	if (!control ||
	    control->data_head + record->count - control->data_tail >
		    ring->size)
		return;

	for (size_t i = 0; i < record->count; i += 8)
		memcpy((char *)ring->data +
			       (control->data_head + i) % ring->size,
		       record->at + i, 8);
	control->data_head += record->count;
}

static void write_record(struct opd_perf *perf, const struct step *step,
			 struct odb_cursor *in)
{
	const struct layout *layout = &layouts[step->kind % KINDS];
	const char *cpu = (char *)&perf->cpus.at[step->cpu % FUZZ_CPUS];
	OP_AUTO(odb_bytes_release) struct odb_bytes record = { 0 };

	add_number(&record, 0, sizeof(struct perf_event_header));
	for (const char *part = layout->parts; *part; part++)
		if (perf->config.stack_depth || !strchr("CRS", *part))
			add_part(&record, in, step, *part);
	*(struct perf_event_header *)record.at =
		(struct perf_event_header){ layout->type, step->misc,
					    record.count };
	publish((const void *)(cpu + layout->ring), &record);
}

static void take_step(struct opd_perf *perf, struct odb_cursor *in)
{
	struct step step;
	uint64_t numbers[sizeof(step) / sizeof(uint64_t)];

	for (size_t i = 0; i < OP_COUNT(numbers); i++)
		numbers[i] = odb_take_varint(in);
	memcpy(&step, numbers, sizeof(step));
	fuzz_now_ns += step.delay_us % (1 << 26) * 1000;
	if (step.kind % KINDS == DRAIN)
		fuzz_must(perf->collector.ops->drain(&perf->collector,
						     step.misc & 1));
	else
		write_record(perf, &step, in);
}

static bool run_perf_ring(struct odb_cursor in)
{
	const struct op_event events[] = { op_event_timer(100),
					   op_event_timer(10) };
	uint64_t mode = odb_take_varint(&in);
	const struct opd_collector_config config = {
		.events = events,
		.event_count = OP_COUNT(events),
		.stack_depth = mode & (STACKS | WAITS) ? 16 : 0,
		.off_cpu = mode & WAITS,
	};
	struct opd_collector *collector = NULL;

	fuzz_must(opd_perf_open(fuzz_pipeline_open(), &config, &collector));

	struct opd_perf *perf =
		OP_CONTAINER_OF(collector, struct opd_perf, collector);
	perf->overlapping = mode & OVERLAPPING;
	fuzz_must(collector->ops->start(collector));
	while (odb_cursor_left(&in))
		take_step(perf, &in);
	fuzz_now_ns += OP_NS_PER_MS;
	fuzz_must(collector->ops->stop(collector));
	fuzz_must(collector->ops->drain(collector, true));

	bool any = fuzz_pipeline_flush(collector);
	collector->ops->close(collector);
	fuzz_pipeline_close();
	return any;
}

static void add_numbers(struct odb_bytes *out, const uint64_t *numbers,
			size_t count)
{
	while (count--)
		odb_bytes_varint(out, *numbers++);
}

#define ADD(out, ...)                                 \
	add_numbers(out, (uint64_t[]){ __VA_ARGS__ }, \
		    OP_COUNT(((uint64_t[]){ __VA_ARGS__ })))
/* A record of thread 7. The rest of the arguments are its body. */
#define ADD_RECORD(out, kind, misc, ...) \
	ADD(out, kind, 0, misc, 3000, 7, 7, __VA_ARGS__)

/* Every register has the address of both the code and the stack. */
static void add_registers(struct odb_bytes *out)
{
	ADD(out, PERF_SAMPLE_REGS_ABI_64);
	for (size_t i = 0; i < register_count(); i++)
		ADD(out, STACK);
}

static void add_sample(struct odb_bytes *out, enum kind kind, bool in_kernel,
		       bool stack)
{
	ADD_RECORD(out, kind,
		   in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		   0, in_kernel ? -4096 : STACK);
	if (!stack)
		return;
	ADD(out, 3, PERF_CONTEXT_KERNEL, -4096, -8192);
	add_registers(out);
	ADD(out, 4, STACK + 16, STACK + 1, 0, STACK + 2, 32);
}

static void add_wait(struct odb_bytes *out, bool stack)
{
	ADD_RECORD(out, REGISTERS, 0, 0, -4096);
	add_registers(out);
	if (stack)
		add_sample(out, WAIT_STACK, true, true);
	ADD_RECORD(out, SWITCH, PERF_RECORD_MISC_SWITCH_OUT, 0);
	ADD_RECORD(out, SWITCH, 0, 0);
}

static void seed_perf_ring(void)
{
	for (enum mode mode = 0; mode <= WAITS; mode++) {
		struct odb_bytes seed = { 0 };

		ADD(&seed, mode);
		ADD_RECORD(&seed, FORK, 0, 7, 1, 7, 1, 0);
		ADD_RECORD(&seed, NAME, PERF_RECORD_MISC_COMM_EXEC, 1, 'a', 0);
		ADD_RECORD(&seed, MAP, 0, 0x1000, 0x1000, 0, 8, 99, 0, 5, 2,
			   '/', 'a', 0);
		ADD_RECORD(&seed, MAP, 0, STACK, 0x1000, 0, 0, 0, 0, 5, 6, '/',
			   '/', 'a', 'n', 'o', 'n', 0);
		add_sample(&seed, SAMPLE, false, mode);
		add_sample(&seed, SAMPLE, true, mode);
		ADD_RECORD(&seed, THROTTLE, 0, 0, 0, 0);
		ADD_RECORD(&seed, UNTHROTTLE, 0, 0, 0, 0);
		if (mode == WAITS) {
			add_wait(&seed, true);
			add_wait(&seed, false);
		}
		ADD_RECORD(&seed, EXIT, 0, 7, 1, 7, 1, 0);
		fuzz_seed_bytes(&seed);
	}
}

const struct fuzz_target fuzz_perf_ring = { "perf-ring", run_perf_ring,
					    seed_perf_ring };
