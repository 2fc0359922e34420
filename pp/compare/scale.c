/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/scale.h"

#include <math.h>
#include <string.h>

#include "pp/compare/lineage.h"
#include "pp/compare/meters.h"

/* The larger side's total is made at least this. */
#define LEAST_TOTAL 1000
/* What a double, and so the page, still counts exactly. */
#define MOST_COUNT 0x1p53

static double work_of(const struct pp_comparison *comparison, enum pp_side side)
{
	size_t first = side == PP_AFTER ? comparison->run_counts[PP_BEFORE] : 0;
	double work = 0;

	for (size_t i = 0; i < comparison->run_counts[side]; i++)
		work += comparison->runs.at[first + i].work;
	return work;
}

/* The running sum is rounded, not each count, so that no fraction is lost. */
static void scale_stacks(struct pp_profile *profile, double factor)
{
	op_vec_for_each(column, &profile->columns) {
		double each = (double)((*column)->period ?: 1) * factor;
		double owed = 0;

		op_vec_for_each(stack, &profile->stacks.counts) {
			if (stack->column != *column)
				continue;

			double exact = (double)stack->count * each + owed;
			double whole = fmax(round(exact), 0);
			owed = exact - whole;
			stack->count = (uint64_t)fmin(whole, MOST_COUNT);
		}
	}
}

static struct pp_column *column_for(const struct pp_comparison *comparison,
				    const struct pp_profile *profile,
				    const struct pp_column *old)
{
	return profile->columns
		.at[pp_meter_of(comparison, old) - comparison->meters.at];
}

static bool align_columns(const struct pp_comparison *comparison,
			  struct pp_profile *profile)
{
	profile->columns.count = 0;
	for (size_t i = 0; i < comparison->meters.count; i++) {
		const struct pp_meter *meter = &comparison->meters.at[i];
		struct pp_column *column = op_map_ensure(
			&profile->column_map, &i, sizeof(i), sizeof(*column));

		if (!column || !op_vec_push(&profile->columns, column))
			return false;
		*column = *meter->column;
		column->index = i;
		column->total = 0;
		column->period = meter->unit != PP_SAMPLES;
	}
	op_vec_for_each(stack, &profile->stacks.counts)
		stack->column = column_for(comparison, profile, stack->column);
	op_vec_for_each(slice, &profile->slices) {
		struct pp_column *column =
			column_for(comparison, profile, (*slice)->column);

		(*slice)->column = column;
		column->total =
			op_add_saturating(column->total, (*slice)->total);
	}
	return true;
}

static double units_to_show(const struct pp_comparison *comparison)
{
	double total = 0, units = 1;

	op_vec_for_each(meter, &comparison->meters)
		total = fmax(total,
			     fmax(meter->change.before, meter->change.after));
	while (comparison->per && total > 0 && total * units < LEAST_TOTAL)
		units *= 1000;
	return units;
}

struct op_error *pp_sides_scale(const struct pp_comparison *comparison,
				struct pp_profile *const sides[PP_SIDES],
				const struct op_warnings *warnings)
{
	double units = units_to_show(comparison);

	if (units > 1)
		op_warn(warnings,
			op_error_new(0, NULL, "the counts are for %.0f %s",
				     units, comparison->per));
	for (enum pp_side side = 0; side < PP_SIDES; side++) {
		op_vec_for_each(column, &sides[side]->columns)
			if (!pp_meter_of(comparison, *column))
				return op_error_new(
					0, "try again",
					"a session changed while it was read");
		scale_stacks(sides[side], units / work_of(comparison, side));
		if (!align_columns(comparison, sides[side]))
			return op_error_nomem();
	}
	return NULL;
}

/* @memory, which now lives as long as @comparison; or NULL. */
static void *keep(struct pp_comparison *comparison, void *memory)
{
	if (memory && op_vec_push(&comparison->kept, memory))
		return memory;
	free(memory);
	return NULL;
}

static bool rename_symbols(struct pp_comparison *comparison,
			   struct pp_image *image)
{
	op_vec_for_each(symbol, &image->symbols) {
		size_t size = pp_name_without_clones(symbol->name);
		if (!symbol->name[size])
			continue;

		const char *name =
			keep(comparison, strndup(symbol->name, size));
		if (!name)
			return false;
		symbol->name = name;
	}
	return true;
}

static bool rename_image(struct pp_comparison *comparison,
			 struct pp_image *image, const struct pp_image *like)
{
	if (image->record->kind != ODB_IMAGE_FILE)
		return true;

	struct odb_image *record = keep(comparison, malloc(sizeof(*record)));
	if (!record)
		return false;
	*record = *image->record;
	record->path = like->record->path;
	image->record = record;
	return true;
}

struct op_error *pp_sides_rename(struct pp_comparison *comparison,
				 struct pp_profile *const sides[PP_SIDES],
				 bool images)
{
	OP_AUTO(pp_lineages_release) struct pp_lineages lineages = { 0 };

	for (enum pp_side side = 0; side < PP_SIDES; side++)
		if (!pp_lineages_add(&lineages, sides[side]))
			return op_error_nomem();
	for (enum pp_side side = 0; side < PP_SIDES; side++) {
		op_vec_for_each(image, &sides[side]->images) {
			const struct pp_image *latest =
				pp_lineage_of(&lineages, *image)->latest;

			if (!rename_symbols(comparison, *image) ||
			    (images &&
			     !rename_image(comparison, *image, latest)))
				return op_error_nomem();
		}
	}
	return NULL;
}
