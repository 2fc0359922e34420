/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's own names: NAME, PMU/NAME/, PMU/TERMS/, and raw codes. */
#include <ctype.h>
#include <string.h>

#include "libop/events/source.h"
#include "libutil/text.h"

static struct op_error *add_counter(const struct op_pmu *pmu, const char *terms,
				    const struct op_event_spec *spec,
				    struct op_event *event)
{
	struct op_counter *counter = &event->counters[event->counter_count++];
	char mask[OP_EVENT_WORD_MAX + sizeof("umask=")];

	*counter = pmu->blank;
	OP_TRY(op_pmu_encode(pmu, terms, counter));
	if (event->counter_count == 1) {
		event->code = counter->config;
		snprintf(event->description, sizeof(event->description), "%s",
			 terms);
	}
	if (op_event_mask_is_plain(spec, 0))
		return NULL;
	op_parse_u64(spec->mask, 0, &event->unit_mask);
	snprintf(mask, sizeof(mask), "umask=%s", spec->mask);
	snprintf(event->unit_mask_text, sizeof(event->unit_mask_text), "%s",
		 mask);
	return op_pmu_encode(pmu, mask, counter);
}

static struct op_error *find_qualified(const char *root,
				       const struct op_event_spec *spec,
				       struct op_event *event)
{
	struct op_event_spec copy = *spec;
	char *rest = copy.name;
	const char *unit = strsep(&rest, "/"), *name = strsep(&rest, "/");
	struct op_pmu pmu;

	if ((rest && *rest) || !op_pmu_read(root, unit, &pmu))
		return NULL;
	if (strchr(name, '='))
		return add_counter(&pmu, name, spec, event);

	OP_AUTO(free) char *terms = op_pmu_terms(&pmu, name);
	return terms ? add_counter(&pmu, terms, spec, event) : NULL;
}

static bool parse_raw(const char *name, uint64_t *code)
{
	const char *digits = op_skip_prefix(name, "r") ?:
				     op_skip_prefix(name, "0x");

	return digits && isxdigit((unsigned char)*digits) &&
	       op_parse_u64(digits, 16, code);
}

static struct op_error *find_raw(const struct op_pmus *pmus, uint64_t code,
				 const struct op_event_spec *spec,
				 struct op_event *event)
{
	const struct op_pmu any = {
		.root = pmus->root,
		.name = "cpu",
		.blank = { .type = PERF_TYPE_RAW, .everywhere = true },
	};
	char terms[32];

	snprintf(terms, sizeof(terms), "config=%#llx",
		 (unsigned long long)code);
	for (size_t i = 0; i < pmus->count; i++)
		OP_TRY(add_counter(&pmus->at[i], terms, spec, event));
	return pmus->count ? NULL : add_counter(&any, terms, spec, event);
}

static struct op_error *find(const struct op_pmus *pmus,
			     const struct op_event_spec *spec,
			     struct op_event *event)
{
	uint64_t number;

	if (strchr(spec->name, '/'))
		return find_qualified(pmus->root, spec, event);
	if (parse_raw(spec->name, &number))
		return find_raw(pmus, number, spec, event);
	/* Only libpfm4 has names for masks. */
	if (*spec->mask && !op_parse_u64(spec->mask, 0, &number))
		return NULL;
	for (size_t i = 0; i < pmus->count; i++) {
		OP_AUTO(free)
		char *terms = op_pmu_terms(&pmus->at[i], spec->name);

		if (terms)
			OP_TRY(add_counter(&pmus->at[i], terms, spec, event));
	}
	return NULL;
}

static struct op_error *list_event(const struct op_pmu *pmu, const char *name,
				   op_event_visitor *visit, void *context)
{
	OP_AUTO(free) char *terms = op_pmu_terms(pmu, name);
	OP_AUTO(free) char *qualified = op_format("%s/%s/", pmu->name, name);
	struct op_counter counter = { 0 };

	if (!terms || !qualified)
		return NULL;
	op_error_free(op_pmu_encode(pmu, terms, &counter));

	const struct op_event_info info = {
		.name = pmu->core ? name : qualified,
		.description = terms,
		.source = "sysfs",
		.code = counter.config,
		.least_period = op_event_least_period(name),
	};
	return visit(context, &info);
}

static struct op_error *list(const struct op_pmus *pmus,
			     op_event_visitor *visit, void *context)
{
	OP_AUTO(op_strings_release) struct op_strings units = { 0 };

	op_pmu_list(pmus->root, &units);
	op_vec_for_each(unit, &units) {
		OP_AUTO(op_strings_release) struct op_strings names = { 0 };
		struct op_pmu pmu;

		if (op_pmu_read(pmus->root, *unit, &pmu))
			op_pmu_events(&pmu, &names);
		op_vec_for_each(name, &names)
			OP_TRY(list_event(&pmu, *name, visit, context));
	}
	return NULL;
}

const struct op_event_source op_sysfs_events = { find, list };
