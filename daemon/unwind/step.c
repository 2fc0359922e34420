/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Steps from a frame to its caller by call-frame information. */
#include "daemon/unwind/expression.h"
#include "daemon/unwind/walk.h"

/* What a function may use below its stack pointer, on x86-64. */
#define RED_ZONE 128
/* How far a frame is searched for the stack pointer that it was entered with.
 */
#define SEARCHED_BYTES 8192
#define CANDIDATES_MAX 16

static bool in_red_zone(const struct opd_state *state, uint64_t address)
{
	return state->interrupted &&
	       state->registers[OPD_SP] - address - 1 < RED_ZONE;
}

/*
 * Compilers do not say that an epilogue has popped a register. Its slot is then
 * below the stack pointer, and the register already has the value.
 */
static void restore(const struct opd_walk *walk, struct opd_state *caller,
		    unsigned int number, uint64_t address)
{
	if (opd_snapshot_word(walk->snapshot, address,
			      &caller->registers[number]))
		caller->known |= OPD_BIT(number);
	else if (number == OPD_RA || !in_red_zone(&walk->state, address))
		caller->known &= ~OPD_BIT(number);
}

/* Only a signal can lead to another stack; only a leaf can have no frame. */
static bool ascends(const struct opd_state *state, uint64_t cfa, bool signal)
{
	return signal || cfa >= state->registers[OPD_SP] + !state->interrupted;
}

static void enter_caller(struct opd_state *state, bool signal)
{
	state->pc = state->registers[OPD_RA] & OPD_CODE_MASK;
	state->known &= ~OPD_BIT(OPD_RA);
	state->interrupted = signal;
}

static int slot_of(const struct opd_rule *rule, unsigned int number)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->saved[i] == number)
			return rule->slots[i];
	return 0;
}

/*
 * On arm64 a frame pointer gives only a lower bound for the caller's stack
 * pointer. It leads to the caller's own frame record, though, whose place its
 * rule knows. Runtimes put the record at the top of a frame, so that the bound
 * is exact after generated code.
 */
static bool find_cfa(const struct opd_walk *walk, const struct opd_rule *rule,
		     uint64_t *ret)
{
	const struct opd_state *state = &walk->state;

	*ret = state->registers[rule->cfa_register] + rule->cfa_offset;
	if (opd_state_has(state, rule->cfa_register))
		return true;
	if (!OPD_ARM64 || rule->cfa_register != OPD_SP)
		return false;

	int slot = slot_of(rule, OPD_FP);
	if (!slot || slot_of(rule, OPD_RA) != slot + 1)
		return walk->left_generated;
	*ret = state->registers[OPD_FP] - slot * OPD_WORD;
	return opd_state_has(state, OPD_FP);
}

static void restore_saved(struct opd_walk *walk, const struct opd_rule *rule,
			  uint64_t cfa)
{
	struct opd_state *state = &walk->state;
	size_t size = rule->reach * OPD_WORD;
	const unsigned char *all =
		size ? opd_snapshot_at(walk->snapshot, cfa - size, size) : NULL;

	if (!all) {
		for (size_t i = 0; i < rule->count; i++)
			restore(walk, state, rule->saved[i],
				cfa + rule->slots[i] * OPD_WORD);
		return;
	}

	uint32_t known = state->known;
	for (size_t i = 0, count = rule->count; i < count; i++) {
		unsigned int number = rule->saved[i];

		known |= OPD_BIT(number);
		memcpy(&state->registers[number],
		       all + (rule->reach + rule->slots[i]) * OPD_WORD,
		       OPD_WORD);
	}
	state->known = known;
}

enum opd_cut opd_step_plain(struct opd_walk *walk, const struct opd_rule *rule)
{
	struct opd_state *state = &walk->state;
	uint64_t cfa;

	if (!find_cfa(walk, rule, &cfa) || !ascends(state, cfa, rule->signal))
		return OPD_CUT_RULES;
	restore_saved(walk, rule, cfa);
	if (!opd_state_has(state, OPD_RA))
		return slot_of(rule, OPD_RA) ? OPD_CUT_BYTES : OPD_CUT_RULES;
	opd_state_set(state, OPD_SP, cfa);
	enter_caller(state, rule->signal);
	return OPD_WHOLE;
}

static struct opd_evaluation evaluation_in(struct opd_walk *walk)
{
	return (struct opd_evaluation){ walk->snapshot, &walk->state,
					.fuel = &walk->fuel };
}

