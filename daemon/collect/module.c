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
#include "libutil/clock.h"

/* Three quarters of this outlast the time between two flushes at 1,000 Hz. */
#define DEFAULT_RING_SAMPLES 10000

#define RELOAD "run 'opcontrol --deinit', then 'opcontrol --init'"

struct module {
	struct opd_collector collector;
	const struct op_event *events;
	struct odb_event records[OP_EVENTS_MAX];
	bool has_counters;
	uint64_t throttled_ns; /* how much of it the ledger has been given */
	struct opd_module_rings *rings;
	struct opd_module_sink sink;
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

	OP_TRY(get_info(module->collector.fd, &info));
	return opd_module_rings_map(module->rings, module->collector.fd,
				    info.rings);
}

static struct op_error *module_stop(struct opd_collector *collector)
{
	if (ioctl(collector->fd, OPROFILE_IOC_STOP) < 0)
		return op_error_new(errno, NULL, "cannot stop the module");
	module_of(collector)->sampling = false;
	return NULL;
}

static struct op_error *module_start(struct opd_collector *collector)
{
	struct module *module = module_of(collector);

	if (module->sampling)
		return NULL;
	OP_TRY(opd_module_events_start(collector->fd, module->events,
				       collector->event_count, 0));
	module->sampling = true;

	struct op_error *err = map_new_rings(module);

	if (err)
		op_error_free(module_stop(collector));
	return err;
}

/* A counter's sample reaches its ring a moment after it is taken. */
static struct op_error *sync_counters(struct module *module)
{
	struct oprofile_sync sync;

	if (!module->has_counters)
		return NULL;
	if (ioctl(module->collector.fd, OPROFILE_IOC_SYNC, &sync) < 0)
		return op_error_new(errno, RELOAD,
				    "cannot read the module's counters");
	module->sink.pipeline->ledger->throttled_ns +=
		sync.throttled_ns - module->throttled_ns;
	module->throttled_ns = sync.throttled_ns;
	return NULL;
}

/* Descriptors of profiled files are closed at once, so all is ever settled. */
static struct op_error *module_drain(struct opd_collector *collector,
				     bool settle)
{
	struct module *module = module_of(collector);
	const struct opd_pipeline *pipeline = module->sink.pipeline;
	const struct oprofile_sample *record;
	uint32_t cpu;

	(void)settle;
	OP_TRY(sync_counters(module));
	/* The module does not tell when a known program is run again. */
	opd_jit_alert(pipeline->jit);
	OP_TRY(map_new_rings(module));
	opd_module_rings_begin(module->rings);
	/* Only now is every cookie of this pass sure to have been made. */
	op_warn(pipeline->log,
		opd_module_files_fetch(module->sink.files, collector->fd));
	while ((record = opd_module_rings_next(module->rings, &cpu)))
		opd_module_sink_add(&module->sink, record, cpu);
	opd_module_rings_end(module->rings, pipeline->ledger);
	return NULL;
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
	op_close(&collector->fd);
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

static struct oprofile_setup
fit_rings(const struct opd_collector_config *config)
{
	uint64_t wanted = bytes_of(
		config->ring_samples ?:
			config->event_count * OP_MAX(config->frequency_hz,
						     DEFAULT_RING_SAMPLES));
	uint32_t bytes = getpagesize();

	while (bytes < wanted && bytes < OPROFILE_RING_MAX_BYTES)
		bytes *= 2;

	uint32_t latest = bytes / 4 * 3;

	return (struct oprofile_setup){
		.ring_bytes = bytes,
		.watermark_bytes =
			OP_MIN(bytes_of(config->wake_samples), latest) ?:
									 latest,
	};
}

static struct op_error *set_up(struct module *module,
			       const struct opd_collector_config *config)
{
	struct oprofile_setup setup = fit_rings(config);
	int fd = open(OPROFILE_DEVICE, O_RDWR | O_CLOEXEC);
	struct oprofile_info info;

	if (fd < 0)
		return op_error_new(errno, open_remedy(errno), "cannot open %s",
				    OPROFILE_DEVICE);
	module->collector.fd = fd;
	OP_TRY(get_info(fd, &info));
	if (ioctl(fd, OPROFILE_IOC_SETUP, &setup) < 0)
		return op_error_new(errno, "choose another --cpu-buffer-size",
				    "the module refuses buffers of %u bytes",
				    setup.ring_bytes);
	if (module->has_counters)
		OP_TRY(opd_module_events_start(fd, config->events,
					       config->event_count,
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
	module->events = config->events;
	module->sink.pipeline = pipeline;
	module->collector = (struct opd_collector){
		.ops = &module_ops,
		.fd = -1,
		.events = module->records,
		.event_count = config->event_count,
	};

	struct op_error *err = set_up(module, config);

	if (err) {
		module_close(&module->collector);
		return err;
	}
	opd_kernel_use_device(pipeline->kernel, module->collector.fd);
	*ret = &module->collector;
	return NULL;
}
