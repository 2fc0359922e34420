/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The character device; oprofile_uapi.h says what it does. */
#ifndef OP_DEVICE_H
#define OP_DEVICE_H

#include <linux/types.h>

int op_device_register(void);
void op_device_unregister(void);

#endif
