/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/row.h"

#include <dwarf.h>

#define REMEMBERED_MAX 8
#define COPY_COST 4
/* Three instructions have their operand in these bits. */
#define OPERAND_MASK 0x3f

struct run {
	const struct opd_cfi *cfi;
	const struct opd_fde *fde;
	struct opd_bytes in;
	uint64_t location;
	long *fuel;
	struct opd_row *row;
	const struct opd_row *initial; /* NULL while the CIE's program runs */
	struct opd_row *remembered;
	size_t depth;
};

static struct opd_column numbered(enum opd_where where, uint64_t number)
{
	return (struct opd_column){ where, .number = number };
}

static struct opd_column computed(enum opd_where where, struct opd_bytes *in)
{
	struct opd_bytes code = opd_bytes_block(in);

	return (struct opd_column){ where, code.left, .expression = code.at };
}

static uint64_t factored(struct run *run, bool is_signed)
{
	return opd_bytes_leb(&run->in, is_signed) * run->fde->data_factor;
}

static bool read_column(struct run *run, unsigned int op, uint64_t number,
			struct opd_column *ret)
{
	switch (op) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		*ret = numbered(OPD_AT_OFFSET,
				factored(run, op == DW_CFA_offset_extended_sf));
		return true;
	case DW_CFA_GNU_negative_offset_extended:
		*ret = numbered(OPD_AT_OFFSET, -factored(run, false));
		return true;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		*ret = numbered(OPD_IS_OFFSET,
				factored(run, op == DW_CFA_val_offset_sf));
		return true;
	case DW_CFA_restore_extended:
		*ret = run->initial && number < OPD_REGISTERS ?
			       run->initial->columns[number] :
			       numbered(OPD_SAME, 0);
		return true;
	case DW_CFA_undefined:
	case DW_CFA_same_value:
		*ret = numbered(
			op == DW_CFA_undefined ? OPD_UNDEFINED : OPD_SAME, 0);
		return true;
	case DW_CFA_register:
		*ret = numbered(OPD_IN_REGISTER, opd_bytes_uleb(&run->in));
		return true;
	case DW_CFA_expression:
		*ret = computed(OPD_AT_EXPRESSION, &run->in);
		return true;
	case DW_CFA_val_expression:
		*ret = computed(OPD_IS_EXPRESSION, &run->in);
		return true;
	default:
		return false;
	}
}

static bool set_column(struct run *run, unsigned int op, uint64_t number)
{
	struct opd_column column;

	if (!read_column(run, op, number, &column))
		return false;
	if (number < OPD_REGISTERS)
		run->row->columns[number] = column;
	return true;
}

static bool remember(struct run *run)
{
	if (run->depth == REMEMBERED_MAX)
		return false;
	run->remembered[run->depth++] = *run->row;
	return opd_spend(run->fuel, COPY_COST);
}

static bool recall(struct run *run)
{
	if (!run->depth)
		return false;
	*run->row = run->remembered[--run->depth];
	return opd_spend(run->fuel, COPY_COST);
}

static bool advance(struct run *run, uint64_t steps)
{
	run->location += steps * run->fde->code_factor;
	return true;
}

static bool set_cfa(struct run *run, unsigned int op)
{
	struct opd_row *row = run->row;

	if (op == DW_CFA_def_cfa_expression)
		row->cfa = computed(OPD_IS_EXPRESSION, &run->in);
	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_sf ||
	    op == DW_CFA_def_cfa_register)
		row->cfa = numbered(OPD_IN_REGISTER, opd_bytes_uleb(&run->in));
	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset)
		row->cfa_offset = opd_bytes_uleb(&run->in);
	if (op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_offset_sf)
		row->cfa_offset = factored(run, true);
	return true;
}

static bool execute_extended(struct run *run, unsigned int op)
{
	switch (op) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* every address is stripped */
		return true;
	case DW_CFA_GNU_args_size:
		opd_bytes_uleb(&run->in);
		return true;
	case DW_CFA_set_loc:
		run->location =
			opd_cfi_address(run->cfi, &run->in, run->fde->encoding);
		return true;
	case DW_CFA_advance_loc1:
		return advance(run, opd_bytes_unsigned(&run->in, 1));
	case DW_CFA_advance_loc2:
		return advance(run, opd_bytes_unsigned(&run->in, 2));
	case DW_CFA_advance_loc4:
		return advance(run, opd_bytes_unsigned(&run->in, 4));
	case DW_CFA_remember_state:
		return remember(run);
	case DW_CFA_restore_state:
		return recall(run);
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		return set_cfa(run, op);
	default:
		return set_column(run, op, opd_bytes_uleb(&run->in));
	}
}

static bool execute(struct run *run)
{
	unsigned int op = opd_bytes_unsigned(&run->in, 1);
	unsigned int operand = op & OPERAND_MASK;

	switch (op - operand) {
	case DW_CFA_advance_loc:
		return advance(run, operand);
	case DW_CFA_offset:
		return set_column(run, DW_CFA_offset_extended, operand);
	case DW_CFA_restore:
		return set_column(run, DW_CFA_restore_extended, operand);
	default:
		return execute_extended(run, op);
	}
}

static bool run_to(struct run *run, struct opd_bytes program, uint64_t address)
{
	run->in = program;
	while (run->in.left && run->location <= address)
		if (!opd_spend(run->fuel, 1) || !execute(run) || run->in.bad)
			return false;
	return true;
}

bool opd_row_find(const struct opd_cfi *cfi, const struct opd_fde *fde,
		  uint64_t address, long *fuel, struct opd_row *ret)
{
	struct opd_row remembered[REMEMBERED_MAX];
	struct run run = { cfi, fde, .location = fde->start, .row = ret,
			   .remembered = remembered };

	run.fuel = fuel;
	*ret = (struct opd_row){ 0 };
	if (!run_to(&run, fde->prologue, address))
		return false;

	const struct opd_row initial = *ret;
	run.initial = &initial;
	return run_to(&run, fde->program, address);
}
