/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/opener.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "daemon/privilege/protocol.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define SYSTEM_FILE_MAX (256 << 20)

struct opd_opener {
	struct op_dir dir;
	pthread_mutex_t lock; /* held from a request to its reply */
	int fd;
};

static int receive_reply(int socket)
{
	int result;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	struct iovec data = { &result, sizeof(result) };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };

	if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) !=
	    sizeof(result))
		return -EPIPE;
	if (message.msg_flags & MSG_CTRUNC)
		return -EMFILE;

	const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	if (header)
		memcpy(&result, CMSG_DATA(header), sizeof(result));
	return result;
}

static int ask(struct opd_opener *opener, struct opd_request *request,
	       const char *name, const char *other)
{
	if (strlen(name) >= PATH_MAX || strlen(other) >= PATH_MAX)
		return -ENAMETOOLONG;

	const char *end = stpcpy(stpcpy(request->names, name) + 1, other) + 1;
	size_t size = end - (const char *)request;

	pthread_mutex_lock(&opener->lock);
	ssize_t sent = TEMP_FAILURE_RETRY(
		send(opener->fd, request, size, MSG_NOSIGNAL));
	int result = sent < 0 ? -errno : receive_reply(opener->fd);
	pthread_mutex_unlock(&opener->lock);
	return result;
}

static struct opd_opener *opener_of(struct op_dir *dir)
{
	return OP_CONTAINER_OF(dir, struct opd_opener, dir);
}

static int dir_open(struct op_dir *dir, const char *name, int flags,
		    mode_t mode)
{
	struct opd_request request = { .type = OPD_REQUEST_OPEN,
				       .flags = flags,
				       .mode = mode };

	return ask(opener_of(dir), &request, name, "");
}

static int dir_mkdir(struct op_dir *dir, const char *name, mode_t mode)
{
	struct opd_request request = { .type = OPD_REQUEST_MKDIR,
				       .mode = mode };

	return ask(opener_of(dir), &request, name, "");
}

static int dir_rename(struct op_dir *dir, const char *from, const char *to)
{
	struct opd_request request = { .type = OPD_REQUEST_RENAME };

	return ask(opener_of(dir), &request, from, to);
}

static int dir_remove(struct op_dir *dir, const char *name)
{
	struct opd_request request = { .type = OPD_REQUEST_REMOVE };

	return ask(opener_of(dir), &request, name, "");
}

struct opd_opener *opd_opener_new(int fd, const char *session_dir)
{
	struct opd_opener *opener = malloc(sizeof(*opener));

	if (opener)
		*opener = (struct opd_opener){
			.dir = { .path = session_dir,
				 .open = dir_open,
				 .mkdir = dir_mkdir,
				 .rename = dir_rename,
				 .remove = dir_remove },
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.fd = fd,
		};
	return opener;
}

void opd_opener_free(struct opd_opener *opener)
{
	if (opener)
		close(opener->fd);
	free(opener);
}

struct op_dir *opd_opener_dir(struct opd_opener *opener)
{
	return &opener->dir;
}

static int open_system(struct opd_opener *opener, const char *format,
		       va_list args)
{
	OP_AUTO(free) char *path = op_vformat(format, args);
	struct opd_request request = { .type = OPD_REQUEST_SYSTEM };

	return path ? ask(opener, &request, path, "") : -ENOMEM;
}

int opd_open_system(struct opd_opener *opener, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int fd = open_system(opener, format, args);
	va_end(args);
	return fd;
}

char *opd_read_system(struct opd_opener *opener, size_t *size,
		      const char *format, ...)
{
	va_list args;

	va_start(args, format);
	OP_AUTO(close) int fd = open_system(opener, format, args);
	va_end(args);

	char *text;
	if (fd < 0 || op_read_all(fd, SYSTEM_FILE_MAX, &text, size))
		return NULL;
	return text;
}

int opd_open_mapped(struct opd_opener *opener,
		    const struct opd_mapped_file *file, const char *path)
{
	struct opd_request request = { .type = OPD_REQUEST_MAPPED,
				       .file = *file };

	return ask(opener, &request, path, "");
}

int opd_ask_runtime(struct opd_opener *opener,
		    const struct opd_runtime_request *runtime, const char *path)
{
	struct opd_request request = { .type = OPD_REQUEST_RUNTIME,
				       .runtime = *runtime };

	return ask(opener, &request, path, "");
}

int opd_compare_page(struct opd_opener *opener, uint32_t pid, uint64_t address,
		     uint64_t hash)
{
	struct opd_request request = { .type = OPD_REQUEST_COMPARE,
				       .pid = (pid_t)pid,
				       .address = address,
				       .hash = hash };

	return ask(opener, &request, "", "");
}

ssize_t opd_read_blocked_stack(struct opd_opener *opener, uint32_t tid,
			       void *bytes, size_t size, uint64_t *sp)
{
	struct opd_request request = { .type = OPD_REQUEST_STACK,
				       .pid = (pid_t)tid };
	OP_AUTO(close) int fd = ask(opener, &request, "", "");
	if (fd < 0)
		return fd;

	const struct iovec parts[] = { { sp, sizeof(*sp) }, { bytes, size } };
	ssize_t got = preadv(fd, parts, OP_COUNT(parts), 0);
	return got < (ssize_t)sizeof(*sp) ? -EIO : got - (ssize_t)sizeof(*sp);
}

int opd_open_perf_event(struct opd_opener *opener,
			const struct perf_event_attr *attr, pid_t pid, int cpu,
			int flags)
{
	struct opd_request request = { .type = OPD_REQUEST_PERF_EVENT,
				       .attr = *attr,
				       .pid = pid,
				       .cpu = cpu,
				       .flags = flags };

	return ask(opener, &request, "", "");
}

bool opd_opener_ready(struct opd_opener *opener)
{
	struct opd_request request = { .type = OPD_REQUEST_READY };

	return ask(opener, &request, "", "") == 0;
}
