/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/operf/values.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <string.h>
#include <sys/vfs.h>

#include "libop/event.h"
#include "libutil/moment.h"
#include "libutil/text.h"

/* As a setting, "default" would forget the events before it. */
struct op_error *operf_parse_events(const char *list,
				    struct op_settings *settings)
{
	OP_AUTO(op_strings_release) struct op_strings texts = { 0 };

	OP_TRY(op_event_split(list, &texts));
	op_vec_for_each(text, &texts) {
		if (strcmp(*text, "default") != 0)
			OP_TRY(op_settings_set(settings, "event", *text));
		else if (!op_strings_contain(&settings->events, *text) &&
			 !op_strings_add(&settings->events, *text))
			return op_error_nomem();
	}
	return NULL;
}

struct op_error *operf_parse_pid(const char *text, pid_t *ret)
{
	uint64_t pid;

	if (!op_parse_u64(text, 10, &pid) || !pid || pid > INT_MAX)
		return op_error_new(0, "give the number of one running process",
				    "'%s' is not a pid", text);
	*ret = (pid_t)pid;
	return NULL;
}

struct op_error *operf_parse_duration(const char *text, uint64_t *ret_ns)
{
	if (op_duration_parse(text, ret_ns))
		return NULL;
	return op_error_new(
		0, "give a time above zero, such as 500ms, 30s, 5m, 2h or 1d",
		"'%s' is not a duration", text);
}

/* A descriptor, or -1. */
static int open_if_cgroup(const char *path)
{
	struct statfs system;
	OP_AUTO(close)
	int fd = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd < 0 || fstatfs(fd, &system) < 0 ||
	    system.f_type != CGROUP2_SUPER_MAGIC)
		return -1;
	return op_move_fd(&fd);
}

/* Where the unified hierarchy is mounted, to be freed; or NULL. */
static char *find_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *dir = NULL;

	if (!mounts)
		return NULL;
	for (const struct mntent *mount; !dir && (mount = getmntent(mounts));)
		if (strcmp(mount->mnt_type, "cgroup2") == 0)
			dir = strdup(mount->mnt_dir);
	endmntent(mounts);
	return dir;
}

struct op_error *operf_open_cgroup(const char *path, int *ret)
{
	OP_AUTO(free) char *root = find_hierarchy();
	if (!root)
		return op_error_new(
			0,
			"mount it with 'mount -t cgroup2 none /sys/fs/cgroup'",
			"the unified cgroup hierarchy is not mounted");

	OP_AUTO(free)
	char *below = *path ? op_format("%s/%s", root, path) : NULL;
	int fd = open_if_cgroup(below);
	if (fd < 0)
		fd = open_if_cgroup(path);
	if (fd < 0)
		return op_error_new(
			0,
			"give the path that follows '0::' in /proc/PID/cgroup",
			"cannot open a cgroup '%s' in %s", path, root);
	*ret = fd;
	return NULL;
}
