/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that unwinding needs of one ELF file, copied out of it. */
#ifndef DAEMON_UNWIND_TABLES_H
#define DAEMON_UNWIND_TABLES_H

#include "daemon/images/segments.h"
#include "daemon/unwind/cfi.h"

struct opd_range {
	uint64_t start, size;
};

/** All zero describes no code. Addresses are those at link time. */
struct opd_tables {
	opd_segments segments;
	struct opd_cfi sections[2]; /* .eh_frame, .debug_frame */
	OP_VEC(struct opd_range) stubs; /* the sections of the PLT */
	uint64_t entry;
	uint64_t sigreturn; /* its offset in the file, in arm64's vDSO */
	bool go; /* Go built it for x86-64, and so with frame pointers */
};

/** Fill empty @tables with what is sound in @fd. They keep no hold on it. */
void opd_tables_read(struct opd_tables *tables, int fd);

/** Set @tables->sigreturn, given the vDSO in @fd. */
void opd_tables_find_sigreturn(struct opd_tables *tables, int fd);

/** The address of the code at @offset in the file. */
bool opd_tables_address(const struct opd_tables *tables, uint64_t offset,
			uint64_t *ret);

/** The section whose entry *@ret covers @address, or NULL. */
const struct opd_cfi *opd_tables_find(const struct opd_tables *tables,
				      uint64_t address, struct opd_fde *ret);

/** See opd_cfi_next(). */
uint64_t opd_tables_next(const struct opd_tables *tables, uint64_t address);

/** The memory that they take. */
size_t opd_tables_size(const struct opd_tables *tables);

void opd_tables_release(struct opd_tables *tables);

#endif
