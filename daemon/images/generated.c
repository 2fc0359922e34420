/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/generated.h"

#include <string.h>

#include "daemon/images/kallsyms.h"
#include "libutil/vec.h"

#define STILL_THERE UINT64_MAX

/* How many functions start at or below @address. */
static size_t count_up_to(const struct opd_generated *all, uint64_t address)
{
	return op_vec_first_from(all, start, address + 1);
}

static struct opd_function *present_at(struct opd_generated *all,
				       uint64_t start)
{
	for (size_t i = count_up_to(all, start);
	     i-- && all->at[i].start == start;)
		if (all->at[i].until_ns == STILL_THERE)
			return &all->at[i];
	return NULL;
}

static void end(struct opd_generated *all, struct opd_function *function,
		uint64_t time_ns)
{
	function->until_ns = time_ns;
	all->some_went = true;
}

void opd_generated_went(struct opd_generated *all, uint64_t start,
			uint64_t time_ns)
{
	struct opd_function *function = present_at(all, start);

	if (function)
		end(all, function, function->doubtful ? 0 : time_ns);
}

void opd_generated_came(struct opd_generated *all,
			const struct opd_function *function)
{
	struct opd_function copy = *function;

	opd_generated_went(all, copy.start, copy.since_ns);
	copy.until_ns = STILL_THERE;
	if (!op_vec_reserve(all, all->count + 1) ||
	    !(copy.name = strdup(copy.name)))
		return;

	size_t i = count_up_to(all, copy.start);
	memmove(&all->at[i + 1], &all->at[i],
		(all->count++ - i) * sizeof(copy));
	all->at[i] = copy;
	all->longest = OP_MAX(all->longest, copy.size);
}

void opd_generated_gap(struct opd_generated *all, uint64_t from_ns,
		       uint64_t to_ns)
{
	/* Backwards, since each successor is put after what it follows. */
	for (size_t i = all->count; i--;) {
		struct opd_function successor = all->at[i];
		if (successor.until_ns != STILL_THERE)
			continue;

		opd_generated_went(all, successor.start, from_ns);
		successor.since_ns = to_ns;
		successor.doubtful = true;
		opd_generated_came(all, &successor);
	}
}

static bool confirm(void *all, const struct opd_ksym *symbol)
{
	struct opd_function *function =
		symbol->owner ? present_at(all, symbol->address) : NULL;

	if (function && strcmp(symbol->name, function->name) == 0)
		function->doubtful = false;
	return true;
}

void opd_generated_confirm(struct opd_generated *all, struct opd_opener *opener)
{
	op_error_free(opd_kallsyms_scan(opener, confirm, all));
	op_vec_for_each(function, all)
		if (function->doubtful)
			end(all, function, 0);
}

const struct opd_function *opd_generated_find(const struct opd_generated *all,
					      uint64_t address,
					      uint64_t from_ns, uint64_t to_ns)
{
	for (size_t i = count_up_to(all, address);
	     i-- && address - all->at[i].start < all->longest;) {
		const struct opd_function *function = &all->at[i];

		if (address - function->start < function->size &&
		    function->since_ns <= to_ns && from_ns < function->until_ns)
			return function;
	}
	return NULL;
}

void opd_generated_retire(struct opd_generated *all, uint64_t time_ns)
{
	size_t kept = 0;
	if (!all->some_went)
		return;

	all->some_went = false;
	op_vec_for_each(function, all) {
		if (function->until_ns < time_ns) {
			free(function->name);
			continue;
		}
		all->some_went |= function->until_ns != STILL_THERE;
		all->at[kept++] = *function;
	}
	all->count = kept;
}

void opd_generated_release(struct opd_generated *all)
{
	op_vec_for_each(function, all)
		free(function->name);
	op_vec_release(all);
}
