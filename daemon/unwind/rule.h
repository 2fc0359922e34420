/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How to find the caller of the code at one address, in a form to be cached. */
#ifndef DAEMON_UNWIND_RULE_H
#define DAEMON_UNWIND_RULE_H

#include "daemon/unwind/row.h"
#include "daemon/unwind/tables.h"

/** As many registers as a function has to preserve, on arm64. */
#define OPD_SAVED_MAX 12

enum opd_rule_kind {
	OPD_RULE_UNKNOWN, /* the tables are garbage, or not to be had */
	OPD_RULE_DATA, /* the file has no code there */
	OPD_RULE_PLAIN, /* the rule's fields say it all */
	OPD_RULE_ROW, /* only the whole row does */
	OPD_RULE_BARE, /* the code has no call-frame information */
	OPD_RULE_ENTRY, /* nor has this, at the file's entry point */
	OPD_RULE_ROOT, /* the code says that it has no caller */
	OPD_RULE_PLANTED, /* a function's start stands for a return address */
	OPD_RULE_SIGRETURN, /* arm64's, which has no call-frame information */
};

struct opd_rule {
	int32_t cfa_offset;
	uint8_t cfa_register;
	uint8_t kind;
	bool signal; /* see struct opd_fde */
	bool go; /* see struct opd_tables */
	uint8_t count; /* of saved registers */
	uint8_t saved[OPD_SAVED_MAX];
	int16_t slots[OPD_SAVED_MAX]; /* where each is, in words from the CFA */
	uint16_t reach; /* all are within so many words below it; or 0 */
};

/**
 * The rule for a frame at @offset in the file. For OPD_RULE_ROW it fills @row,
 * which points into @tables.
 */
struct opd_rule opd_rule_find(const struct opd_tables *tables, uint64_t offset,
			      bool interrupted, long *fuel,
			      struct opd_row *row);

#endif
