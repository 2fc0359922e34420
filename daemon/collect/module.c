/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The collector that reads oprofile.ko's device. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>

#include "daemon/collect/module-events.h"
#include "daemon/collect/module-rings.h"
#include "daemon/collect/module-sample.h"
#include "daemon/jit/jit.h"
#include "daemon/waits.h"
#include "libutil/clock.h"

/* Half of this lasts for the time between two flushes at 1,000 Hz. */
#define DEFAULT_RING_SAMPLES 10000
/* With stacks, rings are sized as if a sample took this much, within limits. */
#define STACK_SAMPLE_BYTES 8192
#define DEFAULT_STACK_RING_SAMPLES 1000
#define SMALLEST_STACK_RING (4ULL * OPROFILE_STACK_BYTES)
#define LARGEST_STACK_RING (32ULL << 20)

/* Waits are sampled as if the frequency were at least this. */
#define LEAST_WAIT_HZ 200
#define SHORT_PASS_NS (20 * OP_NS_PER_MS)
#define MOST_PASSES 4
/* For this long after news, more of it does not wake the recorder. */
#define NEWS_NS (250 * OP_NS_PER_MS)

#define RELOAD "run 'opcontrol --deinit', then 'opcontrol --init'"

struct module {
	struct opd_collector collector;
	int device;
	struct opd_module_events events;
	struct odb_event records[OPD_EVENTS_MAX];
	bool has_counters;
	uint64_t throttled_ns; /* how much of it the ledger has been given */
	struct opd_module_rings *rings;
	struct opd_module_sink sink;
	uint64_t news_ns; /* when there last was any */
	bool sampling;
};

static struct module *module_of(struct opd_collector *collector)
{
	return OP_CONTAINER_OF(collector, struct module, collector);
}

static struct op_error *get_info(int device, struct oprofile_info *info)
{
	if (ioctl(device, OPROFILE_IOC_INFO, info) < 0)
		return op_error_new(errno, RELOAD, "cannot query %s",
				    OPROFILE_DEVICE);
	if (info->version != OPROFILE_ABI_VERSION)
		return op_error_new(
			0, "install the module of this release, " RELOAD,
			"the loaded module has interface version %u, not %u",
			info->version, OPROFILE_ABI_VERSION);
	return NULL;
}

/* A CPU gets its ring when it is first online during sampling. */
static struct op_error *map_new_rings(struct module *module)
{
	struct oprofile_info info;

	OP_TRY(get_info(module->device, &info));
	return opd_module_rings_map(module->rings, module->device, info.rings);
}

static struct op_error *follow_maps(struct module *module, bool on)
{
	struct opd_module_stacks *stacks = module->sink.stacks;

	return stacks ? opd_module_stacks_follow(stacks, on) : NULL;
}

/* A counter's sample reaches its ring a moment after it is taken. */
static struct op_error *sync_counters(struct module *module)
{
	struct oprofile_sync sync;

	if (!module->has_counters)
		return NULL;
	if (ioctl(module->device, OPROFILE_IOC_SYNC, &sync) < 0)
		return op_error_new(errno, RELOAD,
				    "cannot read the module's counters");
	module->sink.pipeline->ledger->throttled_ns +=
		sync.throttled_ns - module->throttled_ns;
	module->throttled_ns = sync.throttled_ns;
	return NULL;
}

/*
 * The first news wakes the recorder. While more comes, it looks by the clock,
 * so that a storm of threads is no storm of wake-ups. With an older module,
 * whose ioctl fails, it always does.
 */
static void take_news(struct module *module, uint64_t now_ns)
{
	bool calm = now_ns >= module->news_ns + NEWS_NS;
	bool news = ioctl(module->device, OPROFILE_IOC_NEWS,
			  (unsigned long)calm) != 0;

	module->collector.misses_execs = news || !calm;
	if (news) {
		module->news_ns = now_ns;
		opd_jit_alert(module->sink.pipeline->jit);
	}
}

static struct op_error *read_rings(struct module *module)
{
	const struct opd_pipeline *pipeline = module->sink.pipeline;
	struct opd_module_stacks *stacks = module->sink.stacks;
	uint64_t began_ns = op_monotonic_ns();
	const struct oprofile_sample *record;
	uint32_t cpu;

	OP_TRY(sync_counters(module));
	take_news(module, began_ns);
	OP_TRY(map_new_rings(module));
	opd_module_rings_begin(module->rings);
	/* Only now is every cookie of this pass sure to have been made. */
	op_warn(pipeline->log,
		opd_module_files_fetch(module->sink.files, module->device));
	if (stacks)
		opd_module_stacks_begin(stacks);
	while ((record = opd_module_rings_next(module->rings, &cpu))) {
		if (stacks)
			opd_module_stacks_expect(
				opd_module_rings_peek(module->rings));
		opd_module_sink_add(&module->sink, record, cpu);
	}
	opd_module_rings_end(module->rings, pipeline->ledger);
	if (stacks)
		opd_module_stacks_end(stacks, began_ns);
	opd_module_files_sweep(module->sink.files, module->device, began_ns);
	return NULL;
}

