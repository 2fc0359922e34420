/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the keys of a classic session mean in an ELF file. */
#ifndef PP_SYMBOLS_CLASSIC_KEYS_H
#define PP_SYMBOLS_CLASSIC_KEYS_H

#include "pp/symbols/object.h"

/** pp_object_place() for a classic image, whose file is open as @fd too. */
OP_MUST_CHECK struct op_error *pp_classic_place(bfd *object, int fd,
						struct pp_cover *cover);

#endif
