/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a host asks of the server, and tells it. */
#ifndef PP_FLEET_UPLOAD_H
#define PP_FLEET_UPLOAD_H

#include "libdb/queue.h"
#include "pp/fleet/batch.h"
#include "pp/fleet/server.h"

/** How far a fleet has one session. Each is 0 if it has nothing. */
struct pp_progress {
	uint64_t own; /* the last position under this host's name */
	uint64_t any; /* and under any name */
	uint64_t sealed; /* and of the segments that are in doubt */
	uint64_t missed; /* of which it has been told */
	uint64_t end_ms; /* of the latest samples */
};

/** @commit is that of the session. */
OP_MUST_CHECK struct op_error *
pp_progress_ask(struct pp_server *server, const struct odb_commit *commit,
		uint64_t origin, const char *host, struct pp_progress *ret);

/** After an error the fleet counts all of @batch, or none of it. */
OP_MUST_CHECK struct op_error *pp_batch_upload(struct pp_server *server,
					       const struct pp_batch *batch);

#endif
