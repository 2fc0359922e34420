/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/expression.h"

#include <dwarf.h>

#define DEPTH_MAX 32
#define STEPS_MAX 256

/* Any fault sets @in.bad. */
struct machine {
	struct opd_evaluation *outer;
	struct opd_bytes code, in;
	uint64_t stack[DEPTH_MAX];
	size_t depth;
};

static uint64_t fault(struct machine *m)
{
	m->in.bad = true;
	return 0;
}

static void push(struct machine *m, uint64_t value)
{
	if (m->depth < DEPTH_MAX)
		m->stack[m->depth++] = value;
	else
		fault(m);
}

static uint64_t pop(struct machine *m)
{
	return m->depth ? m->stack[--m->depth] : fault(m);
}

static uint64_t pick(struct machine *m, uint64_t below)
{
	return below < m->depth ? m->stack[m->depth - 1 - below] : fault(m);
}

/* Move the top below the @count that follow it. */
static void bury(struct machine *m, size_t count)
{
	uint64_t top = pick(m, 0);

	if (count >= m->depth) {
		fault(m);
		return;
	}

	uint64_t *first = &m->stack[m->depth - 1 - count];
	memmove(first + 1, first, count * sizeof(*first));
	*first = top;
}

static uint64_t load(struct machine *m, uint64_t size)
{
	uint64_t address = pop(m), value = 0;
	if (m->in.bad || size > OPD_WORD)
		return fault(m);

	const void *at = opd_snapshot_at(m->outer->snapshot, address, size) ?:
				 (const void *)m->outer->stand_in;
	if (!at) {
		m->outer->missing = address;
		return fault(m);
	}
	memcpy(&value, at, size);
	return value;
}

static uint64_t from_register(struct machine *m, uint64_t number)
{
	const struct opd_state *state = m->outer->state;

	/* On x86-64 that column is also the instruction pointer. */
	if (!OPD_ARM64 && number == OPD_RA)
		return state->pc + opd_bytes_sleb(&m->in);
	return opd_state_has(state, number) ?
		       state->registers[number] + opd_bytes_sleb(&m->in) :
		       fault(m);
}

static void jump(struct machine *m, bool taken)
{
	uint64_t distance = opd_bytes_signed(&m->in, 2);
	uint64_t target = m->code.left - m->in.left + distance;

	if (taken && !m->in.bad) {
		m->in = m->code;
		opd_bytes_take(&m->in, target);
	}
}

static uint64_t compare(struct machine *m, unsigned int op, int64_t a,
			int64_t b)
{
	switch (op) {
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return a < b;
	case DW_OP_le:
		return a <= b;
	case DW_OP_gt:
		return a > b;
	case DW_OP_ge:
		return a >= b;
	default:
		return fault(m);
	}
}

static uint64_t combine(struct machine *m, unsigned int op)
{
	uint64_t b = pop(m), a = pop(m);

	switch (op) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (b == UINT64_MAX)
			return -a;
		return b ? (uint64_t)((int64_t)a / (int64_t)b) : fault(m);
	case DW_OP_mod:
		return b ? a % b : fault(m);
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (int64_t)a >> OP_MIN(b, 63);
	default:
		return compare(m, op, (int64_t)a, (int64_t)b);
	}
}

/* They go in pairs, unsigned and signed, of 1, 2, 4 and 8 bytes. */
static uint64_t constant(struct machine *m, unsigned int index)
{
	size_t size = (size_t)1 << (index / 2);

	return index % 2 ? opd_bytes_signed(&m->in, size) :
			   opd_bytes_unsigned(&m->in, size);
}

static uint64_t absolute(uint64_t value)
{
	return (int64_t)value < 0 ? -value : value;
}

static uint64_t compute(struct machine *m, unsigned int op)
{
	switch (op) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return op - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_const8s:
		return constant(m, op - DW_OP_const1u);
	case DW_OP_constu:
	case DW_OP_consts:
		return opd_bytes_leb(&m->in, op == DW_OP_consts);
	case DW_OP_breg0 ... DW_OP_breg31:
		return from_register(m, op - DW_OP_breg0);
	case DW_OP_bregx:
		return from_register(m, opd_bytes_uleb(&m->in));
	case DW_OP_deref:
		return load(m, OPD_WORD);
	case DW_OP_deref_size:
		return load(m, opd_bytes_unsigned(&m->in, 1));
	case DW_OP_dup:
	case DW_OP_over:
		return pick(m, op == DW_OP_over);
	case DW_OP_pick:
		return pick(m, opd_bytes_unsigned(&m->in, 1));
	case DW_OP_plus_uconst:
		return pop(m) + opd_bytes_uleb(&m->in);
	case DW_OP_neg:
		return -pop(m);
	case DW_OP_not:
		return ~pop(m);
	case DW_OP_abs:
		return absolute(pop(m));
	default:
		return combine(m, op);
	}
}

static void operate(struct machine *m)
{
	unsigned int op = opd_bytes_unsigned(&m->in, 1);

	if (op == DW_OP_drop)
		pop(m);
	else if (op == DW_OP_swap || op == DW_OP_rot)
		bury(m, op == DW_OP_swap ? 1 : 2);
	else if (op == DW_OP_skip || op == DW_OP_bra)
		jump(m, op == DW_OP_skip || pop(m));
	else if (op != DW_OP_nop)
		push(m, compute(m, op));
}

bool opd_evaluate(struct opd_evaluation *evaluation,
		  const struct opd_column *column, uint64_t *ret)
{
	const struct opd_bytes code = { column->expression,
					.left = column->size };
	struct machine m = { evaluation, code, .in = code };

	if (evaluation->cfa)
		push(&m, *evaluation->cfa);
	for (int steps = 0; m.in.left && !m.in.bad; steps++) {
		if (steps == STEPS_MAX || !opd_spend(evaluation->fuel, 1))
			return false;
		operate(&m);
	}
	*ret = pop(&m);
	return !m.in.bad;
}
