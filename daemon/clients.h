/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The connections to the control socket that await an answer. Any user can make
 * them, so those of strangers give way first, and are heard only in rounds.
 */
#ifndef DAEMON_CLIENTS_H
#define DAEMON_CLIENTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define OPD_CLIENTS_MAX 128

struct opd_client {
	int fd;
	uid_t uid;
	bool stranger; /* neither the daemon's owner nor root */
};

/** Set @owner, and zero the rest. */
struct opd_clients {
	uid_t owner;
	size_t count;
	struct opd_client at[OPD_CLIENTS_MAX]; /* the oldest first */
};

/**
 * Take over @fd, a connection from @uid. If there is no room, the stranger who
 * has the most loses the oldest; that may be this one.
 */
void opd_clients_add(struct opd_clients *clients, int fd, uid_t uid);

/** Close the connection at @index. The later ones move down. */
void opd_clients_drop(struct opd_clients *clients, size_t index);

/**
 * How long strangers wait after a round that took @cost_ns. Each flush costs
 * disk space too, so one that @dumped has a least pause.
 */
uint64_t opd_clients_pause_ns(uint64_t cost_ns, bool dumped);

#endif
