/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a copy of a file would tell other users anything new. */
#ifndef DAEMON_IMAGES_READERS_H
#define DAEMON_IMAGES_READERS_H

#include <stdbool.h>

/**
 * Whether this process, which has no privilege, can open the file @fd by @path,
 * and not because of who it is.
 */
bool opd_anyone_can_read(int fd, const char *path);

#endif
