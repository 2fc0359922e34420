/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The head of an XML report: the machine, the command and the events. */
#include <inttypes.h>
#include <string.h>

#include "libop/event.h"
#include "pp/format/xml_writer.h"
#include "pp/select/query.h"

/* One more than the highest CPU's number; 0 unless there are several. */
static uint64_t separated_cpus(const struct pp_xml_plan *plan)
{
	uint64_t cpus = 0;
	bool several = false;

	op_vec_for_each(class, &plan->classes) {
		several |= (*class)->cpu != plan->classes.at[0]->cpu;
		if ((*class)->cpu != PP_ALL)
			cpus = (*class)->cpu + 1;
	}
	return several ? cpus : 0;
}

static void write_cpu_type(FILE *out, const struct odb_interval *machine)
{
	char family[PP_LABEL_SIZE];

	snprintf(family, sizeof(family), "%s",
		 machine && machine->cpu_type ? machine->cpu_type : "unknown");

	char *model = strchr(family, '/');
	if (model)
		*model++ = '\0';
	pp_xml_attribute(out, "cputype", family);
	fputc('\n', out);
	if (model) {
		pp_xml_attribute(out, "processor", model);
		fputc('\n', out);
	}
}

static void open_profile(const struct pp_xml *xml)
{
	const struct pp_report *report = xml->report;
	const struct odb_interval *machine = report->profile->machine;
	uint64_t cpus = separated_cpus(&xml->plan);

	fputs("<profile  schemaversion=\"3.1\"", xml->out);
	write_cpu_type(xml->out, machine);
	if (cpus)
		fprintf(xml->out, " separatedcpus=\"%" PRIu64 "\"\n", cpus);
	fprintf(xml->out, " mhz=\"%g\"\n title=\"",
		machine ? machine->cpu_khz / 1000.0 : 0);
	for (int i = 0; i < report->argc; i++) {
		pp_xml_text(xml->out, report->argv[i]);
		fputc(' ', xml->out);
	}
	fputs("\">\n", xml->out);
}

/* An attribute that is a list, and is left out if it has no item. */
struct list {
	FILE *out;
	const char *name;
	char separator;
	bool open;
};

static void list_add(struct list *list, const char *item)
{
	if (list->open)
		fputc(list->separator, list->out);
	else
		fprintf(list->out, " %s=\"", list->name);
	list->open = true;
	pp_xml_text(list->out, item);
}

static void list_end(const struct list *list)
{
	if (list->open)
		fputc('"', list->out);
}

static void write_strings(FILE *out, const char *name,
			  const struct op_strings *strings)
{
	struct list list = { .out = out, .name = name, .separator = ',' };

	op_vec_for_each(item, strings)
		list_add(&list, *item);
	list_end(&list);
}

/* The specification keeps its words by tag; the command has their order. */
static void write_specification(FILE *out, const struct pp_report *report)
{
	struct list list = { .out = out, .name = "session", .separator = ' ' };

	for (int i = 1; i < report->argc; i++)
		for (size_t tag = 0; tag < PP_TAGS; tag++)
			if (op_strings_contain(&report->query->spec.words[tag],
					       report->argv[i]))
				list_add(&list, report->argv[i]);
	list_end(&list);
}

static void write_merge(FILE *out, unsigned int merge)
{
	static const struct {
		enum pp_merge flag;
		const char *name;
	} kinds[] = {
		{ PP_MERGE_ALL, "all" },
		{ PP_MERGE_CPU, "cpu" },
		{ PP_MERGE_LIB, "lib" },
		{ PP_MERGE_TGID | PP_MERGE_TID, "tgid" },
		{ PP_MERGE_TID, "tid" },
		{ PP_MERGE_UNIT_MASK, "unitmask" },
	};
	struct list list = { .out = out, .name = "merge", .separator = ',' };

	for (size_t i = 0; i < OP_COUNT(kinds); i++) {
		if ((merge & kinds[i].flag) == kinds[i].flag) {
			list_add(&list, kinds[i].name);
			merge &= ~kinds[i].flag;
		}
	}
	list_end(&list);
}

static void write_flag(FILE *out, const char *name, bool set)
{
	if (set)
		pp_xml_attribute(out, name, "true");
}

static void write_options(FILE *out, const struct pp_report *report)
{
	const struct pp_view *view = report->view;
	const struct pp_query *query = report->query;

	fputs("<options ", out);
	write_specification(out, report);
	write_flag(out, "debuginfo", view->lines);
	write_flag(out, "details", view->details);
	write_flag(out, "excludedependent", query->exclude_dependent);
	write_strings(out, "excludesymbols", &view->exclude_symbols);
	write_strings(out, "imagepath", &query->search.image_paths);
	write_strings(out, "includesymbols", &view->include_symbols);
	write_merge(out, query->merge);
	fputs("/>\n", out);
}

static void write_timer(FILE *out, const struct pp_column *column)
{
	uint64_t period_ns = column->event->unit == ODB_UNIT_NANOSECONDS ?
				     column->period :
				     0;

	fprintf(out, "<timersetup  rtcinterrupts=\"%.0f\"/>\n",
		period_ns ? 1e9 / period_ns : 0);
}

static void write_event(FILE *out, size_t id, const struct pp_column *column)
{
	fprintf(out, "<eventsetup  id=\"%zu\"", id);
	pp_xml_attribute(out, "eventname", column->event->name);
	pp_xml_number(out, "unitmask", column->unit_mask);
	pp_xml_number(out, "setupcount", column->event->count);
	fputs("/>\n", out);
}

/* The schema has a timer or events, so beside others the timer is an event. */
static void write_setup(FILE *out, const struct pp_xml_columns *events)
{
	fputs("<setup>\n", out);
	if (events->count == 1 &&
	    strcmp(events->at[0]->event->name, OP_EVENT_TIMER) == 0)
		write_timer(out, events->at[0]);
	else
		for (size_t i = 0; i < events->count; i++)
			write_event(out, i, events->at[i]);
	fputs("</setup>\n\n", out);
}

static void write_classes(FILE *out, const struct pp_xml_plan *plan)
{
	const struct pp_xml_columns *events = &plan->events;
	bool cpus = separated_cpus(plan);
	bool masks = events->at[0]->unit_mask !=
		     events->at[events->count - 1]->unit_mask;

	fputs("<classes>\n", out);
	for (size_t i = 0; i < plan->classes.count; i++) {
		const struct pp_column *class = plan->classes.at[i];

		fprintf(out, "<class  name=\"c%zu\"", i);
		if (cpus)
			pp_xml_number(out, "cpu", class->cpu);
		if (events->count > 1)
			pp_xml_number(out, "event",
				      pp_xml_event_of(plan, class));
		if (masks)
			pp_xml_number(out, "mask", class->unit_mask);
		fputs("/>\n", out);
	}
	fputs("</classes>\n", out);
}

void pp_xml_header(const struct pp_xml *xml)
{
	fputs("<?xml version=\"1.0\" ?>\n", xml->out);
	open_profile(xml);
	write_options(xml->out, xml->report);
	write_setup(xml->out, &xml->plan.events);
	if (xml->plan.classes.count > 1)
		write_classes(xml->out, &xml->plan);
}
