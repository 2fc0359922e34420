/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A 32-bit x86 program that counts down in spin(). */
	.globl _start
	.type _start, @function
_start:	call spin
	mov $1, %eax /* exit */
	xor %ebx, %ebx
	int $0x80
	.size _start, . - _start

	.type spin, @function
spin:	mov $500000000, %ecx
1:	dec %ecx
	jnz 1b
	ret
	.size spin, . - spin

	.section .note.GNU-stack, "", @progbits
