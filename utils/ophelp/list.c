/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ophelp/list.h"

#include <inttypes.h>
#include <string.h>

#include "libop/events/cpu.h"
#include "libop/events/probe.h"
#include "libutil/text.h"
#include "pp/format/xml_writer.h"

struct filter {
	op_event_visitor *visit;
	void *context;
};

/* Most units outside the cores, named UNIT/EVENT/, can follow no thread. */
static bool is_usable(const struct op_event_info *info)
{
	struct op_event_spec spec = { .kernel = true, .user = true };
	struct op_event event = { 0 };

	if (!info->countable || !strchr(info->name, '/'))
		return info->countable;
	snprintf(spec.name, sizeof(spec.name), "%s", info->name);

	OP_AUTO(op_error_free)
	struct op_error *err = op_event_resolve(&spec, &event);
	return !err && !op_event_probe(&event).code;
}

static struct op_error *if_usable(void *context,
				  const struct op_event_info *info)
{
	const struct filter *filter = context;

	return is_usable(info) ? filter->visit(filter->context, info) : NULL;
}

struct op_error *ophelp_visit(const struct ophelp_cpu *cpu,
			      op_event_visitor *visit, void *context)
{
	if (cpu->other)
		return op_events_visit_model(cpu->other, visit, context);
	return op_events_visit(if_usable, &(struct filter){ visit, context });
}

static const char *preamble(const struct ophelp_cpu *cpu)
{
	struct op_cpu ours;

	if (cpu->other)
		return "This is libpfm4's table for that CPU; nothing in it was tried on this machine.";
	op_cpu_read(&ours);
	if (strcmp(ours.type, OP_CPU_TYPE_TIMER) == 0)
		return "This machine has no hardware counters (no PMU), so only the timer and software events work.";
	return "These are the events that this machine can count.";
}

static const struct op_event_mask *
default_mask(const struct op_event_info *info)
{
	for (size_t i = 0; i < info->mask_count; i++)
		if (info->masks[i].is_default)
			return &info->masks[i];
	return NULL;
}

static void print_masks(FILE *out, const struct op_event_info *info)
{
	const struct op_event_mask *usual = default_mask(info);

	if (usual)
		fprintf(out, "\tUnit masks (default 0x%" PRIx64 ")\n",
			usual->code);
	else
		fputs("\tUnit masks (no default)\n", out);
	fputs("\t----------\n", out);
	for (size_t i = 0; i < info->mask_count; i++) {
		fprintf(out, "\t0x%02" PRIx64 ": (name=%s) ",
			info->masks[i].code, info->masks[i].name);
		op_print_text(out, info->masks[i].description);
		fputc('\n', out);
	}
}

static struct op_error *print_event(void *out, const struct op_event_info *info)
{
	fprintf(out, "%s: (counter: all)\n\t", info->name);
	op_print_text(out, info->description);
	fprintf(out, " (min count: %" PRIu64 ")\n", info->least_period);
	if (info->mask_count)
		print_masks(out, info);
	return NULL;
}

struct op_error *ophelp_list(FILE *out, const struct ophelp_cpu *cpu)
{
	fprintf(out,
		"oprofile: available events for CPU type \"%s\"\n\n%s\n"
		"Give one as NAME[:COUNT[:MASK[:KERNEL[:USER]]]]; to ocount, without the COUNT.\n\n",
		cpu->label, preamble(cpu));
	return ophelp_visit(cpu, print_event, out);
}

static void print_xml_masks(FILE *out, const struct op_event_info *info)
{
	const struct op_event_mask *usual = default_mask(info);

	fputs("<unit_masks", out);
	if (usual)
		pp_xml_number(out, "default", usual->code);
	fputs(">\n", out);
	for (size_t i = 0; i < info->mask_count; i++) {
		fputs("<unit_mask", out);
		pp_xml_attribute(out, "name", info->masks[i].name);
		pp_xml_number(out, "mask", info->masks[i].code);
		pp_xml_attribute(out, "desc", info->masks[i].description);
		fputs("/>\n", out);
	}
	fputs("</unit_masks>\n", out);
}

static struct op_error *print_xml_event(void *out,
					const struct op_event_info *info)
{
	fputs("<event", out);
	pp_xml_attribute(out, "event_name", info->name);
	pp_xml_attribute(out, "desc", info->description);
	pp_xml_number(out, "min_count", info->least_period);
	fputs(">\n", out);
	if (info->mask_count)
		print_xml_masks(out, info);
	fputs("</event>\n", out);
	return NULL;
}

struct op_error *ophelp_list_xml(FILE *out, const struct ophelp_cpu *cpu)
{
	fputs("<?xml version=\"1.0\" ?>\n<help_events>\n<header", out);
	pp_xml_attribute(out, "title", cpu->label);
	pp_xml_attribute(out, "doc", preamble(cpu));
	fputs("/>\n", out);
	OP_TRY(ophelp_visit(cpu, print_xml_event, out));
	fputs("</help_events>\n", out);
	return NULL;
}
