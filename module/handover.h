/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Giving the reader the file behind a new cookie. */
#ifndef OP_HANDOVER_H
#define OP_HANDOVER_H

#include "oprofile_uapi.h"

/*
 * OPROFILE_IOC_NEXT_FILE. Call it with no lock held: opening a file waits for
 * its file system, which a user may be serving.
 */
int op_handover_next(struct oprofile_file __user *to);

#endif
