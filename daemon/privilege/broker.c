/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/broker.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <xxhash.h>

#include "daemon/privilege/blocked.h"
#include "daemon/privilege/mapped.h"
#include "daemon/privilege/protocol.h"
#include "libop/layout.h"
#include "libutil/text.h"

/* All that the worker may read outside the session directory, images apart. */
static const char *const system_files[] = {
	"/proc",
	"/proc/[0-9]*/auxv",
	"/proc/[0-9]*/cgroup",
	"/proc/[0-9]*/cmdline",
	"/proc/[0-9]*/comm",
	"/proc/[0-9]*/maps",
	"/proc/[0-9]*/stat",
	"/proc/[0-9]*/status",
	"/proc/[0-9]*/task",
	"/proc/[0-9]*/task/[0-9]*/cgroup",
	"/proc/[0-9]*/task/[0-9]*/children",
	"/proc/[0-9]*/task/[0-9]*/comm",
	"/proc/[0-9]*/task/[0-9]*/maps",
	"/proc/[0-9]*/task/[0-9]*/schedstat",
	"/proc/[0-9]*/task/[0-9]*/stat",
	"/proc/kallsyms",
	"/proc/modules",
	"/sys/devices/system/cpu/online",
	"/sys/devices/system/cpu/possible",
	"/sys/kernel/notes",
	"/sys/module/*/initstate",
	"/sys/module/*/notes/.note.gnu.build-id",
	"/sys/module/*/sections",
	"/sys/module/*/sections/*",
};

static int open_system(const char *path)
{
	if (strstr(path, "/../") || op_has_suffix(path, "/.."))
		return -EPERM;
	for (size_t i = 0; i < OP_COUNT(system_files); i++) {
		if (fnmatch(system_files[i], path, FNM_PATHNAME) == 0) {
			int fd = open(path, O_RDONLY | O_CLOEXEC);

			return fd < 0 ? -errno : fd;
		}
	}
	return -EPERM;
}

static int open_perf_event(const struct opd_grant *grant,
			   struct opd_request *request)
{
	if (!opd_grant_allows_event(grant, &request->attr))
		return -EPERM;
	request->attr.size = sizeof(request->attr);

	long fd = syscall(SYS_perf_event_open, &request->attr, request->pid,
			  request->cpu, -1,
			  PERF_FLAG_FD_CLOEXEC |
				  (request->flags & PERF_FLAG_PID_CGROUP));
	return fd < 0 ? -errno : (int)fd;
}

/* Only whole pages, or memory could be guessed a byte at a time. */
static int compare_page(const struct opd_request *request)
{
	char name[32], bytes[OPD_COMPARED_BYTES];

	snprintf(name, sizeof(name), "/proc/%d/mem", request->pid);
	OP_AUTO(close) int fd = open(name, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || request->address % sizeof(bytes) ||
	    pread(fd, bytes, sizeof(bytes), (off_t)request->address) !=
		    sizeof(bytes))
		return -EIO;
	return XXH3_64bits(bytes, sizeof(bytes)) == request->hash ? 0 : -EILSEQ;
}

static bool is_below(const char *name, const char *dir)
{
	const char *rest = op_skip_prefix(name, dir);

	return rest && (!*rest || *rest == '/');
}

/* The session directory may be one that holds other things, such as /root. */
static bool is_ours(const char *name)
{
	return is_below(name, OP_SAMPLES_DIR) || is_below(name, OP_IMAGES_DIR);
}

/* A descriptor or -errno; *@is_fd is false where success is a plain 0. */
static int perform(const struct opd_broker *broker, struct opd_request *request,
		   bool *is_fd)
{
	struct op_dir *dir = broker->dir;
	const char *name = request->names, *other = name + strlen(name) + 1;

	*is_fd = true;
	switch (request->type) {
	case OPD_REQUEST_SYSTEM:
		return open_system(name);
	case OPD_REQUEST_MAPPED:
		return opd_find_mapped_file(&request->file, name);
	case OPD_REQUEST_RUNTIME:
		*is_fd = request->runtime.verb == OPD_RUNTIME_OPEN_MAP ||
			 request->runtime.verb == OPD_RUNTIME_OPEN_DUMP;
		return opd_serve_runtime(broker->runtimes, &request->runtime,
					 name);
	case OPD_REQUEST_PERF_EVENT:
		return open_perf_event(&broker->grant, request);
	case OPD_REQUEST_STACK:
		return broker->grant.blocked_stacks ?
			       opd_copy_blocked_stack(request->pid) :
			       -EPERM;
	case OPD_REQUEST_OPEN:
		return is_ours(name) ? dir->open(dir, name, request->flags,
						 request->mode) :
				       -EPERM;
	default:
		*is_fd = false;
	}

	if (request->type == OPD_REQUEST_COMPARE)
		return compare_page(request);
	if (request->type == OPD_REQUEST_READY)
		return broker->ready(broker->context) ? 0 : -ECANCELED;
	if (!is_ours(name))
		return -EPERM;
	switch (request->type) {
	case OPD_REQUEST_MKDIR:
		return dir->mkdir(dir, name, request->mode);
	case OPD_REQUEST_RENAME:
		return is_ours(other) ? dir->rename(dir, name, other) : -EPERM;
	case OPD_REQUEST_REMOVE:
		return dir->remove(dir, name);
	default:
		return -EINVAL;
	}
}

static bool reply(int socket, int result, int fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	struct iovec data = { &result, sizeof(result) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };

	if (fd >= 0) {
		message.msg_control = control;
		message.msg_controllen = sizeof(control);

		struct cmsghdr *header = CMSG_FIRSTHDR(&message);
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		header->cmsg_len = CMSG_LEN(sizeof(fd));
		memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

bool opd_broker_serve(const struct opd_broker *broker)
{
	/* The bytes left unread end both names, whatever was sent. */
	struct opd_request request = { 0 };
	size_t room =
		offsetof(struct opd_request, names) + sizeof(request.names) - 2;
	if (TEMP_FAILURE_RETRY(recv(broker->fd, &request, room, 0)) <= 0)
		return false;

	bool is_fd;
	int result = perform(broker, &request, &is_fd);
	OP_AUTO(close) int fd = is_fd ? result : -1;
	return reply(broker->fd, OP_MIN(result, 0), fd);
}
