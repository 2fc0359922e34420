/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/grant.h"

#include "daemon/collect/perf-ring.h"
#include "daemon/images/tracepoint.h"
#include "libutil/file.h"

#define PMU_DIR "/sys/bus/event_source/devices/"
#define STACK_FIELDS \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

struct opd_grant opd_grant_for(const struct op_settings *settings)
{
	return (struct opd_grant){
		.sampled_stacks = op_settings_stack_depth(settings),
		.blocked_stacks = settings->off_cpu &&
				  settings->collector != OP_COLLECTOR_MODULE,
	};
}

static bool announces_modules(uint64_t id)
{
	static const char *const names[] = { OPD_MODULE_LOAD, OPD_MODULE_FREE };
	/* Each CPU asks, and a look may cost a mount. */
	static struct opd_tracepoint known[OP_COUNT(names)];

	for (size_t i = 0; i < OP_COUNT(names); i++)
		if ((known[i].id ||
		     opd_tracepoint_find(names[i], "name", &known[i])) &&
		    known[i].id == id)
			return true;
	return false;
}

static bool has_type(const char *path, uint32_t type)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read(path, 32, &text, NULL));
	return text && strtoul(text, NULL, 10) == type;
}

static bool is_probe(uint32_t type)
{
	if (type < PERF_TYPE_MAX)
		return type == PERF_TYPE_BREAKPOINT;
	return has_type(PMU_DIR "kprobe/type", type) ||
	       has_type(PMU_DIR "uprobe/type", type);
}

bool opd_grant_allows_event(const struct opd_grant *grant,
			    const struct perf_event_attr *attr)
{
	uint64_t fields = OPD_PERF_SAMPLE_TYPE;

	if (attr->type == PERF_TYPE_TRACEPOINT) {
		if (!announces_modules(attr->config))
			return false;
		fields |= PERF_SAMPLE_RAW;
	}
	if (grant->sampled_stacks)
		fields |= STACK_FIELDS;
	return !(attr->sample_type & ~fields) && !attr->sigtrap &&
	       !is_probe(attr->type);
}
