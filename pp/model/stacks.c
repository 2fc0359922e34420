/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/stacks.h"

#include <inttypes.h>

#include "libutil/text.h"
#include "pp/model/paths.h"
#include "pp/select/list.h"

static const struct {
	const char *cause, *remedy;
} cuts[PP_CUTS] = {
	[PP_CUT_DEPTH] = { "at the depth asked for",
			   "record with a larger --callgraph depth" },
	[PP_CUT_BYTES] = { "in memory that was not copied",
			   "use opcontrol's module, which copies more; but nothing follows Go's scheduler or cgo back to a goroutine" },
	[PP_CUT_MAP] = { "at an address in no known code",
			 "build with unwind tables, or with frame pointers" },
	[PP_CUT_RULES] = { "in code without unwind information",
			   "build with unwind tables or frame pointers, or run Java with -XX:+PreserveFramePointer" },
	[PP_CUT_LIMIT] = { "for lack of room for more stacks",
			   "record fewer programs, or at a smaller depth" },
	[PP_CUT_KERNEL] = { "where the kernel could not be followed",
			    "self times are right; a counter also strikes as the kernel is entered or changes process, which the timer does not" },
	[PP_CUT_OTHER] = { "for a cause that this release does not know",
			   "report with the release that recorded them" },
	[PP_CUT_LOST] = { "whose stored callers are lost",
			  "restore the session's stacks files" },
};

struct pp_image *pp_cut_image(void)
{
	static const struct odb_image record = { .path = PP_CUT_NAME };
	static char name[] = PP_CUT_NAME;
	static struct pp_symbol symbol = { .name = name, .shown = name };
	static struct pp_place place;
	static struct pp_image image = { .record = &record,
					 .places = { &place, 1, 1 },
					 .symbols = { &symbol, 1, 1 } };

	return &image;
}

static void warn_of_unrecorded(const struct pp_stacks *stacks,
			       const struct op_warnings *warnings)
{
	if (stacks->recorded && stacks->samples.unrecorded)
		op_warn(warnings,
			op_error_new(
				0, "record all of a session with --callgraph",
				"%" PRIu64
				" samples were recorded without stacks, and show no callers",
				stacks->samples.unrecorded));
}

static const char *remedy_for(const struct pp_stacks *stacks, enum pp_cut cut)
{
	if (cut == PP_CUT_BYTES && stacks->by_module)
		return "record with a larger --cpu-buffer-size or a lower --frequency; but the module copies at most 512 KB, and does not follow Go's scheduler or cgo back to a goroutine";
	return cut == PP_CUT_DEPTH && !stacks->could_be_deeper ?
		       "no greater depth can be recorded, but --tree=bottom-up shows their inner frames" :
		       cuts[cut].remedy;
}

static void warn_of_cuts(const struct pp_stacks *stacks,
			 const struct pp_cuts *counts, const char *what,
			 const struct op_warnings *warnings)
{
	OP_AUTO(pp_list_release) struct pp_list causes = { 0 };
	enum pp_cut chief = PP_WHOLE;

	if (!counts->cut)
		return;
	for (enum pp_cut cut = PP_WHOLE; cut < PP_CUTS; cut++) {
		if (!counts->cut_by[cut])
			continue;

		OP_AUTO(free)
		char *cause = op_format("%" PRIu64 " %s", counts->cut_by[cut],
					cuts[cut].cause);
		pp_list_add(&causes, cause ?: cuts[cut].cause);
		if (counts->cut_by[cut] > counts->cut_by[chief])
			chief = cut;
	}
	op_warn(warnings,
		op_error_new(0, remedy_for(stacks, chief),
			     "%" PRIu64 " of %" PRIu64
			     " %s stop short, under " PP_CUT_NAME ": %s",
			     counts->cut, counts->recorded, what,
			     pp_list_text(&causes)));
}

void pp_stacks_warn_of_cuts(const struct pp_stacks *stacks,
			    const struct op_warnings *warnings)
{
	warn_of_unrecorded(stacks, warnings);
	warn_of_cuts(stacks, &stacks->samples, "stacks", warnings);
	warn_of_cuts(stacks, &stacks->waits,
		     "microseconds of waits have stacks that", warnings);
}
