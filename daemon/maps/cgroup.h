/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DAEMON_MAPS_CGROUP_H
#define DAEMON_MAPS_CGROUP_H

#include "libutil/tally.h"

/**
 * Add to @tids the threads of the cgroup whose directory is @fd, and of those
 * below it, as far as they can be read.
 */
void opd_cgroup_list_threads(int fd, struct op_tally *tids);

#endif
