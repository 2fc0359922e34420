/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each architecture spells in its own way. */
#ifndef OP_COMPAT_ARCH_H
#define OP_COMPAT_ARCH_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>

#if defined(CONFIG_X86_64)

#include <asm/vdso.h>

static inline bool op_user_is_32bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

/* How much of the vDSO is known to be there without a look at its VMA. */
static inline unsigned long op_vdso_bytes(const struct mm_struct *mm)
{
	const struct vdso_image *image = READ_ONCE(mm->context.vdso_image);

	return image ? image->size : 0;
}

#elif defined(CONFIG_ARM64)

static inline bool op_user_is_32bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

/* The real size is not exported. */
static inline unsigned long op_vdso_bytes(const struct mm_struct *mm)
{
	return PAGE_SIZE;
}

#else
#error "oprofile.ko supports x86-64 and arm64; configure --without-module"
#endif

static inline unsigned long op_vdso_start(const struct mm_struct *mm)
{
	return (unsigned long)READ_ONCE(mm->context.vdso);
}

#endif