static void follow_column(struct opd_walk *walk, struct opd_state *caller,
			  unsigned int number, const struct opd_column *column,
			  uint64_t cfa)
{
	struct opd_evaluation evaluation = evaluation_in(walk);
	enum opd_where where = column->where;
	uint64_t value = cfa + column->number;
	bool known = where != OPD_UNDEFINED;

	evaluation.cfa = &cfa;
	if (where == OPD_AT_EXPRESSION || where == OPD_IS_EXPRESSION) {
		known = opd_evaluate(&evaluation, column, &value);
	} else if (where == OPD_IN_REGISTER) {
		known = opd_state_has(&walk->state, column->number);
		value = walk->state.registers[column->number % OPD_REGISTERS];
	}

	if (!known)
		caller->known &= ~OPD_BIT(number);
	else if (where == OPD_AT_OFFSET || where == OPD_AT_EXPRESSION)
		restore(walk, caller, number, value);
	else
		opd_state_set(caller, number, value);
}

static enum opd_cut follow_row(struct opd_walk *walk, const struct opd_row *row,
			       uint64_t cfa, bool signal,
			       struct opd_state *caller)
{
	*caller = walk->state;
	opd_state_set(caller, OPD_SP, cfa);
	for (unsigned int i = 0; i < OPD_REGISTERS; i++)
		if (row->columns[i].where != OPD_SAME)
			follow_column(walk, caller, i, &row->columns[i], cfa);
	/* Not by the CFA, which in longjmp() is the jump buffer. */
	if (!ascends(&walk->state, caller->registers[OPD_SP], signal))
		return OPD_CUT_RULES;
	if (!opd_state_has(caller, OPD_RA))
		return row->columns[OPD_RA].where == OPD_AT_OFFSET || signal ?
			       OPD_CUT_BYTES :
			       OPD_CUT_RULES;
	enter_caller(caller, signal);
	return OPD_WHOLE;
}

/* The callers that @row gives if the missing word equals one in the frame. */
static size_t list_candidates(struct opd_walk *walk, const struct opd_row *row,
			      struct opd_state *list)
{
	struct opd_evaluation evaluation = evaluation_in(walk);
	uint64_t sp = walk->state.registers[OPD_SP], word, cfa;
	size_t count = 0;

	evaluation.stand_in = &word;
	for (uint64_t at = sp;
	     at - sp < SEARCHED_BYTES && count < CANDIDATES_MAX &&
	     opd_snapshot_word(walk->snapshot, at, &word);
	     at += OPD_WORD) {
		if (word > at && word - sp < SEARCHED_BYTES &&
		    opd_evaluate(&evaluation, &row->cfa, &cfa) &&
		    cfa % OPD_ALIGNMENT == 0 &&
		    !follow_row(walk, row, cfa, false, &list[count]))
			count++;
	}
	return count;
}

/*
 * OpenSSL's SHA-2 code points to a second copy of its entry stack pointer, in
 * the red zone, which perf_event leaves out. The first is the frame's lowest
 * word that leads to a return address: below it is the function's own data, and
 * above it is padding, where earlier calls have left others.
 */
static enum opd_cut search_frame(struct opd_walk *walk,
				 const struct opd_row *row)
{
	/* They are listed first, since a probe ends the life of @row. */
	struct opd_state list[CANDIDATES_MAX];
	size_t count = list_candidates(walk, row, list);

	for (size_t i = 0; i < count; i++) {
		struct opd_rule rule = opd_walk_probe(walk, list[i].pc);

		if (opd_rule_is_described(&rule)) {
			walk->state = list[i];
			return OPD_WHOLE;
		}
	}
	return OPD_CUT_BYTES;
}

enum opd_cut opd_step_row(struct opd_walk *walk, const struct opd_row *row,
			  bool signal)
{
	struct opd_evaluation evaluation = evaluation_in(walk);
	struct opd_state caller;
	uint64_t cfa;

	if (row->cfa.where == OPD_IN_REGISTER &&
	    opd_state_has(&walk->state, row->cfa.number)) {
		cfa = walk->state.registers[row->cfa.number] + row->cfa_offset;
	} else if (row->cfa.where != OPD_IS_EXPRESSION ||
		   !opd_evaluate(&evaluation, &row->cfa, &cfa)) {
		if (!evaluation.missing)
			return OPD_CUT_RULES;
		return in_red_zone(&walk->state, evaluation.missing) ?
			       search_frame(walk, row) :
			       OPD_CUT_BYTES;
	}

	enum opd_cut cut = follow_row(walk, row, cfa, signal, &caller);
	if (!cut)
		walk->state = caller;
	return cut;
}