/* The rings fill again during a long pass, as one that meets a large file. */
static struct op_error *make_room(struct module *module)
{
	for (int pass = 0; pass < MOST_PASSES; pass++) {
		uint64_t began_ns = op_monotonic_ns();

		opd_kernel_refresh(module->sink.pipeline->kernel);
		OP_TRY(read_rings(module));
		if (op_monotonic_ns() - began_ns < SHORT_PASS_NS)
			break;
	}
	return NULL;
}

/*
 * Has the module sample the waits in progress. A ring may not hold the stacks
 * of all threads at once. The last of them are left for the next pass.
 */
static struct op_error *settle_waits(struct module *module)
{
	if (!module->sampling || !module->events.wait_period_ns)
		return NULL;

	uint64_t now_ns = op_monotonic_ns();
	for (;;) {
		OP_TRY(make_room(module));
		if (ioctl(module->device, OPROFILE_IOC_WAITS, &now_ns) == 0)
			return NULL;
		if (errno != EAGAIN)
			return op_error_new(errno, RELOAD,
					    "cannot read the module's waits");
	}
}

/* Profiled files are closed at once, so only waits need to settle. */
static struct op_error *module_drain(struct opd_collector *collector,
				     bool settle)
{
	struct module *module = module_of(collector);

	if (settle)
		OP_TRY(settle_waits(module));
	return read_rings(module);
}

static struct op_error *module_stop(struct opd_collector *collector)
{
	struct module *module = module_of(collector);

	op_warn(module->sink.pipeline->log, settle_waits(module));
	if (ioctl(module->device, OPROFILE_IOC_STOP) < 0)
		return op_error_new(errno, NULL, "cannot stop the module");
	module->sampling = false;
	return follow_maps(module, false);
}

static struct op_error *module_start(struct opd_collector *collector)
{
	struct module *module = module_of(collector);

	if (module->sampling)
		return NULL;
	OP_TRY(follow_maps(module, true));
	module->sampling = true;

	struct op_error *err =
		opd_module_events_start(module->device, &module->events, 0);

	if (!err)
		err = map_new_rings(module);
	if (err)
		op_error_free(module_stop(collector));
	return err;
}

static void log_missed_time(const struct module *module)
{
	uint64_t ms = opd_module_rings_missed_ns(module->rings) / OP_NS_PER_MS;

	if (ms)
		op_warn(module->sink.pipeline->log,
			op_error_new(
				0, NULL,
				"%" PRIu64 " ms of CPU time had no samples: "
				"interrupts were off, or a virtual CPU was not running",
				ms));
}

static void module_close(struct opd_collector *collector)
{
	struct module *module = module_of(collector);

	if (module->rings)
		log_missed_time(module);
	opd_module_rings_free(module->rings);
	opd_module_sink_release(&module->sink);
	op_close(&module->device);
	free(module);
}

static const struct opd_collector_ops module_ops = {
	.name = "module",
	.start = module_start,
	.stop = module_stop,
	.drain = module_drain,
	.close = module_close,
};

static const char *open_remedy(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return "run as root, or record one program with operf";
	case EBUSY:
		return "stop the other recorder with 'opcontrol --shutdown', or use --collector=perf";
	default:
		return "load the module with 'opcontrol --init', or use --collector=perf";
	}
}

static uint64_t bytes_of(uint64_t samples)
{
	return OP_MIN(samples, OPROFILE_RING_MAX_BYTES) *
	       sizeof(struct oprofile_sample);
}

static uint32_t ring_size(uint64_t wanted)
{
	uint32_t bytes = getpagesize();

	while (bytes < wanted && bytes < OPROFILE_RING_MAX_BYTES)
		bytes *= 2;
	return bytes;
}

/* Waking early leaves most of a ring for while the recorder is busy. */
static struct oprofile_setup
fit_stack_rings(const struct opd_collector_config *config)
{
	uint64_t usual =
		config->event_count *
		OP_MAX(config->frequency_hz, DEFAULT_STACK_RING_SAMPLES);
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	/* With few CPUs, the recorder waits longest for one. */
	uint64_t samples = config->ring_samples ?:
				   cpus <= 2	? usual * 2 :
			   cpus <= 8		? usual :
						  usual / 2;
	uint64_t wanted =
		OP_MIN(samples, LARGEST_STACK_RING / STACK_SAMPLE_BYTES) *
		STACK_SAMPLE_BYTES;
	uint32_t bytes = ring_size(OP_MAX(wanted, SMALLEST_STACK_RING));

	return (struct oprofile_setup){
		.ring_bytes = bytes,
		.watermark_bytes = bytes / 16,
		.flags = OPROFILE_SETUP_STACKS,
	};
}

