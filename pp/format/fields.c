/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/fields.h"

#include <inttypes.h>
#include <math.h>

#include "libutil/text.h"
#include "pp/format/classic.h"
#include "pp/format/fit.h"
#include "pp/model/groups.h"

#define VANISHED "---"
#define TREE_INDENT 2
#define NAME_WIDTH_MIN 12

/* Where in a report a field's value is asked for. */
struct cursor {
	const struct pp_fields *fields;
	const struct pp_view *view;
	const struct pp_row *row; /* NULL for the titles */
	/* For a field that each column repeats: */
	size_t column;
	uint64_t count, running, total;
};

struct pp_field {
	const char *title;
	size_t width;
	enum {
		PLACE,
		COLUMN,
		NAME
	} part;
	/* Whether @report has it; NULL if all do. */
	bool (*present)(const struct pp_report *report);
	/* Returns the bytes written. */
	size_t (*print)(FILE *out, const struct cursor *at);
};

static const struct pp_column *column_at(const struct cursor *at)
{
	return at->fields->report->profile->columns.at[at->column];
}

static size_t print_number(FILE *out, const struct cursor *at, uint64_t number)
{
	char buffer[PP_LABEL_SIZE];

	return op_print_text(out,
			     pp_classic_count(at->fields->report->profile,
					      column_at(at), number, buffer));
}

static size_t print_share(FILE *out, const struct cursor *at, uint64_t part)
{
	char buffer[PP_LABEL_SIZE];

	return op_print_text(out, at->row->presence == PP_ONLY_FIRST ?
					  VANISHED :
					  pp_classic_percent(part, at->total,
							     buffer));
}

static uint64_t address_of(const struct pp_row *row)
{
	return row->place ? row->place->address : row->symbol->address;
}

static size_t address(FILE *out, const struct cursor *at)
{
	return fprintf(out, "%0*" PRIx64, at->fields->address_digits,
		       address_of(at->row));
}

static size_t samples(FILE *out, const struct cursor *at)
{
	return print_number(out, at, at->count);
}

static size_t running_samples(FILE *out, const struct cursor *at)
{
	return at->row->presence == PP_ONLY_FIRST ?
		       op_print_text(out, VANISHED) :
		       print_number(out, at, at->running);
}

static size_t percent(FILE *out, const struct cursor *at)
{
	return print_share(out, at, at->count);
}

static size_t running_percent(FILE *out, const struct cursor *at)
{
	return print_share(out, at, at->running);
}

static size_t total_samples(FILE *out, const struct cursor *at)
{
	return print_number(out, at, pp_cells_get(&at->row->total, at->column));
}

static size_t total_percent(FILE *out, const struct cursor *at)
{
	return print_share(out, at, pp_cells_get(&at->row->total, at->column));
}

static size_t change(FILE *out, const struct cursor *at)
{
	double value =
		pp_report_change(at->fields->report, at->row, at->column);

	if (isinf(value))
		return op_print_text(out, value > 0 ? "+++" : VANISHED);
	if (value == 0)
		return fprintf(out, "%7d", 0);
	return fprintf(out, fabs(value) > 0.001 ? "%+7.4f" : "%+7.1e", value);
}

static size_t line(FILE *out, const struct cursor *at)
{
	const struct pp_row *row = at->row;
	const struct pp_location *location =
		row->place ? &row->place->location : &row->symbol->location;
	const char *file = pp_view_file_name(at->view, location);
	size_t length = op_print_text(out, file ?: "(no location information)");

	return file ? length + fprintf(out, ":%" PRIu32, location->line) :
		      length;
}

static size_t calls(FILE *out, const struct cursor *at)
{
	const struct pp_row *row = at->row;

	return op_print_text(
		out,
		pp_waits_calls_of(&at->fields->report->profile->waits, row->application, row->symbol) ?:
			"-");
}

static size_t image(FILE *out, const struct cursor *at)
{
	return op_print_text(out, pp_image_name(at->row->image,
						at->view->long_filenames));
}

static size_t application(FILE *out, const struct cursor *at)
{
	return op_print_text(out, pp_image_name(at->row->application,
						at->view->long_filenames));
}

static size_t symbol(FILE *out, const struct cursor *at)
{
	int indent = TREE_INDENT * (int)at->row->depth;

	if (indent)
		fprintf(out, "%*s", indent, "");
	return indent + op_print_text(out, pp_symbol_shown(at->row->symbol,
							   at->view->demangle));
}

static bool is_tree(const struct pp_report *report)
{
	return report->view->tree;
}

static bool is_list(const struct pp_report *report)
{
	return !is_tree(report);
}

static bool has_calls(const struct pp_report *report)
{
	return is_list(report) && report->profile->waits.names.count;
}

static bool has_addresses(const struct pp_report *report)
{
	return report->view->addresses;
}

static bool has_running_totals(const struct pp_report *report)
{
	return report->view->accumulated;
}

