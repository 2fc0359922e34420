/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/unwind.h"

#include "daemon/unwind/rulebook.h"
#include "daemon/unwind/trail.h"
#include "daemon/unwind/walk.h"

/* About a millisecond's worth of DWARF instructions. */
#define FUEL 200000

bool opd_walk_place(const struct opd_walk *walk, uint64_t pc, bool interrupted,
		    struct opd_frame *ret)
{
	const struct opd_locator *locator = walk->locator;

	/* A call can be the last instruction of its mapping. */
	if (!locator->place(locator->context, pc - !interrupted, ret))
		return false;
	ret->offset += !interrupted;
	ret->kind = interrupted ? ODB_FRAME_INSTRUCTION : ODB_FRAME_RETURN;
	return true;
}

struct opd_rule opd_walk_probe(struct opd_walk *walk, uint64_t pc)
{
	struct opd_frame frame;
	struct opd_row row;

	if (!opd_walk_place(walk, pc & OPD_CODE_MASK, false, &frame))
		return (struct opd_rule){ .kind = OPD_RULE_UNKNOWN };
	return *opd_rule_of(&frame, &walk->fuel, &row);
}

/* A process, and a goroutine, start with a frame pointer of 0. */
static bool is_outermost(const struct opd_state *state,
			 const struct opd_rule *rule)
{
	if (rule->kind == OPD_RULE_ENTRY || (rule->go && !state->interrupted))
		return opd_state_has(state, OPD_FP) &&
		       !state->registers[OPD_FP];
	return rule->kind == OPD_RULE_ROOT || rule->kind == OPD_RULE_PLANTED;
}

static enum opd_cut step(struct opd_walk *walk, const struct opd_rule *rule,
			 const struct opd_row *row)
{
	/* Go's tables know neither the frame pointer nor a change of stacks. */
	if (rule->go &&
	    (!walk->state.interrupted || rule->cfa_offset > (int)OPD_PUSHED))
		/* A pointer that cannot be followed is to another stack. */
		return opd_step_frame_pointer(walk) ? OPD_CUT_BYTES : OPD_WHOLE;

	switch (rule->kind) {
	case OPD_RULE_PLAIN:
		return opd_step_plain(walk, rule);
	case OPD_RULE_ROW:
		return opd_step_row(walk, row, rule->signal);
	case OPD_RULE_BARE:
	case OPD_RULE_ENTRY:
		return opd_step_bare(walk);
	case OPD_RULE_SIGRETURN:
		return opd_step_sigreturn(walk);
	default:
		return OPD_CUT_RULES;
	}
}

static enum opd_cut climb(struct opd_walk *walk, size_t depth,
			  struct opd_stack *stack)
{
	const struct opd_state *state = &walk->state;
	struct opd_trail *trail = opd_trail_begin(walk->snapshot);
	struct opd_row row;

	while (stack->count < depth) {
		struct opd_frame *frame = &stack->frames[stack->count];
		if (!opd_walk_place(walk, state->pc, state->interrupted, frame))
			return OPD_CUT_MAP;

		const struct opd_rule *rule =
			opd_rule_of(frame, &walk->fuel, &row);
		/* A file's first mapping can span all of it, data and all. */
		if (rule->kind == OPD_RULE_DATA && !state->interrupted)
			return OPD_CUT_MAP;
		stack->count++;
		if (walk->snapshot->narrow)
			return OPD_CUT_RULES;
		/* No call precedes these, so they are named by their own. */
		if (rule->signal || rule->kind == OPD_RULE_PLANTED)
			frame->kind = ODB_FRAME_INSTRUCTION;
		if (is_outermost(state, rule))
			return OPD_WHOLE;

		enum opd_cut cut = step(walk, rule, &row);
		if (cut)
			return cut;
		opd_trail_mark(trail, rule,
			       state->registers[OPD_SP] -
				       walk->snapshot->registers[OPD_SP]);
		walk->left_generated = frame->image->record.kind ==
				       ODB_IMAGE_ANONYMOUS;
	}
	return OPD_CUT_DEPTH;
}

/* The system call that ends a signal is the last instruction of its function.
 */
static bool is_past_sigreturn(struct opd_walk *walk)
{
	return opd_walk_probe(walk, walk->state.pc).signal &&
	       !opd_walk_probe(walk, walk->state.pc + 1).signal;
}

void opd_unwind(const struct opd_snapshot *snapshot,
		const struct opd_locator *locator, size_t depth,
		struct opd_stack *stack)
{
	struct opd_walk walk = {
		snapshot,
		locator,
		{ snapshot->pc, .known = snapshot->known, .interrupted = true },
		.fuel = FUEL,
	};

	memcpy(walk.state.registers, snapshot->registers,
	       sizeof(snapshot->registers));
	if (stack->count && is_past_sigreturn(&walk))
		walk.state.pc--;
	stack->cut = climb(&walk, OP_MIN(depth, OPD_MAX_FRAMES), stack);
}
