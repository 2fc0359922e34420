/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps out of code that has no call-frame information. */
#include "daemon/unwind/walk.h"

/* A frame record is the caller's frame pointer, then the return address. */
#define RECORD_SIZE (2 * OPD_WORD)
/* A frame pointer that is further from the stack pointer is something else. */
#define FRAME_MAX (1 << 20)
#define PROBE_COST 8
/* Of HotSpot: its interpreter's note, and what a call may put below that end.
 */
#define CALL_END_BELOW (2 * OPD_WORD)
#define ARGUMENTS_MAX 512
/* In arm64's signal frame: x0 to x30, sp and pc. */
#define SIGNAL_REGISTERS_AT 312

static enum opd_cut return_to(struct opd_state *state, uint64_t pc, uint64_t sp)
{
	state->pc = pc & OPD_CODE_MASK;
	state->interrupted = false;
	state->registers[OPD_SP] = sp;
	/* There, @sp is only a lower bound. */
	if (OPD_ARM64)
		state->known &= ~(OPD_BIT(OPD_SP) | OPD_BIT(OPD_RA));
	return OPD_WHOLE;
}

static enum opd_cut read_record(const struct opd_walk *walk, uint64_t *record)
{
	uint64_t fp = walk->state.registers[OPD_FP];

	if (!opd_state_has(&walk->state, OPD_FP) || fp % OPD_WORD ||
	    fp - walk->state.registers[OPD_SP] > FRAME_MAX)
		return OPD_CUT_RULES;
	if (!opd_snapshot_word(walk->snapshot, fp, &record[0]) ||
	    !opd_snapshot_word(walk->snapshot, fp + OPD_WORD, &record[1]))
		return OPD_CUT_BYTES;
	return OPD_WHOLE;
}

enum opd_cut opd_step_frame_pointer(struct opd_walk *walk)
{
	struct opd_state *state = &walk->state;
	uint64_t fp = state->registers[OPD_FP], record[2];
	enum opd_cut cut = read_record(walk, record);
	if (cut)
		return cut;

	/* Nothing says where the other registers were saved. */
	state->known = OPD_BIT(OPD_SP);
	opd_state_set(state, OPD_FP, record[0]);
	return return_to(state, record[1], fp + RECORD_SIZE);
}

/*
 * Code that leaves the frame pointer alone passes on that of a function further
 * out, and following it would skip frames. A return address into such a
 * function, below the record, gives that away.
 */
static bool record_is_foreign(struct opd_walk *walk)
{
	const struct opd_state *state = &walk->state;
	uint64_t record[2], word;
	if (!opd_state_has(state, OPD_SP) || read_record(walk, record))
		return false;

	struct opd_rule rule = opd_walk_probe(walk, record[1]);
	if (!opd_rule_is_described(&rule))
		return false;
	for (uint64_t at = state->registers[OPD_SP] | OPD_PUSHED;
	     at < state->registers[OPD_FP]; at += OPD_WORD + OPD_PUSHED) {
		if (!opd_spend(&walk->fuel, PROBE_COST))
			return true;
		if (!opd_snapshot_word(walk->snapshot, at, &word))
			continue;
		rule = opd_walk_probe(walk, word);
		if (rule.kind == OPD_RULE_PLAIN &&
		    (OPD_ARM64 || rule.cfa_register == OPD_FP))
			return true;
	}
	return false;
}

/*
 * Java's compiled code passes on the frame pointer of the interpreter. A frame
 * of that one notes where its stack ended when it made a call, as an address or
 * in words from the record. Just below, the callee has saved the same pointer,
 * beside a return address that the walk has not yet reached.
 */
static bool record_is_interpreters(struct opd_walk *walk)
{
	uint64_t sp = walk->state.registers[OPD_SP];
	uint64_t fp = walk->state.registers[OPD_FP], end, word;
	if (!opd_snapshot_word(walk->snapshot, fp - CALL_END_BELOW, &end))
		return false;
	if (-end < FRAME_MAX)
		end = fp + end * OPD_WORD;
	if (end <= sp || end >= fp - CALL_END_BELOW)
		return false;

	for (uint64_t at = (end & -OPD_ALIGNMENT) - RECORD_SIZE;
	     at >= sp && end - at <= ARGUMENTS_MAX; at -= OPD_ALIGNMENT)
		if (opd_snapshot_word(walk->snapshot, at, &word) &&
		    word == fp &&
		    opd_snapshot_word(walk->snapshot, at + OPD_WORD, &word) &&
		    (word & OPD_CODE_MASK) != walk->state.pc &&
		    opd_walk_probe(walk, word).kind == OPD_RULE_BARE)
			return true;
	return false;
}

/*
 * Before a function has made its frame record, and after it has dropped it, the
 * return address is where the call left it: at the top of a stack that is one
 * word off its alignment, or under the frame pointer that was just pushed.
 */
static bool leave_by_stack(struct opd_walk *walk)
{
	struct opd_state *state = &walk->state;
	uint64_t sp = state->registers[OPD_SP], word;

	if (!opd_snapshot_word(walk->snapshot, sp, &word))
		return false;
	if (word == state->registers[OPD_FP])
		sp += OPD_WORD;
	if (sp % OPD_ALIGNMENT != OPD_WORD ||
	    !opd_snapshot_word(walk->snapshot, sp, &word))
		return false;

	enum opd_rule_kind kind = opd_walk_probe(walk, word).kind;
	return kind != OPD_RULE_UNKNOWN && kind != OPD_RULE_DATA &&
	       kind != OPD_RULE_PLANTED &&
	       !return_to(state, word, sp + OPD_WORD);
}

/*
 * After a call of its own, a function's link register points into itself. One
 * that points into described code, and is not in the record, is a leaf's.
 */
static bool leave_by_link(struct opd_walk *walk)
{
	struct opd_state *state = &walk->state;
	uint64_t link = state->registers[OPD_RA] & OPD_CODE_MASK, record[2];

	if (!opd_state_has(state, OPD_RA) ||
	    (!read_record(walk, record) && (record[1] & OPD_CODE_MASK) == link))
		return false;

	struct opd_rule rule = opd_walk_probe(walk, link);
	return opd_rule_is_described(&rule) &&
	       !return_to(state, link, state->registers[OPD_SP]);
}

enum opd_cut opd_step_bare(struct opd_walk *walk)
{
	if (walk->state.interrupted &&
	    (OPD_ARM64 ? leave_by_link(walk) : leave_by_stack(walk)))
		return OPD_WHOLE;
	if (record_is_foreign(walk) || record_is_interpreters(walk))
		return OPD_CUT_RULES;
	return opd_step_frame_pointer(walk);
}

enum opd_cut opd_step_sigreturn(struct opd_walk *walk)
{
	struct opd_state *state = &walk->state;
	uint64_t at = state->registers[OPD_SP] + SIGNAL_REGISTERS_AT;

	if (!opd_state_has(state, OPD_SP))
		return OPD_CUT_RULES;
	for (size_t i = 0; i < OPD_REGISTERS; i++, at += OPD_WORD)
		if (!opd_snapshot_word(walk->snapshot, at,
				       &state->registers[i]))
			return OPD_CUT_BYTES;
	state->known = UINT32_MAX;
	state->interrupted = true;
	return opd_snapshot_word(walk->snapshot, at, &state->pc) ?
		       OPD_WHOLE :
		       OPD_CUT_BYTES;
}
