/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/guise.h"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libop/layout.h"
#include "libutil/text.h"

struct op_guise op_guise_take(const char *dir)
{
	OP_AUTO(free) char *path = op_format("%s/" OP_SAMPLES_DIR, dir);
	struct stat status;

	if (!path || stat(path, &status) < 0)
		return (struct op_guise){ 0 };

	const struct op_guise guise = {
		.masked = true,
		.disguised = !geteuid() && status.st_uid,
		.mask = umask(~status.st_mode & (S_IRWXG | S_IRWXO)),
	};
	if (guise.disguised) {
		setfsgid(status.st_gid);
		setfsuid(status.st_uid);
	}
	return guise;
}

void op_guise_drop(struct op_guise *guise)
{
	if (guise->disguised) {
		setfsuid(geteuid());
		setfsgid(getegid());
	}
	if (guise->masked)
		umask(guise->mask);
}
