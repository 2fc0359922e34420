/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of stacks.c that C cannot say. */
#ifndef TESTS_WORKLOADS_STACKS_H
#define TESTS_WORKLOADS_STACKS_H

#include <stdint.h>

/* Its first instruction raises SIGILL. */
void trap(void);
/* Counts down, on an aligned stack whose old pointer an expression finds. */
void by_expression(uint64_t steps);
/* Calls @function, with neither call-frame information nor a frame record. */
void without_rules(void (*function)(void));

#define ASSEMBLY(name, code)                                     \
	__asm__(".pushsection .text; .p2align 4; .type " #name   \
		", %function; " #name ": " code "; .size " #name \
		", . - " #name "; .popsection")
#define DESCRIBED(name, code) \
	ASSEMBLY(name, ".cfi_startproc; " code "; .cfi_endproc")

#ifdef __aarch64__

/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret */
static const uint32_t framed_call[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000,
					0xa8c17bfd, 0xd65f03c0 };

DESCRIBED(trap, "udf 0");
DESCRIBED(by_expression, "mov x9, sp; .cfi_def_cfa_register x9;"
			 "sub x10, x9, 64; and sp, x10, -256; str x9, [sp, 8];"
			 /* The CFA is *(sp + 8). */
			 ".cfi_escape 0x0f, 3, 0x8f, 8, 0x06;"
			 "1: subs x0, x0, 1; b.ne 1b;"
			 "mov sp, x9; .cfi_def_cfa sp, 0; ret");
ASSEMBLY(without_rules, "str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret");

#else

/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
static const uint8_t framed_call[] = { 0x55, 0x48, 0x89, 0xe5,
				       0xff, 0xd7, 0x5d, 0xc3 };

DESCRIBED(trap, "ud2");
/* As in OpenSSL, the expression reads a second copy, in the red zone. */
DESCRIBED(by_expression,
	  "mov %rsp, %rax; .cfi_def_cfa_register %rax;"
	  "sub $64, %rsp; and $-256, %rsp;"
	  "mov %rdi, (%rsp); mov %rax, 8(%rsp); mov %rax, -8(%rsp);"
	  /* The CFA is *(rsp - 8) + 8. */
	  ".cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8;"
	  "xor %eax, %eax; 1: dec %rdi; jnz 1b;"
	  "mov 8(%rsp), %rsp; .cfi_def_cfa %rsp, 8; ret");
ASSEMBLY(without_rules, "push $0; call *%rdi; pop %rax; ret");

#endif

#endif
