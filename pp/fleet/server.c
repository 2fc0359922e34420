/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/server.h"

#include <ctype.h>
#include <stdarg.h>

#include "libutil/text.h"

#define HTTP_OK 200
#define HTTP_UNAUTHORIZED 401
#define MESSAGE_MAX 400
#define OUR_NAME "oprofile-ng"

#define CHECK_SHARDS \
	"a shard does not answer, and no part is taken for the whole; try again when all are up"
#define CREATE_SCHEMA \
	"check the URL's ?database=, or run oparchive --create=URL on each server"
#define GRANT_RIGHTS "use an account that has this right"
#define DROP_SETTING "take that setting out of the account's profile"

/* With it off, an insert would return before its rows are stored. */
#define AWAIT_INSERTS "wait_for_async_insert"

/* By ClickHouse's numbers for errors. */
static const struct remedy {
	int code;
	const char *text;
} remedies[] = {
	{ 32, CHECK_SHARDS }, /* ATTEMPT_TO_READ_AFTER_EOF */
	{ 60, CREATE_SCHEMA }, /* UNKNOWN_TABLE */
	{ 81, CREATE_SCHEMA }, /* UNKNOWN_DATABASE */
	{ 164, GRANT_RIGHTS }, /* READONLY */
	{ 192, PP_GIVE_CREDENTIALS }, /* UNKNOWN_USER */
	{ 193, PP_GIVE_CREDENTIALS }, /* WRONG_PASSWORD */
	{ 194, PP_GIVE_CREDENTIALS }, /* REQUIRED_PASSWORD */
	{ 209, CHECK_SHARDS }, /* SOCKET_TIMEOUT */
	{ 210, CHECK_SHARDS }, /* NETWORK_ERROR */
	{ 241, "ask for less time or fewer hosts, or raise max_memory_usage" },
	{ 279, CHECK_SHARDS }, /* ALL_CONNECTION_TRIES_FAILED */
	{ 291, GRANT_RIGHTS }, /* DATABASE_ACCESS_DENIED */
	{ 452, DROP_SETTING }, /* SETTING_CONSTRAINT_VIOLATION */
	{ 497, GRANT_RIGHTS }, /* ACCESS_DENIED */
	{ 516, PP_GIVE_CREDENTIALS }, /* AUTHENTICATION_FAILED */
	{ 719, "turn off use_query_cache in the account's profile" },
};

static struct op_error *not_clickhouse(const struct pp_server *server)
{
	return op_error_new(
		0,
		"check that this is ClickHouse's port for HTTP (8123) or HTTPS (8443)",
		"%s gave an answer that is not ClickHouse's, or is cut short",
		server->address.base);
}

/* Its first lines, as one. */
static void abridge(const struct odb_bytes *reply, char text[MESSAGE_MAX])
{
	size_t length = 0;

	for (size_t i = 0; i < reply->count && length < MESSAGE_MAX - 1; i++)
		if (reply->at[i] > ' ')
			text[length++] = (char)reply->at[i];
		else if (length && text[length - 1] != ' ')
			text[length++] = ' ';
	text[length - (length && text[length - 1] == ' ')] = '\0';
}

/* What another program says may repeat the request, and so the credentials. */
static struct op_error *refusal(const struct pp_server *server, long status,
				const struct odb_bytes *reply)
{
	const char *remedy = status == HTTP_UNAUTHORIZED ? PP_GIVE_CREDENTIALS :
							   NULL;
	char text[MESSAGE_MAX];

	abridge(reply, text);

	const char *number = op_skip_prefix(text, "Code: ");
	if (!number)
		return op_error_new(
			0,
			remedy ?:
				 "check the URL, and any proxy before ClickHouse",
			"%s answered with the HTTP status %ld",
			server->address.base, status);
	for (size_t i = 0; i < OP_COUNT(remedies); i++)
		if (remedies[i].code == strtol(number, NULL, 10))
			remedy = remedies[i].text;
	return op_error_new(0, remedy ?: "see the server's log",
			    "%s refused: %s", server->address.base, text);
}

static void add_text(struct odb_bytes *out, const char *text)
{
	odb_bytes_add(out, text, strlen(text));
}

static void add_parameter(struct odb_bytes *out, const char *name,
			  const char *suffix, const char *value)
{
	add_text(out, "&");
	add_text(out, name);
	add_text(out, suffix);
	add_text(out, "=");
	for (const char *at = value; *at; at++) {
		char escape[] = "%00";

		op_hex(escape + 1, at, 1);
		if (isalnum((unsigned char)*at) || *at == '_')
			odb_bytes_add(out, at, 1);
		else
			add_text(out, escape);
	}
}

/* The server holds its answer back, so that a late failure is in the status. */
static struct op_error *post(struct pp_server *server, const char *statement,
			     struct pp_http_request request, bool inserts,
			     struct odb_bytes *reply)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes parameters = { 0 };
	long status = 0;

	add_text(&parameters, "wait_end_of_query=1");
	odb_bytes_add(&parameters, server->settings.at, server->settings.count);
	if (!server->outside)
		add_parameter(&parameters, "database", "",
			      server->address.database);
	if (inserts)
		add_parameter(&parameters, "insert_distributed_sync", "", "1");
	if (inserts && server->hasty)
		add_parameter(&parameters, AWAIT_INSERTS, "", "1");
	for (size_t i = 0; i < request.part_count; i++) {
		const char *name = request.parts[i].name;

		add_parameter(&parameters, name, "_structure", "id UInt64");
		add_parameter(&parameters, name, "_format", "RowBinary");
	}
	add_parameter(&parameters, "query", "", statement ?: "");
	odb_bytes_add(&parameters, "", 1);
	if (!statement || parameters.failed)
		return op_error_nomem();
	request.parameters = (const char *)parameters.at;
	OP_TRY(pp_http_post(server->http, &request, &status, reply));
	return status == HTTP_OK ? NULL : refusal(server, status, reply);
}

