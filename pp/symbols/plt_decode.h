/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine code of a linker's stubs, for x86 and arm64. */
#ifndef PP_SYMBOLS_PLT_DECODE_H
#define PP_SYMBOLS_PLT_DECODE_H

#include <stddef.h>
#include <stdint.h>

/** No stub is longer, and a decoder may read this many bytes. */
#define PP_STUB_SIZE_MAX 32

struct pp_stub {
	uint64_t address, size;
	enum {
		PP_STUB_NONE, /* these bytes begin no stub */
		PP_STUB_SLOT, /* @target is the address of its slot */
		PP_STUB_GOT, /* ... its slot's distance from %ebx */
		PP_STUB_LAZY, /* ... the index of its relocation */
	} kind;
	uint64_t target;
};

/** Decode @code, which lies at @address. The size is never 0. */
struct pp_stub pp_stub_decode(unsigned int machine, const uint8_t *code,
			      uint64_t address);

#endif
