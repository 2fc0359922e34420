/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The collector that samples through perf_event. */
#include "daemon/collect/perf.h"

#include "libutil/clock.h"

static struct opd_perf *perf_of(struct opd_collector *collector)
{
	return OP_CONTAINER_OF(collector, struct opd_perf, collector);
}

/* A fork that is under way copies the old state, so a tree is told twice. */
static struct op_error *switch_samples(struct opd_perf *perf, bool on)
{
	if (perf->config.target)
		OP_TRY(opd_perf_switch(perf, false, on));
	return opd_perf_switch(perf, false, on);
}

/* The maps are complete before the first sample is taken. */
static struct op_error *start_system(struct opd_perf *perf)
{
	opd_perf_drain(perf);
	OP_TRY(opd_perf_switch(perf, true, true));
	opd_perf_read_maps(perf);
	OP_TRY(switch_samples(perf, true));
	perf->sampling = true;
	perf->hotplug_checked_ns = 0;
	if (opd_perf_follow_hotplug(perf, op_monotonic_ns()))
		opd_perf_read_maps(perf);
	opd_perf_waits_start(perf);
	return NULL;
}

static struct op_error *perf_start(struct opd_collector *collector)
{
	struct opd_perf *perf = perf_of(collector);

	if (perf->sampling)
		return NULL;
	if (!perf->config.target)
		return start_system(perf);
	if (!perf->awaits_exec)
		OP_TRY(switch_samples(perf, true));
	perf->awaits_exec = false;
	perf->sampling = true;
	opd_perf_waits_start(perf);
	return NULL;
}

static struct op_error *perf_stop(struct opd_collector *collector)
{
	struct opd_perf *perf = perf_of(collector);

	opd_perf_waits_settle(perf, true);
	OP_TRY(switch_samples(perf, false));
	perf->sampling = perf->awaits_exec = false;
	return perf->config.target ? NULL : opd_perf_switch(perf, true, false);
}

/* No descriptor of a profiled file is ever kept, so there is none to close. */
static struct op_error *perf_drain(struct opd_collector *collector, bool settle)
{
	if (settle)
		opd_perf_waits_settle(perf_of(collector), false);
	opd_perf_drain(perf_of(collector));
	if (settle)
		opd_perf_count_missed(perf_of(collector));
	return NULL;
}

static void perf_busy(struct opd_collector *collector, bool busy)
{
	opd_perf_pace_busy(perf_of(collector), busy);
}

static bool perf_target_is_gone(struct opd_collector *collector)
{
	return opd_perf_tree_is_gone(perf_of(collector));
}

static void free_perf(struct opd_perf *perf)
{
	opd_perf_waits_close(perf);
	opd_perf_remove_cpus(perf);
	opd_relay_close(perf->relay);
	op_map_release(&perf->by_id, NULL);
	opd_tracer_release(&perf->tracer);
	opd_maps_release(&perf->maps);
	opd_image_put(perf->vsyscall);
	op_close(&perf->hotplug_fd);
	op_close(&perf->pace.timer_fd);
	op_close(&perf->pace.sideband_fd);
	op_close(&perf->collector.fd);
	free(perf);
}
OP_DEFINE_AUTO(struct opd_perf, free_perf)

static void perf_close(struct opd_collector *collector)
{
	free_perf(perf_of(collector));
}

static const struct opd_collector_ops perf_ops = {
	.name = "perf",
	.start = perf_start,
	.stop = perf_stop,
	.drain = perf_drain,
	.busy = perf_busy,
	.target_is_gone = perf_target_is_gone,
	.close = perf_close,
};

static struct opd_perf *new_perf(const struct opd_pipeline *pipeline,
				 const struct opd_collector_config *config)
{
	struct opd_perf *perf = calloc(1, sizeof(*perf));
	if (!perf)
		return NULL;

	perf->collector =
		(struct opd_collector){ .ops = &perf_ops,
					.fd = -1,
					.events = perf->records,
					.event_count = config->event_count };
	perf->pipeline = *pipeline;
	perf->config = *config;
	for (size_t i = 0; i < config->event_count; i++)
		perf->events[i].event = config->events[i];
	perf->awaits_exec = config->start_on_exec;
	perf->hotplug_fd = perf->pace.sideband_fd = perf->pace.timer_fd = -1;
	perf->waits.budget.timer_fd = -1;
	opd_maps_init(&perf->maps, pipeline->images, pipeline->opener,
		      opd_kernel_image(pipeline->kernel));
	perf->tracer.pipeline = &perf->pipeline;
	perf->tracer.maps = &perf->maps;
	perf->tracer.depth = config->stack_depth;
	if (config->stack_depth)
		perf->longest_chain =
			opd_perf_longest_chain(config->stack_depth);
	return perf;
}

struct op_error *opd_perf_open(const struct opd_pipeline *pipeline,
			       const struct opd_collector_config *config,
			       struct opd_collector **ret)
{
	OP_AUTO(free_perf) struct opd_perf *perf = new_perf(pipeline, config);
	if (!perf)
		return op_error_nomem();

	OP_TRY(opd_perf_check_rights(perf));
	OP_TRY(opd_perf_pace_open(perf));
	OP_TRY(opd_perf_waits_open(perf));
	if (config->stack_depth)
		OP_TRY(opd_relay_open(opd_perf_split_record, &perf->relay));
	OP_TRY(opd_perf_add_cpus(perf));
	OP_TRY(config->target ? opd_perf_attach_tree(perf) :
				opd_perf_attach_system(perf));
	opd_perf_tell_limits(perf);
	perf->opened = true;
	*ret = &OP_MOVE(perf)->collector;
	return NULL;
}
