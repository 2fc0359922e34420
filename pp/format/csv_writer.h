/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes CSV as RFC 4180 has it, a cell at a time. */
#ifndef PP_FORMAT_CSV_WRITER_H
#define PP_FORMAT_CSV_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/** Start with { .out = FILE }. The caller looks for write errors. */
struct pp_csv {
	FILE *out;
	bool follows; /* the next cell has one before it */
};

/**
 * NULL is an empty cell. An apostrophe goes wherever a spreadsheet could see a
 * formula begin. Invalid UTF-8, and control characters other than tab, CR and
 * LF, become the text \xNN.
 */
void pp_csv_text(struct pp_csv *csv, const char *text);
void pp_csv_number(struct pp_csv *csv, uint64_t number);
/** Empty if @number is @absent. */
void pp_csv_number_unless(struct pp_csv *csv, uint64_t number, uint64_t absent);
/** With up to nine significant digits; empty if it is not finite. */
void pp_csv_real(struct pp_csv *csv, double number);
/** As 0x... */
void pp_csv_address(struct pp_csv *csv, uint64_t address);
void pp_csv_empty(struct pp_csv *csv);
void pp_csv_end_record(struct pp_csv *csv);

#endif
