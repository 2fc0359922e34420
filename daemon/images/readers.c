/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/readers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "libutil/file.h"

/*
 * A link does not count: those of /proc lead past closed directories. The
 * group's bits and an ACL come before those of others, so they can shut out.
 */
static bool is_open_to_all(const char *path)
{
	OP_AUTO(free) char *part = strdup(path);
	mode_t needed = S_IRGRP | S_IROTH;

	for (char *slash; part && (slash = strrchr(part, '/')); *slash = '\0') {
		struct stat st;

		if (lstat(part, &st) < 0 || S_ISLNK(st.st_mode) ||
		    (st.st_mode & needed) != needed ||
		    lgetxattr(part, "system.posix_acl_access", NULL, 0) > 0)
			return false;
		needed = S_IXGRP | S_IXOTH;
	}
	return part && path[0] == '/';
}

bool opd_anyone_can_read(int fd, const char *path)
{
	if (!is_open_to_all(path))
		return false;

	OP_AUTO(close) int named = op_open_regular(AT_FDCWD, path);
	struct stat ours, theirs;
	return named >= 0 && fstat(fd, &ours) == 0 &&
	       fstat(named, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
	       ours.st_ino == theirs.st_ino &&
	       op_file_size(fd) == op_file_size(named);
}
