/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/costs.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "libutil/text.h"
#include "pp/compare/lineage.h"
#include "pp/compare/meters.h"

/* A function of one run. */
struct site {
	const struct pp_image *image;
	const struct pp_symbol *symbol;
};

/* What a function is in every run. Texts are hashed, to have one size. */
struct key {
	const struct pp_lineage *lineage;
	const struct pp_meter *meter;
	XXH128_hash_t stem, file, group;
	uint64_t depth; /* if not 0, it is that far below the one of @stem */
};

struct entry {
	size_t cost; /* its index plus 1 */
	size_t run; /* the latest that has it */
	const struct pp_symbol *symbol; /* in that run */
	double heaviest; /* the amount of the stack that gave its caller */
	double awake; /* the most that any run has here without its sleepers */
	double asleep; /* the most that one sleeper has */
};

/*
 * A thread may just count as a sleeper in one run, and just not in another. So
 * sleepers count, in all runs, wherever any run has about as much without them.
 */
enum pass {
	ADD_AWAKE,
	WEIGH_SLEEPERS,
	ADD_SLEEPERS,
	PASSES
};
#define ABOUT_AS_MUCH 0.5

/* What all runs together know of the functions of one stem. */
struct namesakes {
	bool exist, lack_files;
};

struct finder {
	struct pp_comparison *comparison;
	enum pass pass;
	struct pp_lineages lineages;
	struct op_map entries, namesakes; /* by struct key */
};

static XXH128_hash_t stem_of(const struct pp_symbol *symbol)
{
	return XXH3_128bits(symbol->name, pp_name_stem(symbol->name));
}

static struct key key_by_name(const struct finder *finder, struct site site)
{
	return (struct key){
		.lineage = pp_lineage_of(&finder->lineages, site.image),
		.stem = stem_of(site.symbol),
	};
}

static bool note_namesakes(struct finder *finder, const struct pp_image *image)
{
	op_vec_for_each(symbol, &image->symbols) {
		struct key key =
			key_by_name(finder, (struct site){ image, symbol });
		struct namesakes *known = op_map_ensure(
			&finder->namesakes, &key, sizeof(key), sizeof(*known));

		if (!known)
			return false;
		known->exist |= symbol->namesakes > 0;
		known->lack_files |= !symbol->location.file;
	}
	return true;
}

/* Namesakes add up, unless each has a source file. */
static const char *telling_file(const struct finder *finder, struct site site)
{
	struct key key = key_by_name(finder, site);
	const struct namesakes *known =
		op_map_get(&finder->namesakes, &key, sizeof(key));

	return known->exist && !known->lack_files ?
		       op_base_name(site.symbol->location.file) :
		       NULL;
}

/* NULL at the end of the stack, also where it stops short. */
static const struct pp_frame *frame_at(const struct pp_profile *profile,
				       uint32_t node)
{
	const struct pp_frame *frame =
		node ? &profile->stacks.frames.at[node - 1] : NULL;

	return frame && frame->image ? frame : NULL;
}

static struct site site_of(const struct pp_frame *frame)
{
	return (struct site){
		frame->image,
		&frame->image->symbols.at[pp_frame_place(frame)->symbol]
	};
}

/* The nearest named function above @frame, or NULL. Recursion is one step. */
static const struct pp_symbol *named_caller(const struct pp_profile *profile,
					    const struct pp_frame *frame,
					    uint64_t *depth)
{
	const struct pp_symbol *below = site_of(frame).symbol;

	for (uint64_t steps = 1; (frame = frame_at(profile, frame->parent));) {
		struct site site = site_of(frame);

		if (pp_symbol_is_named(site.image, site.symbol)) {
			*depth = steps;
			return site.symbol;
		}
		steps += site.symbol != below;
		below = site.symbol;
	}
	return NULL;
}

static char *without_clones(const struct pp_symbol *symbol)
{
	return strndup(symbol->name, pp_name_without_clones(symbol->name));
}

/* NULL without memory. */
static char *shown_name(const struct pp_view *view,
			const struct pp_symbol *symbol)
{
	OP_AUTO(free) char *name = without_clones(symbol);
	struct pp_symbol plain = { .name = name };
	char *shown = name ? strdup(pp_symbol_shown(&plain, view->demangle)) :
			     NULL;

	free(plain.shown);
	return shown;
}

static bool name_cost(const struct pp_view *view, struct pp_cost *cost,
		      struct site site)
{
	cost->image = site.image;
	if (site.symbol == &site.image->symbols.at[PP_NO_SYMBOL] ||
	    cost->mangled)
		return true;
	free(cost->name);
	cost->name = shown_name(view, site.symbol);
	if (pp_symbol_is_nameless(site.symbol))
		return cost->name;
	cost->mangled = without_clones(site.symbol);
	return cost->name && cost->mangled;
}

static bool add_cost(struct pp_comparison *comparison,
		     const struct pp_meter *meter)
{
	struct pp_cost cost = { .meter = meter,
				.readings = calloc(comparison->runs.count,
						   sizeof(*cost.readings)) };

	if (!cost.readings || !op_vec_push(&comparison->costs, cost)) {
		free(cost.readings);
		return false;
	}
	for (size_t i = 0; i < comparison->runs.count; i++)
		cost.readings[i] =
			(struct pp_reading){ .grain = meter->readings[i].grain,
					     .ticks =
						     meter->readings[i].ticks };
	return true;
}

/* One stack of one run, at the function that it is charged to. */
struct charge {
	size_t run;
	const struct pp_meter *meter;
	double amount;
	struct site site;
	const struct pp_symbol *caller; /* of a stripped function, or NULL */
	uint64_t depth;
	bool moved; /* it is stripped, in an image of several builds */
	const char *file, *group;
};

