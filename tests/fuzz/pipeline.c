// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/fuzz/pipeline.h"

#include "daemon/collect/perf.h"
#include "daemon/counts.h"
#include "daemon/jit/jit.h"
#include "libutil/clock.h"

#define RING_BYTES 16384

static const struct op_settings settings = { .separate = OP_SEPARATE_THREAD |
							 OP_SEPARATE_CPU };
static struct opd_pipeline pipeline;
static struct odb_ledger ledger;
static uint64_t samples[OPD_EVENTS_MAX];

const struct opd_pipeline *fuzz_pipeline_open(void)
{
	struct opd_opener *opener = opd_opener_new(-1, "no session");
	struct opd_images *images = opd_images_new(&settings.images);

	ledger = (struct odb_ledger){ 0 };
	pipeline = (struct opd_pipeline){
		.opener = opener,
		.images = images,
		.threads = opd_threads_new(opener),
		.jit = opd_jit_new(images, opener, &fuzz_warnings),
		.counts = opd_counts_new(images, settings.separate, &ledger,
					 samples),
		.ledger = &ledger,
		.log = &fuzz_warnings,
		.user = &fuzz_warnings,
	};
	fuzz_must(opd_kernel_new(images, opener, &settings, &fuzz_warnings,
				 &pipeline.kernel));
	return &pipeline;
}

bool fuzz_pipeline_flush(const struct opd_collector *collector)
{
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	assert(ledger.taken == ledger.stored + odb_ledger_lost(&ledger));
	fuzz_must(odb_writer_open_memory(&writer));
	fuzz_must(opd_counts_store(pipeline.counts, writer, collector->events,
				   FUZZ_EPOCH_MS, op_wall_ms()));
	fuzz_must(odb_writer_commit(writer, &ledger));
	return ledger.stored;
}

void fuzz_pipeline_close(void)
{
	opd_counts_free(pipeline.counts);
	opd_jit_free(pipeline.jit);
	opd_threads_free(pipeline.threads);
	opd_kernel_free(pipeline.kernel);
	opd_images_free(pipeline.images);
	opd_opener_free(pipeline.opener);
	pipeline = (struct opd_pipeline){ 0 };
}

FUZZ_REPLACE(opd_perf_check_rights);
struct op_error *fake_opd_perf_check_rights(struct opd_perf *perf)
{
	for (uint64_t id = 0; id < perf->config.event_count; id++) {
		perf->records[id] = opd_event_record(&perf->events[id].event);
		assert(op_map_put(&perf->by_id, &id, sizeof(id),
				  &perf->events[id]));
	}
	perf->waits.stacks = true;
	return NULL;
}

/* Its second record is the first to wrap. */
static void map_ring(struct opd_perf_ring *ring)
{
	assert(opd_perf_ring_map(ring, FUZZ_DEVICE, RING_BYTES) == 0);
	ring->control->data_head = ring->control->data_tail = ring->head =
		ring->tail = ring->freed = 8 * RING_BYTES - 64;
}

FUZZ_REPLACE(opd_perf_add_cpus);
struct op_error *fake_opd_perf_add_cpus(struct opd_perf *perf)
{
	for (int number = 0; number < FUZZ_CPUS; number++) {
		struct opd_perf_cpu cpu = { .number = number };

		map_ring(&cpu.samples);
		map_ring(&cpu.side.ring);
		if (perf->relay)
			cpu.lane = opd_relay_add(perf->relay, &cpu.samples);
		if (perf->config.off_cpu) {
			map_ring(&cpu.switches.ring);
			map_ring(&cpu.wait_stacks);
			cpu.wait_lane =
				opd_relay_add(perf->relay, &cpu.wait_stacks);
		}
		assert(op_vec_push(&perf->cpus, cpu));
	}
	return NULL;
}

FUZZ_REPLACE(opd_perf_attach_system);
struct op_error *fake_opd_perf_attach_system(struct opd_perf *perf)
{
	(void)perf;
	return NULL;
}

FUZZ_REPLACE(opd_perf_follow_hotplug);
bool fake_opd_perf_follow_hotplug(struct opd_perf *perf, uint64_t now_ns)
{
	(void)perf, (void)now_ns;
	return false;
}
