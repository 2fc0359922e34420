/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the unwinder knows of this processor. Registers go by DWARF's numbers.
 */
#ifndef DAEMON_UNWIND_MACHINE_H
#define DAEMON_UNWIND_MACHINE_H

#include <elf.h>
#include <stdint.h>

#ifdef __aarch64__
#define OPD_ARM64 1
#define OPD_MACHINE EM_AARCH64
#define OPD_FP 29
#define OPD_RA 30
#define OPD_SP 31
#define OPD_PUSHED 0
/* The bits above these hold a return address's authentication code. */
#define OPD_CODE_MASK ((UINT64_C(1) << 48) - 1)
#else
#define OPD_ARM64 0
#define OPD_MACHINE EM_X86_64
#define OPD_FP 6
#define OPD_RA 16
#define OPD_SP 7
#define OPD_PUSHED 8 /* the bytes that a call puts on the stack */
#define OPD_CODE_MASK UINT64_MAX
#endif

#define OPD_WORD UINT64_C(8)
#define OPD_ALIGNMENT 16 /* of the stack, at a call */
#define OPD_BIT(number) (UINT32_C(1) << (number))

#endif
