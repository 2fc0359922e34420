/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the reader which function holds a kernel address. */
#ifndef OP_SYMBOL_H
#define OP_SYMBOL_H

#include "oprofile_uapi.h"

/* Process context. OPROFILE_IOC_SYMBOL. */
int op_symbol_describe(struct oprofile_symbol __user *user);

#endif
