/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code that the kernel maps into every process. */
#ifndef DAEMON_IMAGES_VDSO_H
#define DAEMON_IMAGES_VDSO_H

#include <stdbool.h>

#include "libutil/macros.h"

/**
 * A file in memory with the vDSO of 64-bit (@wide) or 32-bit processes, or -1.
 * It comes from the kernel, never from a process that could have altered it.
 */
OP_MUST_CHECK int opd_vdso_open(bool wide);

#endif
