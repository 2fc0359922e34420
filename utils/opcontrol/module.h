/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel module, and the links that scripts read in /dev/oprofile. */
#ifndef UTILS_OPCONTROL_MODULE_H
#define UTILS_OPCONTROL_MODULE_H

#include <stdbool.h>

#include "libutil/error.h"

bool module_is_loaded(void);

/** Make the module ready for use, or say why it cannot be. */
OP_MUST_CHECK struct op_error *module_load(const struct op_warnings *warnings);

/** Undo module_load(), or what is left of it. */
OP_MUST_CHECK struct op_error *module_unload(void);

#endif
