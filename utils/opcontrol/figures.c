/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/figures.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/format/json_session.h"
#include "utils/opcontrol/verbs.h"

#define MIB (1024.0 * 1024)

static uint64_t *share_of_samples(struct disk_use *use, const FTSENT *entry)
{
	while (entry->fts_level > 1)
		entry = entry->fts_parent;
	if (!entry->fts_level || !S_ISDIR(entry->fts_statp->st_mode))
		return &use->logs;
	return strcmp(entry->fts_name, OP_CURRENT_SESSION) == 0 ?
		       &use->current :
		       &use->saved;
}

/* False if some of it cannot be seen. What goes meanwhile takes no room. */
static bool add_tree(struct disk_use *use, const char *dir, const char *name)
{
	OP_AUTO(free) char *path = op_format("%s/%s", dir, name);
	OP_AUTO(fts_close) FTS *tree = path ? op_tree_open(path) : NULL;
	bool images = strcmp(name, OP_IMAGES_DIR) == 0;

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		bool failed = entry->fts_info == FTS_DNR ||
			      entry->fts_info == FTS_NS ||
			      entry->fts_info == FTS_ERR;

		if (failed && entry->fts_errno != ENOENT)
			return false;
		if (!failed && entry->fts_info != FTS_DP)
			*(images ? &use->images :
				   share_of_samples(use, entry)) +=
				(uint64_t)entry->fts_statp->st_blocks *
				S_BLKSIZE;
	}
	return tree;
}

static uint64_t disk_total(const struct disk_use *use)
{
	return use->current + use->saved + use->images + use->logs;
}

struct op_error *figures_gather(const struct call *call,
				struct figures *figures)
{
	struct disk_use *disk = &figures->disk;

	figures->dir = call->dir;
	OP_TRY(verb_query(call, &figures->daemon));
	op_error_free(open_session(call, &figures->session));
	if (figures->daemon.pid)
		figures->ledger = &figures->daemon.ledger;
	else if (figures->session)
		figures->ledger = &odb_session_tables(figures->session)->ledger;
	figures->max_size = figures->daemon.pid ? figures->daemon.max_size :
						  call_settings(call)->max_size;
	figures->max_age_ms = figures->daemon.pid ?
				      figures->daemon.max_age_ms :
				      call_settings(call)->max_age_ms;
	disk->known = add_tree(disk, call->dir, OP_SAMPLES_DIR) &&
		      add_tree(disk, call->dir, OP_IMAGES_DIR);
	return NULL;
}

void figures_release(struct figures *figures)
{
	odb_session_close(figures->session);
}

static double seconds(uint64_t time_ns)
{
	return (double)time_ns / OP_NS_PER_S;
}

/* These two are NAN if the daemon has measured nothing yet. */
static double samples_per_second(const struct daemon_state *daemon)
{
	if (!daemon->running)
		return 0;
	return daemon->recent_ns ? (double)daemon->recent_taken /
					   seconds(daemon->recent_ns) :
				   NAN;
}

static double cpu_percent(const struct daemon_state *daemon)
{
	return daemon->recent_ns ? 100 * seconds(daemon->recent_cpu_ns) /
					   seconds(daemon->recent_ns) :
				   NAN;
}

static void print_ledger(const struct odb_ledger *ledger)
{
	int causes = 0;

	printf("Samples: taken %" PRIu64 ", stored %" PRIu64 ", lost %" PRIu64
	       "\nLosses:",
	       ledger->taken, ledger->stored, odb_ledger_lost(ledger));
	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		if (ledger->lost[i])
			printf("%s %s %" PRIu64, causes++ ? "," : "",
			       odb_loss_name(i), ledger->lost[i]);
	puts(causes ? "" : " none");
}

static void print_limits_met(const struct odb_ledger *ledger)
{
	int count = 0;

	for (int i = 0; i < ODB_DETAIL_COUNT; i++)
		if (ledger->without[i])
			printf("%s %" PRIu64 " without their %s",
			       count++ ? "," : "Stored at a limit:",
			       ledger->without[i], odb_detail_key(i));
	if (count)
		putchar('\n');
}

