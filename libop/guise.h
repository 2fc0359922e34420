/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whoever adds a file to a session that another process made, perhaps as root
 * or with another umask, must not shut its recorder or its readers out.
 */
#ifndef LIBOP_GUISE_H
#define LIBOP_GUISE_H

#include <stdbool.h>
#include <sys/types.h>

#include "libutil/macros.h"

struct op_guise {
	bool masked, disguised;
	mode_t mask; /* to go back to */
};

/**
 * Until op_guise_drop(), create files as open as the samples/ of the session
 * directory @dir is; and if this is root, as its owner. No other thread may
 * create any meanwhile.
 */
struct op_guise op_guise_take(const char *dir);

void op_guise_drop(struct op_guise *guise);
OP_DEFINE_AUTO_VALUE(struct op_guise, op_guise_drop)

#endif
