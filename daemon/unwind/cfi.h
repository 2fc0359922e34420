/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a function's entry in .eh_frame or .debug_frame. */
#ifndef DAEMON_UNWIND_CFI_H
#define DAEMON_UNWIND_CFI_H

#include "daemon/unwind/bytes.h"
#include "libutil/vec.h"

struct opd_cfi_place {
	uint32_t start; /* of a function, from the section's @origin */
	uint32_t entry; /* where its FDE is in the section */
};

/** One section. All zero is an empty one. */
struct opd_cfi {
	unsigned char *bytes; /* owned */
	size_t size;
	uint64_t address; /* at link time, as all addresses here */
	uint64_t origin; /* the lowest address of any code */
	bool debug; /* it is .debug_frame */
	OP_VEC(struct opd_cfi_place) index;
};

/** An FDE, with what its CIE adds. It points into the section. */
struct opd_fde {
	uint64_t start, size;
	uint64_t code_factor, data_factor;
	struct opd_bytes prologue, program; /* of the CIE; its own */
	uint8_t encoding; /* of addresses */
	bool augmented;
	bool signal; /* the caller was interrupted, and made no call */
};

/** Fill the index, leaving out the entries that make no sense. */
void opd_cfi_index(struct opd_cfi *cfi);

/** The entry that covers @address. */
bool opd_cfi_find(const struct opd_cfi *cfi, uint64_t address,
		  struct opd_fde *ret);

/** Where the first function from @address on starts, or UINT64_MAX. */
uint64_t opd_cfi_next(const struct opd_cfi *cfi, uint64_t address);

/** Read an address in a DW_EH_PE @encoding. @in points into the section. */
uint64_t opd_cfi_address(const struct opd_cfi *cfi, struct opd_bytes *in,
			 uint8_t encoding);

void opd_cfi_release(struct opd_cfi *cfi);

#endif
