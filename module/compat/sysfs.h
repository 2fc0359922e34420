/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Linux 6.14 made the attribute const in a module attribute's callbacks. */
#ifndef OP_COMPAT_SYSFS_H
#define OP_COMPAT_SYSFS_H

#include <linux/module.h>

#include "probed.h"

#ifdef HAVE_CONST_MODULE_ATTRIBUTE
#define OP_ATTRIBUTE_CONST const
#else
#define OP_ATTRIBUTE_CONST
#endif

#endif
