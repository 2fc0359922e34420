/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/service.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include "libop/control.h"
#include "libutil/text.h"

/* Connections that have yet to ask; one more displaces the oldest. */
#define CLIENTS_MAX 32

enum {
	SIGNALS,
	LISTENER,
	FIRST_CLIENT
};

struct state {
	const struct opd_service *service;
	struct pollfd waits[FIRST_CLIENT + CLIENTS_MAX + OPD_RECORDER_WAITS];
	size_t count;
	bool ending;
};

struct answer {
	const char *value; /* of the request; "" if it has none */
	char *body;
	bool hold, end;
};

struct warning_lines {
	FILE *out;
	int count;
};

static void add_warning_line(void *context, const struct op_error *warning)
{
	struct warning_lines *lines = context;

	fprintf(lines->out, "warning%d=", lines->count++);
	op_error_print(lines->out, NULL, warning);
}

static struct op_error *do_status(const struct opd_service *service,
				  struct answer *answer)
{
	struct opd_status status = opd_recorder_status(service->recorder);
	size_t size;
	FILE *out = open_memstream(&answer->body, &size);
	if (!out)
		return op_error_nomem();

	fprintf(out,
		"pid=%d\nstate=%s\ncollector=%s\ntarget=%d\nstarted=%d\n"
		"taken=%" PRIu64 "\nstored=%" PRIu64 "\nlost=%" PRIu64
		"\nevents=",
		service->pid, status.running ? "running" : "paused",
		status.collector, service->config->target, status.started,
		status.ledger.taken, status.ledger.stored,
		odb_ledger_lost(&status.ledger));
	op_events_print(out, status.events);
	fputc('\n', out);
	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		fprintf(out, "lost_%s=%" PRIu64 "\n", odb_loss_key(i),
			status.ledger.lost[i]);
	fprintf(out, "throttled_ns=%" PRIu64 "\n", status.ledger.throttled_ns);
	fprintf(out, "max_size=%" PRIu64 "\nmax_age_ms=%" PRIu64 "\n",
		service->config->settings->max_size,
		service->config->settings->max_age_ms);
	opd_usage_print(out, status.usage);

	OP_AUTO(free) char *stacks = odb_ledger_describe_stacks(&status.ledger);
	if (stacks && status.ledger.stacks)
		fprintf(out, "stacks=%s\n", stacks);

	struct warning_lines lines = { out, 0 };
	opd_recorder_warn(service->recorder,
			  &(struct op_warnings){ add_warning_line, &lines });
	return fclose(out) == 0 ? NULL : op_error_nomem();
}

static struct op_error *do_dump(const struct opd_service *service,
				struct answer *answer)
{
	(void)answer;
	return opd_recorder_flush(service->recorder);
}

static struct op_error *do_start(const struct opd_service *service,
				 struct answer *answer)
{
	(void)answer;
	return opd_recorder_start(service->recorder);
}

static struct op_error *do_stop(const struct opd_service *service,
				struct answer *answer)
{
	(void)answer;
	return opd_recorder_stop(service->recorder);
}

static struct op_error *do_shutdown(const struct opd_service *service,
				    struct answer *answer)
{
	answer->end = true;
	return opd_recorder_stop(service->recorder);
}

/* A failed flush is no obstacle: a reset is how a full disk gets room. */
static struct op_error *do_hold(const struct opd_service *service,
				struct answer *answer)
{
	op_error_free(opd_recorder_flush(service->recorder));
	opd_recorder_hold(service->recorder, true);
	answer->hold = true;
	return NULL;
}

static struct op_error *do_label(const struct opd_service *service,
				 struct answer *answer)
{
	return opd_recorder_label(service->recorder, answer->value);
}

static struct op_error *do_mark(const struct opd_service *service,
				struct answer *answer)
{
	return opd_recorder_mark(service->recorder, answer->value);
}

static const struct verb {
	const char *name;
	bool anyone;
	struct op_error *(*perform)(const struct opd_service *service,
				    struct answer *answer);
} verbs[] = {
	{ OP_VERB_STATUS, true, do_status },
	{ OP_VERB_DUMP, true, do_dump },
	{ OP_VERB_START, false, do_start },
	{ OP_VERB_STOP, false, do_stop },
	{ OP_VERB_SHUTDOWN, false, do_shutdown },
	{ OP_VERB_HOLD, false, do_hold },
	{ OP_VERB_LABEL, false, do_label },
	{ OP_VERB_MARK, false, do_mark },
};

