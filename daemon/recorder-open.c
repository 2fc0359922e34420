/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds a recorder's pipeline, chooses its collector, and frees both. */
#include <sys/resource.h>

#include "daemon/jit/jit.h"
#include "daemon/privilege/split.h"
#include "daemon/recorder-state.h"

#define STACKS_NICE (-10)

/* The classic sizes count samples: of each CPU's buffer, or of all together. */
static struct opd_collector_config
collector_config(const struct opd_recorder *recorder)
{
	const struct op_settings *settings = recorder->config->settings;
	uint64_t cpus = recorder->machine.cpu_count;
	struct opd_collector_config config = {
		.events = recorder->choice.events,
		.event_count = recorder->choice.count,
		.frequency_hz = settings->frequency_hz,
		.ring_samples = settings->cpu_buffer_size,
		.stack_depth = op_settings_stack_depth(settings),
		.off_cpu = settings->off_cpu,
		.target = recorder->config->target,
		.cgroup_fd = recorder->config->cgroup_fd,
		.start_on_exec = recorder->config->start_on_exec,
	};

	if (!config.ring_samples)
		config.ring_samples = (settings->buffer_size + cpus - 1) / cpus;

	/* The watershed is the room that is left when the daemon wakes. */
	uint64_t spare = (settings->buffer_watershed + cpus - 1) / cpus;
	if (spare && spare < config.ring_samples)
		config.wake_samples = config.ring_samples - spare;
	return config;
}

static struct op_error *open_collector(struct opd_recorder *recorder)
{
	const struct opd_collector_config config = collector_config(recorder);
	enum op_collector wanted = recorder->config->settings->collector;

	if (wanted == OP_COLLECTOR_MODULE && config.target)
		return op_error_new(0, "use --collector=perf with --pid",
				    "the module records only the whole system");
	if (wanted != OP_COLLECTOR_PERF && !config.target) {
		struct op_error *err = opd_module_open(
			&recorder->pipeline, &config, &recorder->collector);

		if (!err || wanted == OP_COLLECTOR_MODULE)
			return err;
		op_warn(recorder->config->user,
			op_error_wrap(err, "using perf_event, not the module"));
	}
	return opd_perf_open(&recorder->pipeline, &config,
			     &recorder->collector);
}

static struct op_error *open_events(struct opd_recorder *recorder)
{
	const struct op_settings *settings = recorder->config->settings;
	struct op_event *first = recorder->choice.events;
	OP_AUTO(op_error_free) struct op_error *why_timer = NULL;

	OP_TRY(op_events_choose(&settings->events, settings->frequency_hz,
				&recorder->choice, &why_timer));

	struct op_error *err = open_collector(recorder);
	if (err && !settings->events.count && !first->timer) {
		why_timer = op_error_wrap(err, "using the timer");
		*first = op_event_timer(settings->frequency_hz);
		err = open_collector(recorder);
	}
	OP_TRY(err);
	if (first->timer && recorder->choice.count == 1)
		recorder->machine.cpu.type = OP_CPU_TYPE_TIMER;
	op_warn(recorder->config->user, OP_MOVE(why_timer));
	return NULL;
}

bool opd_recorder_samples_kernel(const struct opd_recorder *recorder)
{
	const struct opd_collector *collector = recorder->collector;

	for (size_t i = 0; i < collector->event_count; i++)
		if (!collector->events[i].exclude_kernel)
			return true;
	return false;
}

static struct op_error *build_pipeline(struct opd_recorder *recorder,
				       struct opd_opener *opener)
{
	const struct op_settings *settings = recorder->config->settings;
	struct opd_pipeline *pipeline = &recorder->pipeline;

	pipeline->opener = opener;
	pipeline->ledger = &recorder->ledger;
	pipeline->log = &recorder->config->log->warnings;
	pipeline->user = recorder->config->user;
	pipeline->images = opd_images_new(&settings->images);
	pipeline->threads = opd_threads_new(opener);
	pipeline->jit = opd_jit_new(pipeline->images, opener, pipeline->log);
	pipeline->counts = opd_counts_new(pipeline->images, settings->separate,
					  &recorder->ledger,
					  recorder->health.samples);
	if (!pipeline->images || !pipeline->threads || !pipeline->jit ||
	    !pipeline->counts ||
	    (op_settings_stack_depth(settings) &&
	     !opd_images_keep_tables(pipeline->images)))
		return op_error_nomem();
	return opd_kernel_new(pipeline->images, opener, settings, pipeline->log,
			      &pipeline->kernel);
}

static struct op_error *start_copier(struct opd_recorder *recorder, uid_t owner)
{
	const struct opd_pipeline *pipeline = &recorder->pipeline;
	const struct opd_recorder_config *config = recorder->config;
	const struct opd_store store = {
		.dir = opd_opener_dir(pipeline->opener),
		.durable = config->durable,
		.budget.limit = config->lasting ? config->settings->max_size :
						  0,
	};

	OP_TRY(opd_copier_start(&store, geteuid() != owner, pipeline->log,
				&recorder->copier));
	recorder->upkeep = (struct opd_upkeep){
		.copier = recorder->copier,
		.log = config->log,
		.max_age_ms = config->settings->max_age_ms,
	};
	recorder->keeper = opd_images_keeper(pipeline->images);
	recorder->keeper->copier = recorder->copier;
	opd_images_keep_vdsos(pipeline->images);
	return NULL;
}

/* Each CPU takes descriptors, and under --pid so does each thread on each. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct op_error *opd_recorder_open(struct opd_opener *opener,
				   const struct opd_recorder_config *config,
				   struct opd_recorder **ret)
{
	OP_AUTO(opd_recorder_close)
	struct opd_recorder *recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return op_error_nomem();

	recorder->config = config;
	raise_descriptor_limit();
	opd_machine_read(&recorder->machine);
	OP_TRY(build_pipeline(recorder, opener));
	OP_TRY(open_events(recorder));
	if (opd_recorder_samples_kernel(recorder))
		opd_kernel_watch(recorder->pipeline.kernel);

	/* Stacks fill a ring within a second. Only root may do this. */
	if (op_settings_stack_depth(config->settings))
		setpriority(PRIO_PROCESS, 0, STACKS_NICE);

	uid_t owner = geteuid();
	OP_TRY(opd_drop_privilege());
	OP_TRY(start_copier(recorder, owner));
	*ret = OP_MOVE(recorder);
	return NULL;
}

void opd_recorder_close(struct opd_recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->collector)
		recorder->collector->ops->close(recorder->collector);
	opd_upkeep_halt(&recorder->upkeep);
	odb_writer_close(recorder->writer);
	if (recorder->config->lasting && recorder->copier)
		opd_reserve_release(opd_opener_dir(recorder->pipeline.opener));
	op_error_free(recorder->failure);
	opd_counts_free(recorder->pipeline.counts);
	opd_jit_free(recorder->pipeline.jit);
	opd_threads_free(recorder->pipeline.threads);
	opd_kernel_free(recorder->pipeline.kernel);
	opd_images_free(recorder->pipeline.images);
	opd_copier_free(recorder->copier);
	opd_idleness_begin(&recorder->idleness, 0);
	free(recorder);
}