static void print_costs(const struct daemon_state *daemon)
{
	if (daemon->recent_ns) {
		printf("Rate: %.0f samples a second\n",
		       samples_per_second(daemon));
		printf("Daemon's CPU: %.2f%% of one CPU over the last %.1f s; %.2f s in all\n",
		       cpu_percent(daemon), seconds(daemon->recent_ns),
		       seconds(daemon->cpu_ns));
	}
	if (daemon->memory_bytes)
		printf("Daemon's memory: %.1f MiB\n",
		       daemon->memory_bytes / MIB);
}

void figures_print(const struct figures *figures)
{
	const struct disk_use *disk = &figures->disk;

	if (figures->ledger) {
		print_ledger(figures->ledger);
		print_limits_met(figures->ledger);
	}
	print_costs(&figures->daemon);
	if (disk->known && disk_total(disk))
		printf("Disk: %.1f MiB (current session %.1f, saved sessions %.1f, images %.1f, logs %.1f)\n",
		       disk_total(disk) / MIB, disk->current / MIB,
		       disk->saved / MIB, disk->images / MIB, disk->logs / MIB);
}

static void write_daemon(struct pp_json *json,
			 const struct daemon_state *daemon)
{
	char events[DAEMON_TEXT_MAX];

	pp_json_object(json, "daemon");
	pp_json_number(json, "pid", daemon->pid);
	pp_json_text(json, "collector",
		     daemon->collector == OP_COLLECTOR_MODULE ? "module" :
								"perf");
	pp_json_number_unless(json, "target", daemon->target, 0);
	pp_json_array(json, "events");
	memcpy(events, daemon->events, sizeof(events));
	for (char *rest = events, *event; (event = strsep(&rest, " "));)
		pp_json_text(json, NULL, event);
	pp_json_end(json);
	pp_json_real(json, "samples_per_second", samples_per_second(daemon));
	pp_json_real(json, "cpu_percent", cpu_percent(daemon));
	pp_json_real(json, "measured_seconds", seconds(daemon->recent_ns));
	pp_json_real(json, "cpu_seconds",
		     daemon->cpu_ns ? seconds(daemon->cpu_ns) : NAN);
	pp_json_number_unless(json, "memory_bytes", daemon->memory_bytes, 0);
	pp_json_end(json);
}

static void write_disk(struct pp_json *json, const struct disk_use *disk)
{
	pp_json_object(json, "disk");
	pp_json_number(json, "total_bytes", disk_total(disk));
	pp_json_number(json, "current_bytes", disk->current);
	pp_json_number(json, "saved_bytes", disk->saved);
	pp_json_number(json, "images_bytes", disk->images);
	pp_json_number(json, "logs_bytes", disk->logs);
	pp_json_end(json);
}

static void write_samples(struct pp_json *json, const struct figures *figures)
{
	if (figures->ledger)
		pp_json_ledger(json, figures->ledger);
	else
		pp_json_null(json, "ledger");
	if (!figures->session) {
		pp_json_null(json, "session");
		return;
	}
	pp_json_object(json, "session");
	pp_json_notes(json, figures->session);
	pp_json_end(json);
}

struct op_error *figures_print_json(const struct figures *figures)
{
	const struct daemon_state *daemon = &figures->daemon;
	const char *state = daemon->running ? "running" : "paused";
	struct pp_json json = { .out = stdout };

	pp_json_object(&json, NULL);
	pp_json_number(&json, "schema_version", 1);
	pp_json_text(&json, "report", "status");
	pp_json_number(&json, "time_ms", op_wall_ms());
	pp_json_text(&json, "state", daemon->pid ? state : "absent");
	pp_json_text(&json, "session_dir", figures->dir);
	if (daemon->pid)
		write_daemon(&json, daemon);
	else
		pp_json_null(&json, "daemon");
	write_samples(&json, figures);
	if (figures->disk.known)
		write_disk(&json, &figures->disk);
	else
		pp_json_null(&json, "disk");
	pp_json_object(&json, "limits");
	pp_json_number_unless(&json, "max_size_bytes", figures->max_size, 0);
	pp_json_number_unless(&json, "max_age_ms", figures->max_age_ms, 0);
	pp_json_end(&json);
	pp_json_array(&json, "warnings");
	for (size_t i = 0; i < OP_COUNT(daemon->warnings); i++)
		if (daemon->warnings[i][0])
			pp_json_text(&json, NULL, daemon->warnings[i]);
	return pp_json_finish(&json);
}
