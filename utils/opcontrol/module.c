/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/module.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "libop/layout.h"
#include "utils/opcontrol/program.h"

#define MODULE_NAME "oprofile"
#define MODULE_SYSFS "/sys/module/" MODULE_NAME
#define UNLOAD_ATTEMPTS 100
#define UNLOAD_PAUSE_US 20000

static const struct link {
	const char *path, *target;
} links[] = {
	{ OP_DEVICE_DIR "/cpu_type", MODULE_SYSFS "/cpu_type" },
	{ OP_DEVICE_DIR "/stats", MODULE_SYSFS "/stats" },
};

bool module_is_loaded(void)
{
	return access(MODULE_SYSFS, F_OK) == 0;
}

static struct op_error *modprobe(void)
{
	static char usual[] = "/sbin/modprobe"; /* su leaves it out of PATH */
	char *argv[] = { access(usual, X_OK) == 0 ? usual : "modprobe",
			 MODULE_NAME, NULL };

	if (access("/proc/modules", F_OK) < 0)
		return op_error_new(0, NULL, "this kernel cannot load modules");
	if (geteuid())
		return op_error_new(0, NULL, "only root can load the module");
	return program_run(argv);
}

struct op_error *module_load(const struct op_warnings *warnings)
{
	if (!module_is_loaded())
		OP_TRY(modprobe());
	if (faccessat(AT_FDCWD, OP_DEVICE, R_OK | W_OK, AT_EACCESS) < 0)
		return op_error_new(errno, NULL,
				    "the module is loaded, but " OP_DEVICE
				    " cannot be used");
	for (size_t i = 0; i < OP_COUNT(links); i++)
		if (symlink(links[i].target, links[i].path) < 0 &&
		    errno != EEXIST)
			op_warn(warnings,
				op_error_new(errno, "read it in " MODULE_SYSFS,
					     "cannot create %s",
					     links[i].path));
	return NULL;
}

/* The kernel lets go of a closed device a moment after its process is gone. */
static struct op_error *delete_module(void)
{
	for (int i = 0; i < UNLOAD_ATTEMPTS; i++) {
		if (syscall(SYS_delete_module, MODULE_NAME, O_NONBLOCK) == 0 ||
		    errno == ENOENT)
			return NULL;
		if (errno != EWOULDBLOCK)
			return op_error_new(
				errno, "run as root, outside any container",
				"cannot unload the module");
		usleep(UNLOAD_PAUSE_US);
	}
	return op_error_new(
		0,
		"if another daemon has it, end that with opcontrol --shutdown --session-dir=DIR",
		"cannot unload the module: it is in use");
}

struct op_error *module_unload(void)
{
	if (module_is_loaded())
		OP_TRY(delete_module());
	/* Only now: a module that stays needs its links. */
	for (size_t i = 0; i < OP_COUNT(links); i++)
		unlink(links[i].path);
	rmdir(OP_DEVICE_DIR);
	return NULL;
}
