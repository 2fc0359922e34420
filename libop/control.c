/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/control.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "libop/layout.h"
#include "libutil/text.h"

#define DEFAULT_PATIENCE_S 120
#define SEE_LOG "see " OP_DAEMON_LOG " in the session directory"

/* A path that is too long for an address goes by the directory's descriptor. */
static struct sockaddr_un address_in(const char *dir, int dir_fd)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const size_t room = sizeof(address.sun_path);

	if ((size_t)snprintf(address.sun_path, room, "%s/" OP_CONTROL_SOCKET,
			     dir) >= room)
		snprintf(address.sun_path, room,
			 "/proc/self/fd/%d/" OP_CONTROL_SOCKET, dir_fd);
	return address;
}

void op_control_set_patience(int fd, unsigned int seconds)
{
	const struct timeval limit = { .tv_sec = seconds };

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

/* A link would take root's request to any socket, another daemon's too. */
static int find_socket(const char *dir)
{
	OP_AUTO(close) int dir_fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0)
		return -errno;

	struct stat st, above;
	OP_AUTO(close)
	int place = openat(dir_fd, OP_CONTROL_SOCKET,
			   O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (place < 0 || fstat(place, &st) < 0 || fstat(dir_fd, &above) < 0)
		return -errno;
	if (!S_ISSOCK(st.st_mode) ||
	    (st.st_nlink > 1 && st.st_uid != above.st_uid))
		return -ENOENT;
	return op_move_fd(&place);
}

static int connect_in(const char *dir)
{
	OP_AUTO(close) int place = find_socket(dir);
	if (place < 0)
		return place;

	OP_AUTO(close)
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;

	struct sockaddr_un address = { .sun_family = AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d",
		 place);
	op_control_set_patience(fd, DEFAULT_PATIENCE_S);
	if (TEMP_FAILURE_RETRY(connect(fd, (const struct sockaddr *)&address,
				       sizeof(address))) < 0)
		return -errno;
	return op_move_fd(&fd);
}

struct op_error *op_control_connect(const char *dir, int *ret)
{
	int fd = connect_in(dir);

	*ret = OP_MAX(fd, -1);
	if (fd >= 0 || fd == -ENOENT || fd == -ENOTDIR || fd == -ECONNREFUSED)
		return NULL;
	return op_error_new(
		-fd,
		fd == -EACCES ?
			"run as the owner of that directory, or as root" :
			SEE_LOG,
		"cannot reach the daemon of %s", dir);
}

static struct op_error *no_reply(int code, const char *verb)
{
	if (code == EAGAIN)
		return op_error_new(
			ETIMEDOUT,
			"if it is suspended, send it SIGCONT; opcontrol --shutdown ends it",
			"the daemon does not answer '%s'", verb);
	return op_error_new(code, SEE_LOG,
			    "the daemon went away without answering '%s'",
			    verb);
}

/* @reply is followed by enough NULs to stand for any missing field. */
static struct op_error *parse_reply(const char *reply, char **body)
{
	const char *first = reply + strlen(reply) + 1;
	const char *second = first + strlen(first) + 1;

	if (strcmp(reply, "error") == 0)
		return op_error_new(0, *second ? second : NULL, "%s", first);
	if (strcmp(reply, "ok") != 0)
		return op_error_new(
			EPROTO, "use the opcontrol that came with the daemon",
			"cannot understand the daemon's reply");
	if (body && !(*body = strdup(first)))
		return op_error_nomem();
	return NULL;
}

struct op_error *op_control_ask(int fd, const char *verb, char **body)
{
	OP_AUTO(free) char *reply = calloc(1, OP_CONTROL_MESSAGE_MAX + 3);
	if (!reply)
		return op_error_nomem();
	if (TEMP_FAILURE_RETRY(send(fd, verb, strlen(verb), MSG_NOSIGNAL)) < 0)
		return no_reply(errno, verb);

	ssize_t size =
		TEMP_FAILURE_RETRY(recv(fd, reply, OP_CONTROL_MESSAGE_MAX, 0));
	if (size <= 0)
		return no_reply(size ? errno : ECONNRESET, verb);
	return parse_reply(reply, body);
}

char *op_control_value(const char *body, const char *key)
{
	for (const char *line = body; line && *line;) {
		const char *end = strchrnul(line, '\n');
		const char *rest = op_skip_prefix(line, key);

		if (rest && rest < end && *rest == '=')
			return strndup(rest + 1, end - rest - 1);
		line = *end ? end + 1 : end;
	}
	return NULL;
}

static int listen_in(const char *dir)
{
	OP_AUTO(close) int dir_fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0)
		return -errno;
	if (unlinkat(dir_fd, OP_CONTROL_SOCKET, 0) < 0 && errno != ENOENT)
		return -errno;

	OP_AUTO(close)
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK,
			0);
	if (fd < 0)
		return -errno;

	/* A chmod() afterwards could be led elsewhere by a link. */
	const struct sockaddr_un address = address_in(dir, dir_fd);
	mode_t mask = umask(0111);
	int bound =
		bind(fd, (const struct sockaddr *)&address, sizeof(address));
	umask(mask);
	if (bound < 0 || listen(fd, SOMAXCONN) < 0)
		return -errno;
	return op_move_fd(&fd);
}

struct op_error *op_control_listen(const char *dir, int *ret)
{
	int fd = listen_in(dir);

	if (fd < 0)
		return op_error_new(
			-fd,
			"give --session-dir a directory on a file system that can hold sockets",
			"cannot create %s/" OP_CONTROL_SOCKET, dir);
	*ret = fd;
	return NULL;
}

static struct iovec field(const char *text)
{
	text = text ? text : "";
	return (struct iovec){ (void *)text, strlen(text) + 1 };
}

void op_control_reply(int fd, const struct op_error *err, const char *body)
{
	struct iovec fields[] = { field(err ? "error" : "ok"),
				  field(err ? err->cause : body),
				  field(err ? err->remedy : NULL) };
	const struct msghdr message = { .msg_iov = fields,
					.msg_iovlen = err ? 3 : 2 };

	/* A client that has left, or does not read, only misses its reply. */
	(void)sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}
