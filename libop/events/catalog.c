/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/catalog.h"

#include "libop/events/source.h"

struct visit {
	struct op_pmus pmus;
	struct op_strings seen;
	op_event_visitor *visit;
	void *context;
};

static bool is_countable(const struct op_pmus *pmus,
			 const struct op_event_info *info)
{
	struct op_event_spec spec = { .kernel = true, .user = true };
	struct op_event event;

	snprintf(spec.name, sizeof(spec.name), "%s", info->name);
	if (info->mask_count)
		snprintf(spec.mask, sizeof(spec.mask), "%s", info->masks->name);

	OP_AUTO(op_error_free)
	struct op_error *err = op_event_resolve_on(pmus, &spec, &event);
	if (err)
		return false;
	if (event.counters[0].type == PERF_TYPE_SOFTWARE)
		return true;

	int code = op_event_try(&event);
	return !code || (op_event_is_forbidden(code) &&
			 (pmus->count || !op_event_needs_pmu(&event)));
}

/* A name means what the first source that has it says. */
static struct op_error *visit_new(void *context,
				  const struct op_event_info *info)
{
	struct visit *visit = context;
	struct op_event_info tried = *info;

	if (op_strings_contain(&visit->seen, info->name) && !info->mask_count)
		return NULL;
	if (!op_strings_add(&visit->seen, info->name))
		return op_error_nomem();
	tried.countable = is_countable(&visit->pmus, info);
	return visit->visit(visit->context, &tried);
}

struct op_error *op_events_visit(op_event_visitor *visitor, void *context)
{
	struct visit visit = { .visit = visitor, .context = context };

	op_pmus_read(OP_PMU_ROOT, &visit.pmus);

	struct op_error *err =
		op_event_sources_list(&visit.pmus, visit_new, &visit);
	op_strings_release(&visit.seen);
	return err;
}
