/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/admin.h"

#include "libutil/clock.h"
#include "pp/fleet/schema.h"
#include "pp/fleet/server.h"

/* On a shard, the tables that hold its own rows. */
#define LOCAL "_local"
/*
 * A stack's names may be on another shard than its samples, and that one may
 * be the first to expire.
 */
#define SPARE_DAYS 2

struct numbers {
	uint64_t first, second;
};

static struct op_error *ask_two(struct pp_server *server, const char *first,
				const char *second, const char *rest,
				const char *name, struct numbers *ret)
{
	const struct pp_field fields[] = {
		{ first, PP_NUMBER, offsetof(struct numbers, first) },
		{ second, PP_NUMBER, offsetof(struct numbers, second) },
		{ 0 },
	};
	struct odb_cursor rows = { 0 };

	OP_TRY(pp_server_select(server, (struct pp_select){ .fields = fields },
				&rows, "%s = '%s'", rest, name));
	return pp_server_take_one(server, rows, fields, ret);
}

enum layout {
	NO_TABLES,
	ALONE,
	SHARD
};

static struct op_error *find_layout(struct pp_server *server, enum layout *ret)
{
	struct numbers tables;

	OP_TRY(ask_two(server, "countIf(name = 'images')",
		       "countIf(name = 'images" LOCAL "')",
		       "FROM system.tables WHERE database",
		       server->address.database, &tables));
	*ret = tables.second ? SHARD : tables.first ? ALONE : NO_TABLES;
	return NULL;
}

/* Replicas that we wrote to ourselves could each miss another batch. */
static struct op_error *check_cluster(struct pp_server *server,
				      const char *cluster)
{
	struct numbers servers;

	OP_TRY(ask_two(server, "count()", "countIf(replica_num > 1)",
		       "FROM system.clusters WHERE cluster", cluster,
		       &servers));
	if (!servers.first)
		return op_error_new(
			0,
			"add it to <remote_servers> in each server's configuration",
			"%s knows no cluster %s", server->address.base,
			cluster);
	if (servers.second)
		return op_error_new(
			0, "define one with a single server for each shard",
			"the cluster %s has replicas", cluster);
	return NULL;
}

static struct op_error *create_table(struct pp_server *server,
				     const struct pp_table *table,
				     const char *cluster)
{
	OP_AUTO(free) char *columns = pp_fields_text(table->fields, true);
	bool dictionary = table < &pp_tables[PP_DICTIONARIES];
	if (!columns)
		return op_error_nomem();

	OP_TRY(pp_server_run(
		server,
		"CREATE TABLE IF NOT EXISTS %s%s (%s) ENGINE = %sMergeTree()"
		" PARTITION BY day ORDER BY %s SETTINGS index_granularity = %u",
		table->name, cluster ? LOCAL : "", columns,
		dictionary ? "Replacing" : "", table->order,
		table->granularity));
	if (!cluster)
		return NULL;
	return pp_server_run(server,
			     "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE ="
			     " Distributed('%s', '%s', '%s" LOCAL "', %s)",
			     table->name, columns, cluster,
			     server->address.database, table->name,
			     table->shard_by);
}

struct op_error *pp_fleet_create(const char *url, const char *cluster,
				 FILE *out)
{
	OP_AUTO(pp_server_close) struct pp_server server = { .outside = true };
	enum layout layout = NO_TABLES;

	if (cluster && !pp_is_plain_name(cluster, "-."))
		return op_error_new(0, "give its name in <remote_servers>",
				    "'%s' is not the name of a cluster",
				    cluster);
	OP_TRY(pp_server_open(&server, url));
	if (cluster)
		OP_TRY(check_cluster(&server, cluster));
	OP_TRY(find_layout(&server, &layout));
	if (layout == (cluster ? ALONE : SHARD))
		return op_error_new(0, "choose another with ?database=NAME",
				    "the database %s is there already, for %s",
				    server.address.database,
				    cluster ? "a single server" : "a cluster");
	OP_TRY(pp_server_run(&server, "CREATE DATABASE IF NOT EXISTS `%s`",
			     server.address.database));
	server.outside = false;
	for (size_t i = 0; i < PP_TABLES; i++)
		OP_TRY(create_table(&server, &pp_tables[i], cluster));
	fprintf(out, "The database %s is ready on %s.\n",
		server.address.database, server.address.base);
	return NULL;
}

static struct op_error *drop_days(struct pp_server *server, const char *table,
				  const char *suffix, uint64_t first_kept,
				  size_t *dropped)
{
	static const struct pp_field fields[] = { { "day", PP_DAY, 0 }, { 0 } };
	struct odb_cursor rows = { 0 };

	*dropped = 0;
	OP_TRY(pp_server_select(server, (struct pp_select){ .fields = fields },
				&rows,
				"FROM %s%s WHERE day < '%s' GROUP BY day",
				table, suffix, pp_day_text(first_kept).at));
	for (uint64_t day; pp_row_take(&rows, fields, &day); ++*dropped)
		OP_TRY(pp_server_run(server,
				     "ALTER TABLE %s%s DROP PARTITION '%s'",
				     table, suffix, pp_day_text(day).at));
	return pp_server_check_end(server, rows);
}

struct op_error *pp_fleet_expire(const char *url, uint64_t max_age_ms,
				 FILE *out)
{
	OP_AUTO(pp_server_close) struct pp_server server = { 0 };
	uint64_t now_ms = op_wall_ms();
	uint64_t first_kept = (now_ms - OP_MIN(now_ms, max_age_ms)) / PP_DAY_MS;
	enum layout layout = NO_TABLES;
	size_t dropped[PP_TABLES];

	OP_TRY(pp_server_open(&server, url));
	OP_TRY(find_layout(&server, &layout));
	/* Batches go first, so that no report sees a part of one. */
	for (size_t i = PP_TABLES; i--;) {
		uint64_t spare = i < PP_DICTIONARIES ? SPARE_DAYS : 0;

		OP_TRY(drop_days(&server, pp_tables[i].name,
				 layout == SHARD ? LOCAL : "",
				 first_kept - OP_MIN(first_kept, spare),
				 &dropped[i]));
	}
	fprintf(out, "Dropped %zu day%s before %s from %s.\n",
		dropped[PP_BATCHES], dropped[PP_BATCHES] == 1 ? "" : "s",
		pp_day_text(first_kept).at, server.address.base);
	return NULL;
}