static bool has_changes(const struct pp_report *report)
{
	return report->baseline;
}

static bool has_lines(const struct pp_report *report)
{
	return report->view->lines;
}

/* Whether @test holds for one of @rows, or for one that is shown with it. */
static bool any_row(const struct pp_rows *rows,
		    bool (*test)(const struct pp_row *row))
{
	op_vec_for_each(row, rows) {
		const struct pp_rows *lists[] = { &row->children, &row->callers,
						  &row->callees };

		if (test(row))
			return true;
		for (size_t i = 0; i < OP_COUNT(lists); i++)
			op_vec_for_each(nested, lists[i])
				if (test(nested))
					return true;
	}
	return false;
}

static bool is_dependent(const struct pp_row *row)
{
	return row->image != row->application;
}

static bool has_long_address(const struct pp_row *row)
{
	return address_of(row) > UINT32_MAX;
}

static bool has_dependent_rows(const struct pp_report *report)
{
	return any_row(&report->rows, is_dependent);
}

static bool mixes_applications(const struct pp_profile *profile)
{
	op_vec_for_each(column, &profile->columns)
		if ((*column)->several_applications)
			return true;
	return false;
}

/* A stack belongs to its program, however its samples were separated. */
static bool tree_mixes_applications(const struct pp_rows *rows)
{
	op_vec_for_each(row, rows)
		if (row->application != rows->at->application)
			return true;
	return false;
}

/* The two sides of a difference share their columns. */
static bool has_several_applications(const struct pp_report *report)
{
	if (pp_report_by(report))
		return !report->query->groups_only;
	if (is_tree(report))
		return tree_mixes_applications(&report->rows);
	return mixes_applications(report->profile) ||
	       (report->baseline && mixes_applications(report->baseline));
}

/* Those that each column repeats stand together, and the names come last. */
static const struct pp_field table[] = {
	{ "vma", 9, PLACE, has_addresses, address },
	{ "total", 9, COLUMN, is_tree, total_samples },
	{ "total %", 9, COLUMN, is_tree, total_percent },
	{ "self", 9, COLUMN, is_tree, samples },
	{ "self %", 9, COLUMN, is_tree, percent },
	{ "samples", 9, COLUMN, is_list, samples },
	{ "cum. samples", 14, COLUMN, has_running_totals, running_samples },
	{ "%", 9, COLUMN, is_list, percent },
	{ "cum. %", 11, COLUMN, has_running_totals, running_percent },
	{ "diff %", 10, COLUMN, has_changes, change },
	{ "linenr info", 28, PLACE, has_lines, line },
	{ "waits in", 25, NAME, has_calls, calls },
	{ "image name", 25, NAME, has_dependent_rows, image },
	{ "app name", 25, NAME, has_several_applications, application },
	{ "symbol name", 0, NAME, NULL, symbol },
};
_Static_assert(OP_COUNT(table) <= PP_FIELDS_MAX, "raise PP_FIELDS_MAX");

/* A field that overflowed would shift a name, and so seem to nest it. */
static void widen_for_tree(struct pp_fields *fields)
{
	OP_AUTO(free) char *text = NULL;
	size_t size = 0;
	OP_AUTO(fclose) FILE *scratch = open_memstream(&text, &size);
	struct cursor at = { .fields = fields, .view = fields->report->view };

	for (size_t i = 0; scratch && i + 1 < fields->count; i++) {
		if (fields->at[i]->part == COLUMN)
			continue;
		op_vec_for_each(row, &fields->report->rows) {
			at.row = row;

			size_t width = fields->at[i]->print(scratch, &at) + 1;
			fields->widths[i] = OP_MAX(fields->widths[i], width);
			fseek(scratch, 0, SEEK_SET);
		}
	}
}

/* The names share what the numbers leave, and the symbol gets two shares. */
static size_t share_of_screen(const struct pp_fields *fields)
{
	const struct pp_profile *profile = fields->report->profile;
	size_t left = fields->report->view->screen_columns;

	for (size_t i = 0; i < fields->names_start; i++) {
		size_t times = fields->at[i]->part == COLUMN ?
				       profile->columns.count :
				       1;

		left -= OP_MIN(left, fields->widths[i] * times);
	}
	op_vec_for_each(column, &profile->columns)
		left -= OP_MIN(left,
			       (size_t)pp_classic_excess(profile, *column));
	return left / (fields->count - fields->names_start + 1);
}

static bool is_group(const struct pp_fields *fields, size_t i)
{
	return fields->at[i]->print == application &&
	       pp_report_by(fields->report);
}

static void give_way(struct pp_fields *fields,
		     size_t (*print)(FILE *, const struct cursor *))
{
	size_t kept = fields->names_start;

	if (share_of_screen(fields) >= NAME_WIDTH_MIN)
		return;
	for (size_t i = kept; i < fields->count; i++)
		if (fields->at[i]->print != print || is_group(fields, i))
			fields->at[kept++] = fields->at[i];
	fields->count = kept;
}

