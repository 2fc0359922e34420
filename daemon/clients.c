/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/clients.h"

#include <string.h>

#include "libutil/clock.h"
#include "libutil/macros.h"

/* So strangers get a tenth of the daemon's time. */
#define PAUSE_PER_COST 9
#define LONGEST_PAUSE_NS (5 * OP_NS_PER_S)
#define DUMP_PAUSE_NS (OP_NS_PER_S / 2)

void opd_clients_drop(struct opd_clients *clients, size_t index)
{
	close(clients->at[index].fd);
	clients->count--;
	memmove(&clients->at[index], &clients->at[index + 1],
		(clients->count - index) * sizeof(*clients->at));
}

/* The oldest connection of the stranger with the most; else the oldest. */
static size_t least_deserving(const struct opd_clients *clients)
{
	size_t worst = 0, most = 0;

	for (size_t i = 0; i + most < clients->count; i++) {
		size_t count = 0;

		for (size_t j = i;
		     clients->at[i].stranger && j < clients->count; j++)
			count += clients->at[j].uid == clients->at[i].uid;
		if (count > most) {
			most = count;
			worst = i;
		}
	}
	return worst;
}

void opd_clients_add(struct opd_clients *clients, int fd, uid_t uid)
{
	const struct opd_client client = { fd, uid,
					   uid && uid != clients->owner };

	if (clients->count == OPD_CLIENTS_MAX) {
		size_t index = least_deserving(clients);

		if (client.stranger && !clients->at[index].stranger) {
			close(fd);
			return;
		}
		opd_clients_drop(clients, index);
	}
	clients->at[clients->count++] = client;
}

uint64_t opd_clients_pause_ns(uint64_t cost_ns, bool dumped)
{
	uint64_t pause_ns = OP_MIN(cost_ns * PAUSE_PER_COST, LONGEST_PAUSE_NS);

	return dumped ? OP_MAX(pause_ns, DUMP_PAUSE_NS) : pause_ns;
}
