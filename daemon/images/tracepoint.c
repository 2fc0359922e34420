/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/tracepoint.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <string.h>
#include <sys/syscall.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define TEXT_MAX 65536

/* A mount that is attached nowhere, and ends with its descriptor. */
static int mount_apart(const char *type)
{
	OP_AUTO(close)
	int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE,
				   NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
			    MOUNT_ATTR_RDONLY);
}

static bool read_text(int root, const char *path, char **ret)
{
	OP_AUTO(close)
	int fd = root < 0 ? -1 : openat(root, path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && op_read_all(fd, TEXT_MAX, ret, NULL) >= 0;
}

static bool is_locked_down(void)
{
	OP_AUTO(close) int root = mount_apart("securityfs");
	OP_AUTO(free) char *levels = NULL;

	return read_text(root, "lockdown", &levels) &&
	       strstr(levels, "[confidentiality]");
}

static int open_tracefs(void)
{
	if (access("/sys/kernel/tracing/events", F_OK) == 0)
		return open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);
	/*
	 * Under lockdown it is empty, so the kernel holds no mount of its own,
	 * and Linux 6.12 crashes when the last one ends.
	 */
	return is_locked_down() ? -1 : mount_apart("tracefs");
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

bool opd_tracepoint_find(const char *event, const char *field,
			 struct opd_tracepoint *ret)
{
	OP_AUTO(close) int root = open_tracefs();
	OP_AUTO(free) char *path = op_format("events/%s/format", event);
	OP_AUTO(free) char *label = op_format("char[] %s;\toffset:", field);
	OP_AUTO(free) char *format = NULL;

	if (!path || !label || !read_text(root, path, &format))
		return false;
	ret->id = number_after(format, "\nID: ");
	ret->field_offset = number_after(format, label);
	return ret->id && ret->field_offset;
}

const char *opd_tracepoint_string(const struct opd_tracepoint *tracepoint,
				  const char *data, size_t size)
{
	uint16_t id;
	uint32_t location; /* the length in the upper half, and the offset */

	if (size < tracepoint->field_offset + sizeof(location))
		return NULL;
	memcpy(&id, data, sizeof(id));
	memcpy(&location, data + tracepoint->field_offset, sizeof(location));

	size_t at = location & UINT16_MAX;
	if (id != tracepoint->id || at >= size ||
	    !memchr(data + at, 0, size - at))
		return NULL;
	return data + at;
}
