/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A fleet's ClickHouse server. Statements hold only our own words and numbers:
 * whatever is a user's text travels as the data of rows, and is matched here.
 */
#ifndef PP_FLEET_SERVER_H
#define PP_FLEET_SERVER_H

#include "libutil/vec.h"
#include "pp/fleet/http.h"
#include "pp/fleet/rows.h"

/** All zero is the closed one. It must not move once it is open. */
struct pp_server {
	struct pp_address address;
	struct pp_http *http;
	/* They undo any of the server's that would make an answer wrong. */
	struct odb_bytes settings;
	bool hasty; /* unless told to, it does not wait for an insert */
	bool outside; /* for now, statements are not in the fleet's database */
	OP_VEC(uint8_t *) answers;
};

/** A query, and the sets of numbers that it names as tables. */
struct pp_select {
	const struct pp_field *fields;
	const struct pp_http_part *sets;
	size_t set_count;
};

/** Check @url, and that ClickHouse answers there. Close it in any case. */
OP_MUST_CHECK struct op_error *pp_server_open(struct pp_server *server,
					      const char *url);

/** Run a statement that has no result. */
OP_MUST_CHECK struct op_error *pp_server_run(struct pp_server *server,
					     const char *format, ...)
	OP_PRINTF(2);

/** It returns once each shard has its part of @rows. */
OP_MUST_CHECK struct op_error *pp_server_insert(struct pp_server *server,
						const char *table,
						const struct pp_field *fields,
						const struct odb_bytes *rows);

/**
 * Ask for the fields of @select; @format is what follows them, from FROM on.
 * The whole answer is in *@rows, for pp_row_take(), until @server is closed.
 */
OP_MUST_CHECK struct op_error *
pp_server_select(struct pp_server *server, struct pp_select select,
		 struct odb_cursor *rows, const char *format, ...) OP_PRINTF(4);

/** An error unless all of @rows has been taken, and was sound. */
OP_MUST_CHECK struct op_error *
pp_server_check_end(const struct pp_server *server, struct odb_cursor rows);

/** Take the only row of @rows. */
OP_MUST_CHECK struct op_error *
pp_server_take_one(const struct pp_server *server, struct odb_cursor rows,
		   const struct pp_field *fields, void *record);

/** Free the rows of every query so far. */
void pp_server_forget_answers(struct pp_server *server);

void pp_server_close(struct pp_server *server);
OP_DEFINE_AUTO_VALUE(struct pp_server, pp_server_close)

#endif
