/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/rule.h"

#include "daemon/unwind/machine.h"

/* The dynamic loader's entry code is shorter than this. */
#define ENTRY_SIZE 128
#define SIGRETURN_SIZE 12

static bool add_saved(struct opd_rule *rule, unsigned int number,
		      const struct opd_column *column)
{
	int16_t slot = (int16_t)(column->number / OPD_WORD);

	if (column->where != OPD_AT_OFFSET || number == OPD_SP ||
	    slot * OPD_WORD != column->number || rule->count == OPD_SAVED_MAX)
		return false;
	rule->saved[rule->count] = number;
	rule->slots[rule->count++] = slot;
	return true;
}

static uint16_t reach_of(const struct opd_rule *rule)
{
	int reach = 0;

	for (size_t i = 0; i < rule->count; i++) {
		if (rule->slots[i] >= 0)
			return 0;
		reach = OP_MAX(reach, -rule->slots[i]);
	}
	return reach;
}

static enum opd_rule_kind condense(const struct opd_row *row,
				   struct opd_rule *rule)
{
	if (row->columns[OPD_RA].where == OPD_UNDEFINED)
		return OPD_RULE_ROOT;

	rule->cfa_register = row->cfa.number % OPD_REGISTERS;
	rule->cfa_offset = (int32_t)row->cfa_offset;
	if (row->cfa.where != OPD_IN_REGISTER ||
	    rule->cfa_register != row->cfa.number ||
	    (uint64_t)rule->cfa_offset != row->cfa_offset)
		return OPD_RULE_ROW;
	for (unsigned int i = 0; i < OPD_REGISTERS; i++)
		if (row->columns[i].where != OPD_SAME &&
		    !add_saved(rule, i, &row->columns[i]))
			return OPD_RULE_ROW;
	rule->reach = reach_of(rule);
	return OPD_RULE_PLAIN;
}

/* That of a function's first instruction. */
static struct opd_rule frameless(void)
{
	return (struct opd_rule){
		.kind = OPD_RULE_PLAIN,
		.cfa_register = OPD_SP,
		.cfa_offset = OPD_PUSHED,
		.count = OPD_PUSHED / OPD_WORD,
		.saved = { OPD_RA },
		.slots = { -1 },
	};
}

static struct opd_rule undescribed(const struct opd_tables *tables,
				   uint64_t address)
{
	struct opd_rule rule = { .kind = OPD_RULE_BARE, .go = tables->go };
	struct opd_fde fde;

	op_vec_for_each(stubs, &tables->stubs)
		if (address - stubs->start < stubs->size)
			return frameless();
	if (tables->entry && address - tables->entry < ENTRY_SIZE &&
	    !opd_tables_find(tables, tables->entry, &fde) &&
	    address < opd_tables_next(tables, tables->entry))
		rule.kind = OPD_RULE_ENTRY;
	return rule;
}

static struct opd_rule describe(const struct opd_tables *tables,
				uint64_t address, long *fuel,
				struct opd_row *row)
{
	struct opd_fde fde;
	const struct opd_cfi *cfi = opd_tables_find(tables, address, &fde);
	if (!cfi)
		return undescribed(tables, address);

	struct opd_rule rule = { .signal = fde.signal,
				 .go = tables->go && cfi->debug };
	if (opd_row_find(cfi, &fde, address, fuel, row))
		rule.kind = condense(row, &rule);
	return rule;
}

/* A call is never made from padding, nor by code that has no frame. */
static bool may_call(const struct opd_rule *rule)
{
	return rule->kind != OPD_RULE_BARE &&
	       (rule->kind != OPD_RULE_PLAIN || rule->cfa_register != OPD_SP ||
		rule->cfa_offset != OPD_PUSHED);
}

struct opd_rule opd_rule_find(const struct opd_tables *tables, uint64_t offset,
			      bool interrupted, long *fuel, struct opd_row *row)
{
	uint64_t address;

	if (tables->sigreturn && offset - tables->sigreturn < SIGRETURN_SIZE)
		return (struct opd_rule){ .kind = OPD_RULE_SIGRETURN,
					  .signal = true };
	/* A call can be the last instruction of its function. */
	if (!opd_tables_address(tables, offset - !interrupted, &address))
		return (struct opd_rule){ .kind = tables->segments.count ?
							  OPD_RULE_DATA :
							  OPD_RULE_BARE };

	struct opd_rule rule = describe(tables, address, fuel, row);
	if (!interrupted && !may_call(&rule) &&
	    opd_tables_next(tables, address + 1) == address + 1)
		rule.kind = OPD_RULE_PLANTED;
	return rule;
}
