/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs with privilege: finds the file behind a mapping, and parses nothing. */
#ifndef DAEMON_PRIVILEGE_MAPPED_H
#define DAEMON_PRIVILEGE_MAPPED_H

#include "daemon/privilege/opener.h"

/**
 * Open for reading the very file that @file describes, last known as @path in
 * its process, never another that has taken that name. Only a regular ELF file
 * is opened. Returns a descriptor or -errno.
 */
OP_MUST_CHECK int opd_find_mapped_file(const struct opd_mapped_file *file,
				       const char *path);

#endif
