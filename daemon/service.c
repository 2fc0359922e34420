/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/service.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "daemon/clients.h"
#include "libop/control.h"
#include "libutil/clock.h"
#include "libutil/text.h"

enum {
	SIGNALS,
	LISTENER,
	PAUSE, /* a timer, which ends that of the strangers */
	FIRST_CLIENT
};

struct state {
	const struct opd_service *service;
	struct opd_clients clients;
	struct pollfd
		waits[FIRST_CLIENT + OPD_CLIENTS_MAX + OPD_RECORDER_WAITS];
	bool paused, ending;
	bool dumped; /* in this round: that serves all who had asked by then */
};

struct answer {
	const char *value; /* of the request; "" if it has none */
	char *body;
	bool hold, end;
	bool dumped; /* set already if a dump since the request succeeded */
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
	for (int i = 0; i < ODB_DETAIL_COUNT; i++)
		fprintf(out, "without_%s=%" PRIu64 "\n", odb_detail_key(i),
			status.ledger.without[i]);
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
	if (!answer->dumped)
		OP_TRY(opd_recorder_flush(service->recorder));
	answer->dumped = true;
	return NULL;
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

static struct op_error *do_queue(const struct opd_service *service,
				 struct answer *answer)
{
	return opd_recorder_queue(service->recorder, answer->value);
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
	{ OP_VERB_QUEUE, false, do_queue },
};

static struct op_error *perform(const struct opd_service *service,
				bool stranger, const char *request,
				struct answer *answer)
{
	for (const struct verb *verb = verbs; verb < verbs + OP_COUNT(verbs);
	     verb++) {
		if (strcmp(request, verb->name) != 0)
			continue;
		if (!verb->anyone && stranger)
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

static struct op_error *serve_client(struct state *state,
				     const struct opd_client *client)
{
	const int fd = client->fd;
	char request[OP_CONTROL_MESSAGE_MAX + 1];
	ssize_t size = recv(fd, request, sizeof(request) - 1, MSG_DONTWAIT);
	if (size <= 0)
		return NULL;
	request[size] = '\0';

	char *value = request;
	strsep(&value, " ");

	struct answer answer = { .value = value ?: "",
				 .dumped = state->dumped };
	OP_AUTO(op_error_free)
	struct op_error *refusal =
		perform(state->service, client->stranger, request, &answer);
	op_control_reply(fd, refusal, answer.body ? answer.body : "");
	free(answer.body);
	state->ending |= answer.end;
	state->dumped = answer.dumped;
	return answer.hold ? wait_for_holder(state->service, fd) : NULL;
}

static void accept_client(struct state *state)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	OP_AUTO(close)
	int fd = accept4(state->service->listen_fd, NULL, NULL,
			 SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0 &&
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
		opd_clients_add(&state->clients, op_move_fd(&fd), peer.uid);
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

/* Answer the strangers or the others, of those that poll() found ready. */
static struct op_error *serve_round(struct state *state, bool strangers,
				    bool *served)
{
	state->dumped = false;
	for (size_t i = 0; i < state->clients.count && !state->ending; i++) {
		const struct opd_client *client = &state->clients.at[i];

		/* During a pause, all that is heard of a stranger is its end.
		 */
		if (client->stranger != strangers ||
		    !(state->waits[FIRST_CLIENT + i].revents & POLLIN))
			continue;
		*served = true;
		OP_TRY(serve_client(state, client));
	}
	return NULL;
}

static void pause_strangers(struct state *state, uint64_t cost_ns)
{
	uint64_t ns = opd_clients_pause_ns(cost_ns, state->dumped) + 1;
	const struct itimerspec once = { .it_value = {
						 (time_t)(ns / OP_NS_PER_S),
						 (long)(ns % OP_NS_PER_S) } };

	state->paused =
		timerfd_settime(state->waits[PAUSE].fd, 0, &once, NULL) == 0;
}

static struct op_error *serve_clients(struct state *state)
{
	bool owner = false, stranger = false;

	OP_TRY(serve_round(state, false, &owner));

	uint64_t start_ns = op_monotonic_ns();
	OP_TRY(serve_round(state, true, &stranger));
	if (stranger)
		pause_strangers(state, op_monotonic_ns() - start_ns);
	for (size_t i = state->clients.count; i--;)
		if (state->waits[FIRST_CLIENT + i].revents)
			opd_clients_drop(&state->clients, i);
	return NULL;
}

static struct op_error *turn(struct state *state)
{
	for (size_t i = 0; i < state->clients.count; i++) {
		const struct opd_client *client = &state->clients.at[i];

		state->waits[FIRST_CLIENT + i] = (struct pollfd){
			.fd = client->fd,
			.events = client->stranger && state->paused ? 0 :
								      POLLIN,
		};
	}
	state->waits[PAUSE].events = state->paused ? POLLIN : 0;
	OP_TRY(opd_recorder_wait(state->service->recorder, state->waits,
				 FIRST_CLIENT + state->clients.count));
	if (state->waits[PAUSE].revents)
		state->paused = false;
	if (state->waits[SIGNALS].revents)
		take_signal(state);
	OP_TRY(serve_clients(state));
	if (state->waits[LISTENER].revents)
		accept_client(state);
	return NULL;
}

struct op_error *opd_service_run(const struct opd_service *service)
{
	OP_AUTO(close) int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (timer < 0)
		return op_error_new(errno, NULL, "cannot create a timer");

	struct state state = {
		.service = service,
		.clients = { .owner = service->owner },
		.waits = { [SIGNALS] = { service->signal_fd, POLLIN, 0 },
			   [LISTENER] = { service->listen_fd, POLLIN, 0 },
			   [PAUSE] = { .fd = timer } },
	};
	struct op_error *err = NULL;

	while (!state.ending && !err)
		err = turn(&state);
	while (state.clients.count)
		opd_clients_drop(&state.clients, 0);

	struct op_error *stopping = opd_recorder_stop(service->recorder);
	if (!err)
		return stopping;
	op_error_free(stopping);
	return err;
}
