/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/task.h"

#include <ctype.h>

#include "libdb/notes.h"
#include "libutil/clock.h"
#include "libutil/moment.h"
#include "pp/fleet/admin.h"
#include "pp/fleet/push.h"

static struct op_error *add_label(void *field, const char *value)
{
	OP_TRY(odb_label_check(value));
	return op_strings_add(field, value) ? NULL : op_error_nomem();
}

/* Whoever writes 30 means days, and must not lose them. */
static struct op_error *set_age(void *field, const char *value)
{
	uint64_t age_ns;

	if (!op_duration_parse(value, &age_ns) || age_ns < OP_NS_PER_S ||
	    !isalpha((unsigned char)value[strlen(value) - 1]))
		return op_error_new(0, "give one with its unit, such as 30d",
				    "'%s' is not an age", value);
	*(uint64_t *)field = age_ns / OP_NS_PER_MS;
	return NULL;
}

#define TASK(field) offsetof(struct pp_fleet_task, field)

const struct pp_option pp_fleet_options[] = {
	{ "push", 0, "URL",
	  "send a fleet's ClickHouse the samples that it lacks", TASK(push),
	  pp_set_text },
	{ "host", 0, "NAME", "push under this name, not the machine's",
	  TASK(host), pp_set_text },
	{ "label", 0, "KEY=VALUE", "push with this label too", TASK(labels),
	  add_label },
	{ "create", 0, "URL", "create a fleet's tables on this server",
	  TASK(create), pp_set_text },
	{ "cluster", 0, "NAME", "create them as a shard of this cluster",
	  TASK(cluster), pp_set_text },
	{ "expire", 0, "URL", "drop this server's days older than --max-age",
	  TASK(expire), pp_set_text },
	{ "max-age", 0, "TIME", "such as 30d", TASK(max_age_ms), set_age },
	{ 0 },
};

struct op_error *pp_fleet_task_check(const struct pp_fleet_task *task)
{
	const struct {
		bool given, met;
		const char *option, *other;
	} needs[] = {
		{ task->host, task->push, "--host", "--push=URL" },
		{ task->labels.count, task->push, "--label", "--push=URL" },
		{ task->cluster, task->create, "--cluster", "--create=URL" },
		{ task->max_age_ms, task->expire, "--max-age", "--expire=URL" },
		{ task->expire, task->max_age_ms, "--expire",
		  "--max-age=TIME" },
	};

	if (!!task->push + !!task->create + !!task->expire > 1)
		return op_error_new(
			0, "run oparchive once for each",
			"--push, --create and --expire are incompatible");
	for (size_t i = 0; i < OP_COUNT(needs); i++)
		if (needs[i].given && !needs[i].met)
			return op_error_new(0, "add it", "%s needs %s",
					    needs[i].option, needs[i].other);
	return NULL;
}

struct op_error *pp_fleet_task_run(const struct pp_fleet_task *task,
				   const struct pp_query *query,
				   const struct op_warnings *warnings,
				   FILE *out)
{
	if (task->push)
		return pp_push_run(&(struct pp_push){ .url = task->push,
						      .host = task->host,
						      .labels = &task->labels,
						      .query = query,
						      .warnings = warnings,
						      .out = out });
	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		if (query->spec.words[tag].count)
			return op_error_new(
				0, "leave it out",
				"--create and --expire act on a whole server, and take no profile specification");
	return task->create ?
		       pp_fleet_create(task->create, task->cluster, out) :
		       pp_fleet_expire(task->expire, task->max_age_ms, out);
}

void pp_fleet_task_release(struct pp_fleet_task *task)
{
	free(task->push);
	free(task->create);
	free(task->expire);
	free(task->host);
	free(task->cluster);
	op_strings_release(&task->labels);
}