static bool is_owner(const struct opd_service *service, int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == service->owner);
}

static struct op_error *perform(const struct opd_service *service, int fd,
				const char *request, struct answer *answer)
{
	for (const struct verb *verb = verbs; verb < verbs + OP_COUNT(verbs);
	     verb++) {
		if (strcmp(request, verb->name) != 0)
			continue;
		if (!verb->anyone && !is_owner(service, fd))
			return op_error_new(
				0, "run this as that user or as root",
				"the daemon belongs to user %u, and others may only --dump and --status",
				service->owner);
		return verb->perform(service, answer);
	}
	return op_error_new(0, "shut it down and start it again",
			    "the running daemon does not know this request");
}

/* Other requests, and signals, wait until the holder hangs up. */
static struct op_error *wait_for_holder(const struct opd_service *service,
					int fd)
{
	struct pollfd waits[1 + OPD_RECORDER_WAITS] = {
		{ .fd = fd, .events = POLLRDHUP }
	};
	struct op_error *err = opd_recorder_wait(service->recorder, waits, 1);

	opd_recorder_hold(service->recorder, false);
	return err;
}

static struct op_error *serve_client(struct state *state, int fd)
{
	char request[OP_CONTROL_MESSAGE_MAX + 1];
	ssize_t size = recv(fd, request, sizeof(request) - 1, MSG_DONTWAIT);
	if (size <= 0)
		return NULL;
	request[size] = '\0';

	char *value = request;
	strsep(&value, " ");

	struct answer answer = { .value = value ?: "" };
	OP_AUTO(op_error_free)
	struct op_error *refusal =
		perform(state->service, fd, request, &answer);
	op_control_reply(fd, refusal, answer.body ? answer.body : "");
	free(answer.body);
	state->ending |= answer.end;
	return answer.hold ? wait_for_holder(state->service, fd) : NULL;
}

static void drop_client(struct state *state, size_t i)
{
	close(state->waits[i].fd);
	state->count--;
	memmove(&state->waits[i], &state->waits[i + 1],
		(state->count - i) * sizeof(state->waits[0]));
}

static void accept_client(struct state *state)
{
	int fd = accept4(state->service->listen_fd, NULL, NULL,
			 SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (fd < 0)
		return;
	if (state->count == FIRST_CLIENT + CLIENTS_MAX)
		drop_client(state, FIRST_CLIENT);
	state->waits[state->count++] =
		(struct pollfd){ .fd = fd, .events = POLLIN };
}

/* SIGHUP: a script has moved the log, or the session, from under us. */
static void take_signal(struct state *state)
{
	const struct opd_service *service = state->service;
	struct signalfd_siginfo info;

	if (read(service->signal_fd, &info, sizeof(info)) <= 0)
		return;
	if (info.ssi_signo == SIGTERM) {
		state->ending = true;
		return;
	}
	opd_log_reopen(service->config->log);
	opd_recorder_hold(service->recorder, true);
	opd_recorder_hold(service->recorder, false);
}

static struct op_error *turn(struct state *state)
{
	OP_TRY(opd_recorder_wait(state->service->recorder, state->waits,
				 state->count));
	if (state->waits[SIGNALS].revents)
		take_signal(state);
	for (size_t i = FIRST_CLIENT; i < state->count && !state->ending;) {
		if (!state->waits[i].revents) {
			i++;
			continue;
		}
		OP_TRY(serve_client(state, state->waits[i].fd));
		drop_client(state, i);
	}
	if (state->waits[LISTENER].revents)
		accept_client(state);
	return NULL;
}

struct op_error *opd_service_run(const struct opd_service *service)
{
	struct state state = {
		.service = service,
		.waits = { [SIGNALS] = { service->signal_fd, POLLIN, 0 },
			   [LISTENER] = { service->listen_fd, POLLIN, 0 } },
		.count = FIRST_CLIENT,
	};
	struct op_error *err = NULL;

	while (!state.ending && !err)
		err = turn(&state);
	while (state.count > FIRST_CLIENT)
		drop_client(&state, FIRST_CLIENT);

	struct op_error *stopping = opd_recorder_stop(service->recorder);
	if (!err)
		return stopping;
	op_error_free(stopping);
	return err;
}
