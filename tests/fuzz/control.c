// SPDX-License-Identifier: GPL-2.0-or-later
/* Both ends of the control socket, with a recorder that records nothing. */
#include <poll.h>
#include <sys/socket.h>

#include "daemon/service.h"
#include "daemon/usage.h"
#include "libdb/notes.h"
#include "libop/control.h"
#include "tests/fuzz/fuzz.h"

#define NEXT_MESSAGE "\n\n"
#define MESSAGES_MAX 16

#define DO_NOTHING(name)                                            \
	struct op_error *fake_##name(struct opd_recorder *recorder) \
	{                                                           \
		(void)recorder;                                     \
		return NULL;                                        \
	}

FUZZ_REPLACE(opd_recorder_start);
DO_NOTHING(opd_recorder_start)
FUZZ_REPLACE(opd_recorder_stop);
DO_NOTHING(opd_recorder_stop)
FUZZ_REPLACE(opd_recorder_flush);
DO_NOTHING(opd_recorder_flush)

FUZZ_REPLACE(opd_recorder_hold);
void fake_opd_recorder_hold(struct opd_recorder *recorder, bool held)
{
	(void)recorder, (void)held;
}

FUZZ_REPLACE(opd_recorder_label);
struct op_error *fake_opd_recorder_label(struct opd_recorder *recorder,
					 const char *text)
{
	(void)recorder;
	return odb_label_check(text);
}

FUZZ_REPLACE(opd_recorder_mark);
struct op_error *fake_opd_recorder_mark(struct opd_recorder *recorder,
					const char *name)
{
	(void)recorder;
	return odb_mark_check(name);
}

FUZZ_REPLACE(opd_recorder_status);
struct opd_status fake_opd_recorder_status(struct opd_recorder *recorder)
{
	static const struct op_event_choice none;
	static const struct opd_usage usage;

	(void)recorder;
	return (struct opd_status){ .collector = "perf",
				    .events = &none,
				    .usage = &usage };
}

FUZZ_REPLACE(opd_recorder_warn);
void fake_opd_recorder_warn(struct opd_recorder *recorder,
			    const struct op_warnings *to)
{
	(void)recorder;
	op_warn(to, op_error_new(0, NULL, "a warning"));
}

/* A holder lets go at once, and the service ends when it has nothing to do. */
FUZZ_REPLACE(opd_recorder_wait);
struct op_error *fake_opd_recorder_wait(struct opd_recorder *recorder,
					struct pollfd *waits, size_t count)
{
	(void)recorder;
	if (waits->events == POLLRDHUP || poll(waits, count, 0) > 0)
		return NULL;
	return op_error_new(0, NULL, "no more requests");
}

/* Whether opcontrol takes @message for a reply that all is well. */
static bool read_reply(struct odb_cursor message)
{
	OP_AUTO(free) char *body = NULL;
	int ends[2];

	assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
	send(ends[0], message.at, odb_cursor_left(&message), 0);

	bool ok = fuzz_ok(op_control_ask(ends[1], OP_VERB_STATUS, &body));
	free(op_control_value(body, "state"));
	close(ends[0]);
	close(ends[1]);
	return ok;
}

static bool was_granted(int fd)
{
	char reply[4096];
	ssize_t size = recv(fd, reply, sizeof(reply), MSG_DONTWAIT);

	return size > 0 && read_reply(odb_cursor_of(reply, size));
}

/* Each message is tried as a request, and as a reply. */
static bool run_control(struct odb_cursor in)
{
	struct opd_log log = { .warnings = fuzz_warnings, .fd = -1 };
	const struct op_settings settings = { 0 };
	const struct opd_recorder_config config = { .settings = &settings,
						    .log = &log };
	struct opd_service service = { .config = &config,
				       .signal_fd = -1,
				       .owner = geteuid() };
	int clients[MESSAGES_MAX], count = 0;
	bool any = false;

	fuzz_must(op_control_listen(fuzz_dir(), &service.listen_fd));
	for (; count < MESSAGES_MAX && odb_cursor_left(&in); count++) {
		struct odb_cursor message = fuzz_take_until(&in, NEXT_MESSAGE);

		any |= read_reply(message);
		fuzz_must(op_control_connect(fuzz_dir(), &clients[count]));
		if (odb_cursor_left(&message))
			send(clients[count], message.at,
			     odb_cursor_left(&message), MSG_NOSIGNAL);
	}
	fuzz_ok(opd_service_run(&service));
	while (count--) {
		any |= was_granted(clients[count]);
		close(clients[count]);
	}
	close(service.listen_fd);
	return any;
}

static void seed_control(void)
{
	static const char replies[] =
		"ok\0pid=1\nstate=running\n\0" NEXT_MESSAGE
		"error\0cause\0remedy";

	fuzz_seed_text("status\n\ndump\n\nstart\n\nhold\n\nstop\n\nshutdown");
	fuzz_seed_text("label commit=1a2b\n\nmark warm");
	fuzz_seed(replies, sizeof(replies));
}

const struct fuzz_target fuzz_control = { "control", run_control,
					  seed_control };
