/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/plt_decode.h"

#include <elf.h>
#include <endian.h>
#include <stdbool.h>
#include <string.h>

#define X86_STEP 8
#define X86_PUSH "\x68"
#define X86_JUMP "\xff\x25"
#define X86_JUMP_FROM_EBX "\xff\xa3"
#define X86_BND "\xf2"
#define X86_MOV_R11D "\x41\xbb"
#define X86_MOV_ECX "\xb9"
#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_ENDBR32 "\xf3\x0f\x1e\xfb"

#define ARM_STEP 4
#define ARM_BTI_C 0xd503245f
#define ARM_BR_X17 0xd61f0220
#define ARM_IS_ADRP_X16(word) (((word)&0x9f00001f) == 0x90000010)
#define ARM_IS_LDR_X17(word) (((word)&0xffc003ff) == 0xf9400211)

static uint32_t word_at(const uint8_t *code)
{
	uint32_t word;

	memcpy(&word, code, sizeof(word));
	return le32toh(word);
}

static bool take(const uint8_t **at, const char *bytes)
{
	bool found = memcmp(*at, bytes, strlen(bytes)) == 0;

	*at += found ? strlen(bytes) : 0;
	return found;
}

/* [endbr] then push, or [mov] [bnd] jmp [push]; padded to 8 or 16 bytes. */
static void decode_x86(struct pp_stub *stub, const uint8_t *code, bool wide)
{
	const uint8_t *at = code;

	if (take(&at, wide ? X86_ENDBR64 : X86_ENDBR32) &&
	    take(&at, X86_PUSH)) {
		stub->kind = PP_STUB_LAZY;
		stub->target = word_at(at) / (wide ? 1 : sizeof(Elf32_Rel));
		stub->size += X86_STEP;
		return;
	}
	if (take(&at, wide ? X86_MOV_R11D : X86_MOV_ECX))
		at += sizeof(uint32_t);
	take(&at, X86_BND);
	if (take(&at, X86_JUMP))
		stub->kind = PP_STUB_SLOT;
	else if (!wide && take(&at, X86_JUMP_FROM_EBX))
		stub->kind = PP_STUB_GOT;
	else
		return;

	uint32_t operand = word_at(at);
	at += sizeof(operand);
	stub->target = wide ? stub->address + (at - code) + (int32_t)operand :
			      operand;
	if (at - code > X86_STEP || take(&at, X86_PUSH))
		stub->size += X86_STEP;
}

static uint64_t adrp_page(uint32_t word, uint64_t address)
{
	const uint64_t sign = 1 << 20;
	uint64_t pages = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);

	return ((address >> 12) + (pages ^ sign) - sign) << 12;
}

/* [bti c] adrp x16; ldr x17; add; [autia1716] br x17 */
static void decode_arm64(struct pp_stub *stub, const uint8_t *code)
{
	size_t at = word_at(code) == ARM_BTI_C ? ARM_STEP : 0;
	uint32_t adrp = word_at(code + at), ldr = word_at(code + at + ARM_STEP);

	stub->size = ARM_STEP;
	if (!ARM_IS_ADRP_X16(adrp) || !ARM_IS_LDR_X17(ldr))
		return;
	stub->target = adrp_page(adrp, stub->address + at) +
		       (ldr >> 10 & 0xfff) * sizeof(uint64_t);
	for (; at < PP_STUB_SIZE_MAX && !stub->kind; at += ARM_STEP) {
		if (word_at(code + at) == ARM_BR_X17) {
			stub->kind = PP_STUB_SLOT;
			stub->size = at + ARM_STEP;
		}
	}
}

struct pp_stub pp_stub_decode(unsigned int machine, const uint8_t *code,
			      uint64_t address)
{
	struct pp_stub stub = { .address = address, .size = X86_STEP };

	if (machine == EM_X86_64 || machine == EM_386)
		decode_x86(&stub, code, machine == EM_X86_64);
	else if (machine == EM_AARCH64)
		decode_arm64(&stub, code);
	return stub;
}