static struct oprofile_setup
fit_rings(const struct opd_collector_config *config)
{
	uint64_t wanted = bytes_of(
		config->ring_samples ?:
			config->event_count * OP_MAX(config->frequency_hz,
						     DEFAULT_RING_SAMPLES));
	uint32_t bytes = ring_size(wanted);
	uint32_t asked = OP_MIN(bytes_of(config->wake_samples), bytes / 4 * 3);

	return (struct oprofile_setup){
		.ring_bytes = bytes,
		.watermark_bytes = asked ?: bytes / 2,
	};
}

static struct op_error *set_up_stacks(struct module *module,
				      const struct oprofile_info *info,
				      size_t depth)
{
	if (!(info->setup_flags & OPROFILE_SETUP_STACKS))
		return op_error_new(
			0, "install the module of this release, " RELOAD,
			"the loaded module cannot record stacks");
	OP_TRY(opd_module_stacks_open(module->sink.pipeline, depth,
				      module->device, &module->sink.stacks));
	module->collector.fd = opd_module_stacks_fd(module->sink.stacks);
	return NULL;
}

static struct op_error *set_up(struct module *module,
			       const struct opd_collector_config *config)
{
	struct oprofile_setup setup = config->stack_depth ?
					      fit_stack_rings(config) :
					      fit_rings(config);
	int fd = open(OPROFILE_DEVICE, O_RDWR | O_CLOEXEC);
	struct oprofile_info info;

	if (fd < 0)
		return op_error_new(errno, open_remedy(errno), "cannot open %s",
				    OPROFILE_DEVICE);
	module->collector.fd = module->device = fd;
	OP_TRY(get_info(fd, &info));
	if (config->stack_depth)
		OP_TRY(set_up_stacks(module, &info, config->stack_depth));
	if (ioctl(fd, OPROFILE_IOC_SETUP, &setup) < 0)
		return op_error_new(errno, "choose another --cpu-buffer-size",
				    "the module refuses buffers of %u bytes",
				    setup.ring_bytes);
	if (module->has_counters || config->off_cpu)
		OP_TRY(opd_module_events_start(fd, &module->events,
					       OPROFILE_START_TRIAL));
	module->rings = opd_module_rings_new(info.cpus, setup.ring_bytes);
	module->sink.files = opd_module_files_new(module->sink.pipeline->images,
						  info.cookie_slots);
	return module->rings && module->sink.files ? NULL : op_error_nomem();
}

static struct op_error *check_config(const struct opd_collector_config *config)
{
	uint64_t limit_hz = OP_NS_PER_S / OPROFILE_TIMER_MIN_PERIOD_NS;

	if (config->target)
		return op_error_new(0,
				    "use --collector=perf for one process tree",
				    "the module records only the whole system");
	if (config->frequency_hz > limit_hz)
		return op_error_new(0, "choose a lower --frequency",
				    "the module takes at most %" PRIu64
				    " samples a second",
				    limit_hz);
	return NULL;
}

/* Waits get half as many samples as an event, at most. */
static uint64_t wait_period_ns(const struct opd_collector_config *config)
{
	return 2 * OP_NS_PER_S / OP_MAX(config->frequency_hz, LEAST_WAIT_HZ);
}

struct op_error *opd_module_open(const struct opd_pipeline *pipeline,
				 const struct opd_collector_config *config,
				 struct opd_collector **ret)
{
	OP_TRY(check_config(config));

	struct module *module = calloc(1, sizeof(*module));

	if (!module)
		return op_error_nomem();
	for (size_t i = 0; i < config->event_count; i++) {
		module->records[i] = opd_event_record(&config->events[i]);
		module->has_counters |= !config->events[i].timer;
	}
	module->device = -1;
	module->events.at = config->events;
	module->events.count = config->event_count;
	module->sink.collector = &module->collector;
	module->sink.pipeline = pipeline;
	module->collector = (struct opd_collector){
		.ops = &module_ops,
		.misses_execs = true,
		.fd = -1,
		.events = module->records,
		.event_count = config->event_count,
	};
	if (config->off_cpu) {
		module->events.wait_period_ns = wait_period_ns(config);
		opd_waits_add_events(&module->collector, NULL);
	}

	struct op_error *err = set_up(module, config);

	if (err) {
		module_close(&module->collector);
		return err;
	}
	opd_kernel_use_device(pipeline->kernel, module->device);
	*ret = &module->collector;
	return NULL;
}
