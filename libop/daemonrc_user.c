/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemonrc that is the user's own. */
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "libop/daemonrc.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Under sudo or su, $HOME may still be that of the user who ran it. */
static const char *home_dir(void)
{
	const char *home = getenv("HOME");
	struct stat st;

	if (geteuid() && home && stat(home, &st) == 0 && st.st_uid == geteuid())
		return home;

	const struct passwd *user = getpwuid(geteuid());
	if (user)
		return user->pw_dir;
	return geteuid() ? "/nonexistent" : "/root";
}

char *op_daemonrc_path(void)
{
	return op_format("%s/.oprofile/daemonrc", home_dir());
}

static void ignore(void *context, const struct op_error *warning)
{
	(void)context;
	(void)warning;
}

static struct op_error *read_own(struct op_daemonrc *rc)
{
	const struct op_warnings silence = { ignore, NULL };
	OP_AUTO(free) char *path = op_daemonrc_path();
	OP_AUTO(free) char *text = NULL;
	size_t size;

	if (!path)
		return op_error_nomem();

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd < 0 || op_read_all(fd, OP_DAEMONRC_MAX, &text, &size))
		return NULL;
	return op_daemonrc_parse(path, text, size, &silence, rc);
}

char *op_daemonrc_session_dir(void)
{
	OP_AUTO(op_daemonrc_release) struct op_daemonrc rc = { 0 };
	OP_AUTO(op_error_free) struct op_error *err = read_own(&rc);
	const char *dir = rc.daemon_dir ?: rc.settings.session_dir;

	return err || !dir ? NULL : strdup(dir);
}
