/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides when the recorder wakes. After a quiet time the first side-band
 * record does it at once, so that files are opened while their process lives.
 * While more keep coming, a timer does it instead.
 */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "daemon/collect/perf.h"
#include "libutil/clock.h"

#define SHORTEST_PAUSE_NS OP_NS_PER_MS
#define LONGEST_PAUSE_NS (8 * OP_NS_PER_MS)

int opd_perf_watch(int set, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	return epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) < 0 ? -errno : 0;
}

struct op_error *opd_perf_pace_open(struct opd_perf *perf)
{
	struct opd_perf_pace *pace = &perf->pace;
	int set = perf->collector.fd = epoll_create1(EPOLL_CLOEXEC);

	pace->sideband_fd = epoll_create1(EPOLL_CLOEXEC);
	pace->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (set < 0 || pace->sideband_fd < 0 || pace->timer_fd < 0 ||
	    opd_perf_watch(set, pace->sideband_fd) ||
	    opd_perf_watch(set, pace->timer_fd))
		return op_error_new(errno, "raise 'ulimit -n'",
				    "cannot wait for samples");
	return NULL;
}

/* A ring is ready only once for each wake-up: to ask is to take it in. */
static void take_wakeups(int set)
{
	struct epoll_event events[64];

	while (epoll_wait(set, events, OP_COUNT(events), 0) == OP_COUNT(events))
		;
}

void opd_perf_pace_begin(struct opd_perf *perf)
{
	take_wakeups(perf->pace.sideband_fd);
	take_wakeups(perf->collector.fd);
}

static uint64_t next_pause_ns(uint64_t pause_ns, bool busy, bool urgent)
{
	if (!busy)
		return 0;
	if (urgent || !pause_ns)
		return SHORTEST_PAUSE_NS;
	return OP_MIN(2 * pause_ns, LONGEST_PAUSE_NS);
}

void opd_perf_pace_end(struct opd_perf *perf, bool busy, bool urgent)
{
	struct opd_perf_pace *pace = &perf->pace;
	uint64_t pause_ns = next_pause_ns(pace->pause_ns, busy, urgent);
	const struct itimerspec timer = { .it_value.tv_nsec = (long)pause_ns };
	struct epoll_event event = { .events = pause_ns ? 0 : EPOLLIN };

	if (!pause_ns != !pace->pause_ns)
		epoll_ctl(perf->collector.fd, EPOLL_CTL_MOD, pace->sideband_fd,
			  &event);
	if (pause_ns || pace->pause_ns)
		timerfd_settime(pace->timer_fd, 0, &timer, NULL);
	pace->pause_ns = pause_ns;
}

void opd_perf_pace_busy(struct opd_perf *perf, bool busy)
{
	if (!perf->relay)
		return;

	uint64_t rate = perf->config.frequency_hz * perf->config.event_count;
	uint64_t room = perf->sample_ring_size / opd_perf_sample_size(perf);
	uint64_t period_ns = room * OP_NS_PER_S / OP_MAX(rate, 1) / 8;

	period_ns =
		OP_MIN(OP_MAX(period_ns, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS);
	opd_relay_guard(perf->relay, busy ? period_ns : 0);
}