static struct key key_of(const struct finder *finder, struct charge *charge)
{
	struct key key = key_by_name(finder, charge->site);

	key.meter = charge->meter;
	if (charge->group)
		key.group = XXH3_128bits(charge->group, strlen(charge->group));
	charge->moved = key.lineage->rebuilt &&
			pp_symbol_is_nameless(charge->site.symbol);
	if (charge->moved) {
		key.stem = charge->caller ? stem_of(charge->caller) :
					    (XXH128_hash_t){ 0 };
		key.depth = charge->depth;
		return key;
	}
	charge->file = telling_file(finder, charge->site);
	if (charge->file)
		key.file = XXH3_128bits(charge->file, strlen(charge->file));
	return key;
}

static bool describe(const struct pp_view *view, struct pp_cost *cost,
		     struct entry *entry, const struct charge *charge)
{
	if (charge->caller && charge->amount > entry->heaviest) {
		entry->heaviest = charge->amount;
		free(cost->caller);
		cost->caller = shown_name(view, charge->caller);
		if (!cost->caller)
			return false;
	}
	if (entry->symbol == charge->site.symbol)
		return true;
	cost->several |= charge->moved &&
			 (!charge->caller ||
			  (entry->symbol && entry->run == charge->run));
	cost->file = charge->file;
	cost->group = charge->group;
	entry->symbol = charge->site.symbol;
	entry->run = charge->run;
	return name_cost(view, cost, charge->site);
}

static bool sleeper_counts(struct finder *finder, const struct key *key,
			   double amount)
{
	struct entry *entry = op_map_get(&finder->entries, key, sizeof(*key));
	if (!entry)
		return false;

	entry->asleep = fmax(entry->asleep, amount);
	if (finder->pass != ADD_SLEEPERS ||
	    entry->awake < ABOUT_AS_MUCH * entry->asleep)
		return false;
	finder->comparison->counts_sleepers = true;
	return true;
}

static bool add_charge(struct finder *finder, struct charge *charge)
{
	struct pp_comparison *comparison = finder->comparison;
	struct key key = key_of(finder, charge);
	if (finder->pass != ADD_AWAKE &&
	    !sleeper_counts(finder, &key, charge->amount))
		return true;

	struct entry *entry = op_map_ensure(&finder->entries, &key, sizeof(key),
					    sizeof(*entry));
	if (!entry || (!entry->cost && !add_cost(comparison, charge->meter)))
		return false;
	entry->cost = entry->cost ?: comparison->costs.count;

	struct pp_cost *cost = &comparison->costs.at[entry->cost - 1];
	cost->readings[charge->run].amount += charge->amount;
	if (finder->pass == ADD_AWAKE)
		entry->awake =
			fmax(entry->awake, cost->readings[charge->run].amount);
	return describe(comparison->view, cost, entry, charge);
}

/* A list of symbols may have the whole name, or that of the row. */
static bool is_listed(const struct op_strings *names, const char *name)
{
	op_vec_for_each(listed, names)
		if (strcmp(*listed, name) == 0 ||
		    (strlen(*listed) == pp_name_without_clones(name) &&
		     op_skip_prefix(name, *listed)))
			return true;
	return false;
}

static bool add_stack(struct finder *finder, size_t index,
		      const struct pp_stack *stack)
{
	const struct pp_view *view = finder->comparison->view;
	const struct pp_run *run = &finder->comparison->runs.at[index];
	const struct pp_meter *meter =
		pp_meter_of(finder->comparison, stack->column);
	const struct pp_frame *frame =
		&run->profile.stacks.frames.at[stack->site - 1];
	const char *name = site_of(frame).symbol->name;

	if (!stack->count || is_listed(&view->exclude_symbols, name) ||
	    (view->include_symbols.count &&
	     !is_listed(&view->include_symbols, name)))
		return true;

	struct charge charge = {
		.run = index,
		.meter = meter,
		.amount = (double)stack->count *
			  (double)(stack->column->period ?: 1) / run->work,
		.site = site_of(frame),
		.group = finder->comparison->by ?
				 stack->slice->application->record->path :
				 NULL,
	};
	if (pp_symbol_is_nameless(charge.site.symbol))
		charge.caller =
			named_caller(&run->profile, frame, &charge.depth);
	return add_charge(finder, &charge);
}

static bool add_run(struct finder *finder, const struct pp_run *run)
{
	size_t index = run - finder->comparison->runs.at;
	const struct pp_profile *profile = &run->profile;
	bool sleepers = finder->pass != ADD_AWAKE;

	if (sleepers && !profile->waits.folded_threads)
		return true;
	op_vec_for_each(stack, &profile->stacks.counts) {
		bool asleep = odb_event_is_wait(stack->column->event) &&
			      op_tally_get(&profile->waits.folded,
					   (uintptr_t)stack->thread);

		if (asleep == sleepers && !add_stack(finder, index, stack))
			return false;
	}
	return true;
}

static bool find(struct finder *finder)
{
	struct pp_comparison *comparison = finder->comparison;

	op_vec_for_each(run, &comparison->runs) {
		if (!pp_lineages_add(&finder->lineages, &run->profile))
			return false;
		op_vec_for_each(image, &run->profile.images)
			if (!note_namesakes(finder, *image))
				return false;
	}
	for (; finder->pass < PASSES; finder->pass++)
		op_vec_for_each(run, &comparison->runs)
			if (!add_run(finder, run))
				return false;
	return true;
}

struct op_error *pp_costs_find(struct pp_comparison *comparison)
{
	struct finder finder = { .comparison = comparison };
	bool found = find(&finder);

	pp_lineages_release(&finder.lineages);
	op_map_release(&finder.entries, free);
	op_map_release(&finder.namesakes, free);
	return found ? NULL : op_error_nomem();
}
