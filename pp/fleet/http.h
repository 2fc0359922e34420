/* SPDX-License-Identifier: GPL-2.0-or-later */
/* POST requests to one server, over one connection where it allows that. */
#ifndef PP_FLEET_HTTP_H
#define PP_FLEET_HTTP_H

#include "libdb/bytes.h"
#include "pp/fleet/address.h"

struct pp_http;

/** A file of a form. */
struct pp_http_part {
	const char *name;
	struct odb_cursor bytes;
};

struct pp_http_request {
	const char *parameters; /* already escaped */
	struct odb_cursor body;
	const struct pp_http_part *parts; /* if any, they are the body */
	size_t part_count;
};

/** @address must outlive *@ret. Nothing is sent yet. */
OP_MUST_CHECK struct op_error *pp_http_open(const struct pp_address *address,
					    struct pp_http **ret);

/** Fill the empty @reply. It is an error only if no whole reply came. */
OP_MUST_CHECK struct op_error *
pp_http_post(struct pp_http *http, const struct pp_http_request *request,
	     long *status, struct odb_bytes *reply);

/** NULL is allowed. */
void pp_http_close(struct pp_http *http);

#endif
