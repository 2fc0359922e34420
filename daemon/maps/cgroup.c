/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

static void read_members(int dir_fd, struct op_tally *tids)
{
	OP_AUTO(close)
	int fd = openat(dir_fd, "cgroup.threads", O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	if (!file)
		return;

	op_move_fd(&fd);
	for (char line[32]; fgets(line, sizeof(line), file) &&
			    op_tally_add(tids, strtoull(line, NULL, 10), 1);)
		;
	fclose(file);
}

static void list_below(int parent_fd, const char *name, struct op_tally *tids)
{
	OP_AUTO(close)
	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		return;

	read_members(op_move_fd(&fd), tids);
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (entry->d_type == DT_DIR &&
		    strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			list_below(dirfd(dir), entry->d_name, tids);
	closedir(dir);
}

void opd_cgroup_list_threads(int fd, struct op_tally *tids)
{
	list_below(fd, ".", tids);
}