static struct op_error *send_order(struct pp_server *server,
				   const char *statement,
				   const struct odb_bytes *rows)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes reply = { 0 };
	struct pp_http_request request = { 0 };

	if (rows)
		request.body = odb_cursor_of(rows->at, rows->count);
	OP_TRY(post(server, statement, request, rows, &reply));
	return reply.count ? not_clickhouse(server) : NULL;
}

struct op_error *pp_server_run(struct pp_server *server, const char *format,
			       ...)
{
	va_list arguments;

	va_start(arguments, format);
	OP_AUTO(free) char *statement = op_vformat(format, arguments);
	va_end(arguments);
	return send_order(server, statement, NULL);
}

struct op_error *pp_server_insert(struct pp_server *server, const char *table,
				  const struct pp_field *fields,
				  const struct odb_bytes *rows)
{
	OP_AUTO(free) char *names = pp_fields_text(fields, false);
	if (!names || rows->failed)
		return op_error_nomem();

	OP_AUTO(free)
	char *statement =
		op_format("INSERT INTO %s (%s) FORMAT RowBinary", table, names);
	return rows->count ? send_order(server, statement, rows) : NULL;
}

struct op_error *pp_server_select(struct pp_server *server,
				  struct pp_select select,
				  struct odb_cursor *rows, const char *format,
				  ...)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes reply = { 0 };
	OP_AUTO(free) char *names = pp_fields_text(select.fields, false);
	va_list arguments;

	va_start(arguments, format);
	OP_AUTO(free) char *rest = op_vformat(format, arguments);
	va_end(arguments);
	if (!names || !rest)
		return op_error_nomem();

	OP_AUTO(free)
	char *statement =
		op_format("SELECT %s %s FORMAT RowBinary", names, rest);
	OP_TRY(post(server, statement,
		    (struct pp_http_request){ .parts = select.sets,
					      .part_count = select.set_count },
		    false, &reply));
	*rows = odb_cursor_of(reply.at, reply.count);
	return op_vec_push(&server->answers, OP_MOVE(reply.at)) ?
		       NULL :
		       op_error_nomem();
}

struct op_error *pp_server_check_end(const struct pp_server *server,
				     struct odb_cursor rows)
{
	return rows.bad || odb_cursor_left(&rows) ? not_clickhouse(server) :
						    NULL;
}

struct op_error *pp_server_take_one(const struct pp_server *server,
				    struct odb_cursor rows,
				    const struct pp_field *fields, void *record)
{
	return pp_row_take(&rows, fields, record) ?
		       pp_server_check_end(server, rows) :
		       not_clickhouse(server);
}

/*
 * A read-only account may change nothing, so only what must be is set. Within a
 * query, limit reads as 0 whatever the account has.
 */
static struct op_error *demand_whole_answers(struct pp_server *server)
{
	struct settings {
		const char *greeting;
		struct pp_array lax;
	} settings;
	static const struct pp_field fields[] = {
		{ "'" OUR_NAME "'", PP_TEXT,
		  offsetof(struct settings, greeting) },
		{ "groupArray(name)", PP_TEXTS,
		  offsetof(struct settings, lax) },
		{ 0 },
	};
	struct odb_cursor rows = { 0 };

	OP_TRY(pp_server_select(
		server, (struct pp_select){ .fields = fields }, &rows, "%s",
		"FROM system.settings WHERE name = 'limit'"
		" OR (name IN ('skip_unavailable_shards', 'use_query_cache',"
		" 'distributed_group_by_no_merge') AND value NOT IN ('0', 'false'))"
		" OR (name LIKE '%overflow_mode%' AND value IN ('break', 'any'))"
		" OR (value IN ('0', 'false') AND name = '" AWAIT_INSERTS
		"')"));
	OP_TRY(pp_server_take_one(server, rows, fields, &settings));
	if (strcmp(settings.greeting, OUR_NAME) != 0)
		return not_clickhouse(server);
	for (size_t i = 0; i < settings.lax.count; i++) {
		OP_AUTO(free) char *name = pp_take_copy(&settings.lax.bytes);

		if (!name)
			return op_error_nomem();
		if (!pp_is_plain_name(name, ""))
			return not_clickhouse(server);
		if (strcmp(name, AWAIT_INSERTS) == 0)
			server->hasty = true;
		else
			add_parameter(&server->settings, name, "",
				      strstr(name, "overflow") ? "throw" : "0");
	}
	return server->settings.failed ? op_error_nomem() : NULL;
}

struct op_error *pp_server_open(struct pp_server *server, const char *url)
{
	OP_TRY(pp_address_parse(url, &server->address));
	OP_TRY(pp_address_complete(&server->address));
	OP_TRY(pp_http_open(&server->address, &server->http));
	return demand_whole_answers(server);
}

void pp_server_forget_answers(struct pp_server *server)
{
	op_vec_for_each(answer, &server->answers)
		free(*answer);
	op_vec_release(&server->answers);
}

void pp_server_close(struct pp_server *server)
{
	pp_http_close(server->http);
	pp_address_release(&server->address);
	odb_bytes_release(&server->settings);
	pp_server_forget_answers(server);
}