static void fit_to_screen(struct pp_fields *fields)
{
	give_way(fields, image);
	give_way(fields, application);
	give_way(fields, calls);

	size_t share = OP_MAX(share_of_screen(fields), NAME_WIDTH_MIN);
	/* The name of a group may be a whole command line. */
	for (size_t i = fields->names_start; i < fields->count; i++)
		fields->widths[i] = is_group(fields, i) ?
					    share :
					    OP_MIN(share, fields->at[i]->width);
}

struct pp_fields pp_fields_of(const struct pp_report *report)
{
	struct pp_fields fields = {
		.report = report,
		.address_digits =
			any_row(&report->rows, has_long_address) ? 16 : 8,
	};

	for (size_t i = 0; i < OP_COUNT(table); i++) {
		if (table[i].present && !table[i].present(report))
			continue;
		if (table[i].part == COLUMN && !fields.repeat_end)
			fields.repeat_start = fields.count;
		fields.widths[fields.count] = table[i].width;
		fields.at[fields.count++] = &table[i];
		if (table[i].part == COLUMN)
			fields.repeat_end = fields.count;
		if (table[i].part != NAME)
			fields.names_start = fields.count;
	}
	if (is_tree(report))
		widen_for_tree(&fields);
	if (report->view->screen_columns)
		fit_to_screen(&fields);
	return fields;
}

static const char *title_of(const struct pp_field *field,
			    const struct pp_report *report)
{
	enum pp_by by = pp_report_by(report);

	if (by &&
	    field->print == (report->query->groups_only ? symbol : application))
		return pp_by_name(by);
	return field->title;
}

static bool is_count(const struct pp_field *field)
{
	return field->print == samples || field->print == running_samples ||
	       field->print == total_samples;
}

static size_t print_title(FILE *out, const struct cursor *at,
			  const struct pp_field *field)
{
	if (!is_count(field))
		return op_print_text(out, title_of(field, at->fields->report));

	const struct pp_profile *profile = at->fields->report->profile;
	const char *unit = pp_classic_unit(profile, column_at(at));
	if (!is_tree(at->fields->report))
		return fprintf(out, "%s%s",
			       field->print == samples ? "" : "cum. ", unit);
	return fprintf(out, "%s%s",
		       odb_event_is_wait(column_at(at)->event) ? "wait " : "",
		       field->title);
}

/* On a screen, a name must not push the symbol out of sight. */
static size_t print_value(FILE *out, const struct cursor *at,
			  const struct pp_field *field, size_t width)
{
	OP_AUTO(free) char *text = NULL;
	size_t size;
	bool cut = at->view->screen_columns && field->part == NAME && width;
	FILE *whole = cut ? open_memstream(&text, &size) : NULL;
	if (!whole)
		return field->print(out, at);

	field->print(whole, at);
	return fclose(whole) == 0 ? pp_fit_line(out, text, width - 1) : 0;
}

/* A field's padding is only owed, in *@blanks, since the last has none. */
static void print_fields(FILE *out, const struct cursor *at, size_t start,
			 size_t end, size_t *blanks)
{
	for (size_t i = start; i < end; i++) {
		const struct pp_field *field = at->fields->at[i];
		size_t width = at->fields->widths[i];

		for (; *blanks; --*blanks)
			putc_unlocked(' ', out);

		size_t length = at->row ? print_value(out, at, field, width) :
					  print_title(out, at, field);
		if (is_count(field))
			width += pp_classic_excess(at->fields->report->profile,
						   column_at(at));
		*blanks = length < width ? width - length : 1;
	}
}

static void enter_column(struct cursor *at, const struct pp_series *series)
{
	uint64_t *running = &series->running[at->column];

	*running = op_add_saturating(*running,
				     pp_cells_get(&at->row->cells, at->column));
	at->count = pp_cells_get(pp_row_counts(at->row), at->column);
	at->running = *running;
	at->total = series->totals[at->column];
}

void pp_fields_print_row(FILE *out, const struct pp_fields *fields,
			 const struct pp_row *row,
			 const struct pp_series *series)
{
	const struct pp_report *report = fields->report;
	struct cursor at = { .fields = fields,
			     .view = report->view,
			     .row = row };
	size_t blanks = 0;

	print_fields(out, &at, 0, fields->repeat_start, &blanks);
	for (; at.column < report->profile->columns.count; at.column++) {
		if (row)
			enter_column(&at, series);
		print_fields(out, &at, fields->repeat_start, fields->repeat_end,
			     &blanks);
	}
	print_fields(out, &at, fields->repeat_end,
		     row && row->place ? fields->names_start : fields->count,
		     &blanks);
}

void pp_fields_print_titles(FILE *out, const struct pp_fields *fields)
{
	pp_fields_print_row(out, fields, NULL, NULL);
}
