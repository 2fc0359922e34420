/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the BPF programs that were loaded before anyone was listening. */
#ifndef DAEMON_IMAGES_BPF_H
#define DAEMON_IMAGES_BPF_H

#include "daemon/images/generated.h"

/**
 * Add their functions to @all, under the kernel's names for them. Without
 * privilege, or where the kernel hides addresses, there are none.
 */
void opd_bpf_list(struct opd_generated *all);

#endif
