/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ophelp/query.h"

#include <inttypes.h>
#include <string.h>

#include "libop/events/choice.h"
#include "libop/settings.h"
#include "libutil/text.h"

/* The edge, any-thread, invert and counter-mask fields of an event select. */
#ifdef __x86_64__
#define EXTRA_BITS 0xffa40000
#else
#define EXTRA_BITS 0
#endif

struct search {
	const char *name;
	bool found;
	uint64_t code;
};

static struct op_error *match(void *context, const struct op_event_info *info)
{
	struct search *search = context;

	if (!search->found && op_event_names_match(info->name, search->name)) {
		search->found = true;
		search->code = info->code;
	}
	return NULL;
}

static struct op_error *resolve_without_count(const char *text,
					      struct op_event_spec *spec,
					      struct op_event *event)
{
	OP_TRY(op_event_parse(text, spec));
	spec->count = 0;
	return op_event_resolve(spec, event);
}

/* Raw codes and other spellings are not listed. */
static struct op_error *find_unlisted(const char *name, uint64_t *code)
{
	struct op_event_spec spec = { 0 };
	struct op_event event = { 0 };

	OP_TRY(op_error_wrap(resolve_without_count(name, &spec, &event),
			     "No such event \"%s\"", name));

	int failure = op_event_try(&event);
	if (failure && !op_event_is_forbidden(failure))
		return op_error_wrap(op_event_explain(&event, failure),
				     "No such event \"%s\"", name);
	*code = event.code;
	return NULL;
}

struct op_error *ophelp_print_code(FILE *out, const struct ophelp_cpu *cpu,
				   const char *name)
{
	struct search search = { .name = name };

	OP_TRY(ophelp_visit(cpu, match, &search));
	if (!search.found && cpu->other)
		return op_error_new(0, "leave it out to list that CPU's",
				    "No such event \"%s\"", name);
	if (!search.found)
		OP_TRY(find_unlisted(name, &search.code));
	fprintf(out, "%" PRIu64 "\n", search.code);
	return NULL;
}

void ophelp_print_default(FILE *out)
{
	struct op_event event = op_event_default(OP_DEFAULT_FREQUENCY_HZ, NULL);
	char spec[OP_EVENT_SPEC_MAX];

	fprintf(out, "%s\n", op_event_spell(&event, spec));
}

struct op_error *ophelp_print_mask(FILE *out, const char *text, bool extra)
{
	struct op_event_spec spec = { 0 };
	struct op_event event = { 0 };

	OP_TRY(resolve_without_count(text, &spec, &event));
	fprintf(out, "%" PRIu64 "\n",
		extra ? event.counters[0].config & EXTRA_BITS :
			event.unit_mask);
	return NULL;
}

static struct op_error *add_with_default_count(struct op_strings *specs,
					       const char *text)
{
	struct op_event_spec spec = { 0 };
	struct op_event event = { 0 };

	OP_TRY(resolve_without_count(text, &spec, &event));

	OP_AUTO(free)
	char *whole = op_format("%s:%" PRIu64 ":%s:%d:%d", event.name,
				event.timer ? 0 : event.period,
				*spec.mask ? spec.mask : "0", spec.kernel,
				spec.user);
	return whole && op_strings_add(specs, whole) ? NULL : op_error_nomem();
}

struct op_error *ophelp_check(FILE *out, char *const *texts, bool ignore_count)
{
	OP_AUTO(op_strings_release) struct op_strings specs = { 0 };

	for (; *texts; texts++)
		if (ignore_count && strcmp(*texts, "default") != 0)
			OP_TRY(add_with_default_count(&specs, *texts));
		else if (!op_strings_add(&specs, *texts))
			return op_error_nomem();
	OP_TRY(op_events_check(&specs));
	for (size_t i = 0; i < specs.count; i++)
		fprintf(out, "%zu ", i);
	fputc('\n', out);
	return NULL;
}
