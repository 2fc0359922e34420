/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hosts that host: and label: select, from the batches that they sent. */
#include <errno.h>
#include <inttypes.h>
#include <xxhash.h>

#include "libutil/text.h"
#include "pp/fleet/result.h"
#include "pp/select/list.h"
#include "pp/select/paths.h"

/* The batches of one session under one name and one set of labels. */
struct sender {
	struct pp_batch_row last; /* but the times are around them all */
	uint64_t first_day, first_position, first_missed, recorded_ms;
};

#define OF(expression, type, member)                                   \
	{                                                              \
		expression, PP_##type, offsetof(struct sender, member) \
	}
#define LAST(column, type, member) \
	OF("argMax(" #column ", segment)", type, last.member)
#define MACHINE(column, type) LAST(column, type, machine.column)

static const struct pp_field fields[] = {
	OF("origin", NUMBER, last.origin),
	OF("sender", NUMBER, last.sender),
	OF("any(host)", TEXT, last.machine.host),
	OF("any(labels)", TEXTS, last.labels),
	OF("min(day)", DAY, first_day),
	OF("max(day)", DAY, last.day),
	OF("min(start_ms)", NUMBER, last.machine.start_ms),
	OF("max(end_ms)", NUMBER, last.machine.end_ms),
	OF("min(segment)", NUMBER, first_position),
	OF("min(missed)", NUMBER, first_missed),
	OF("sum(unread)", NUMBER, last.unread),
	OF("max(version)", BYTE, last.version),
	OF("max(segment)", NUMBER, last.position),
	OF("sum(toUInt64(end_ms - start_ms))", NUMBER, recorded_ms),
	MACHINE(kernel_release, TEXT),
	MACHINE(architecture, TEXT),
	MACHINE(cpu_label, TEXT),
	MACHINE(cpu_type, TEXT),
	MACHINE(cpu_count, NUMBER),
	MACHINE(cpu_khz, NUMBER),
	LAST(taken, NUMBER, taken),
	LAST(lost, NUMBERS, lost),
	LAST(throttled_ns, NUMBER, throttled_ns),
	LAST(missed, NUMBER, missed),
	{ 0 },
};

struct chooser {
	struct pp_result *result;
	struct op_map sessions; /* the last batch of each, by origin and host */
	struct op_map starts; /* by origin, the sender that began last */
	uint64_t unread;
	struct pp_list
		late; /* hosts whose samples expired in the time asked for */
	struct op_tally names; /* by their hashes */
	struct pp_list hosts, labels; /* that were not selected */
	bool any, any_named;
};

static void release_chooser(struct chooser *c)
{
	op_map_release(&c->sessions, free);
	op_map_release(&c->starts, free);
	pp_list_release(&c->late);
	op_tally_release(&c->names);
	pp_list_release(&c->hosts);
	pp_list_release(&c->labels);
}
OP_DEFINE_AUTO_VALUE(struct chooser, release_chooser)

/* False without memory. */
static bool read_labels(struct pp_array array, struct op_strings *labels)
{
	for (size_t i = 0; i < array.count; i++) {
		OP_AUTO(free) char *label = pp_take_copy(&array.bytes);

		if (!label || !op_strings_add(labels, label))
			return false;
	}
	return true;
}

static bool have_one_key(const char *a, const char *b)
{
	size_t length = strcspn(a, "=");

	return strcspn(b, "=") == length && strncmp(a, b, length) == 0;
}

/* A bare key stands for any value of it. */
static bool has_label(const struct op_strings *labels, char **pattern)
{
	op_vec_for_each(label, labels)
		if (have_one_key(*label, *pattern) &&
		    (!strchr(*pattern, '=') ||
		     pp_paths_match(&(struct op_strings){ pattern, 1, 1 },
				    *label)))
			return true;
	return false;
}

/* Each key of @patterns needs one of the values that are given for it. */
static bool has_labels(const struct op_strings *labels,
		       const struct op_strings *patterns)
{
	op_vec_for_each(pattern, patterns) {
		bool found = false;

		op_vec_for_each(other, patterns)
			found |= have_one_key(*other, *pattern) &&
				 has_label(labels, other);
		if (!found)
			return false;
	}
	return true;
}

static void share_text(const char **common, const char *own)
{
	if (!op_text_equal(*common, own) || !*own)
		*common = NULL;
}

/* False without memory. */
static bool add_machine(struct chooser *c, const struct odb_interval *machine)
{
	struct odb_interval *common = &c->result->machine;
	uint64_t name = XXH3_64bits(machine->host, strlen(machine->host));

	if (!c->names.count) {
		*common = *machine;
		common->cpu_count = 0;
	}
	share_text(&common->kernel_release, machine->kernel_release);
	share_text(&common->architecture, machine->architecture);
	share_text(&common->cpu_label, machine->cpu_label);
	share_text(&common->cpu_type, machine->cpu_type);
	if (common->cpu_khz != machine->cpu_khz)
		common->cpu_khz = 0;
	if (!op_tally_get(&c->names, name))
		common->cpu_count += machine->cpu_count;

	return op_tally_add(&c->names, name, 1);
}

/* False without memory. */
static bool add_sender(struct chooser *c, const struct sender *sender)
{
	struct pp_result *result = c->result;
	const struct pp_batch_row *row = &sender->last;
	const char *host = row->machine.host;
	const uint64_t key[] = { row->origin, XXH3_64bits(host, strlen(host)) };
	struct pp_batch_row *last =
		op_map_ensure(&c->sessions, key, sizeof(key), sizeof(*last));

	struct sender *start = op_map_ensure(
		&c->starts, &row->origin, sizeof(row->origin), sizeof(*start));
	if (!last || !start)
		return false;

	if (last->position <= row->position)
		*last = *row;
	if (start->first_position <= sender->first_position)
		*start = *sender;
	c->unread += row->unread;
	if (row->missed > sender->first_missed ||
	    (row->missed && row->machine.start_ms > result->asked.start_ms))
		pp_list_add(&c->late, host);
	result->first_day = OP_MIN(result->first_day, sender->first_day);
	result->last_day = OP_MAX(result->last_day, row->day);
	result->recorded_ms =
		op_add_saturating(result->recorded_ms, sender->recorded_ms);
	return add_machine(c, &row->machine) &&
	       op_map_put(&result->hosts, &row->sender, sizeof(row->sender),
			  (void *)host);
}

static struct op_error *consider(struct chooser *c, const struct sender *sender)
{
	const struct op_strings *values = c->result->query->spec.values;
	const char *host = sender->last.machine.host;
	OP_AUTO(op_strings_release) struct op_strings labels = { 0 };

	c->any = true;
	if (values[PP_TAG_HOST].count &&
	    !pp_paths_match(&values[PP_TAG_HOST], host)) {
		pp_list_add(&c->hosts, host);
		return NULL;
	}
	c->any_named = true;
	if (!read_labels(sender->last.labels, &labels))
		return op_error_nomem();
	if (!has_labels(&labels, &values[PP_TAG_LABEL])) {
		op_vec_for_each(label, &labels)
			pp_list_add(&c->labels, *label);
		return NULL;
	}
	if (sender->last.version > PP_FLEET_VERSION)
		return op_error_new(0, "upgrade this one",
				    "host %s has pushed with a newer release",
				    host);
	return add_sender(c, sender) ? NULL : op_error_nomem();
}

static struct op_error *explain_none(struct chooser *c)
{
	const struct pp_result *result = c->result;
	const char *when = result->asked.start_ms || result->asked.end_ms ?
				   " in that window of time" :
				   "";
	struct op_error *err = op_error_new(
		0, NULL, "No sample found%s: no %shost has pushed any to %s",
		when, c->any ? "such " : "", result->server->address.base);

	if (!c->any)
		return op_error_advise(
			err, *when ? "widen it, or wait for the next push" :
				     "run oparchive --push=URL on each");
	if (!c->any_named)
		return op_error_advise(err, "the hosts are %s",
				       pp_list_text(&c->hosts));
	if (!c->labels.values.count)
		return op_error_advise(
			err, "none has labels; give them to oparchive --push");
	return op_error_advise(err, "the labels are %s",
			       pp_list_text(&c->labels));
}

/* What a host dropped after it had pushed it is not lost to the fleet. */
static void add_ledger(struct odb_ledger *sum, const struct pp_batch_row *row)
{
	struct odb_ledger ledger = { .taken = row->taken,
				     .throttled_ns = row->throttled_ns };

	for (size_t i = 0; i < row->lost.count; i++)
		ledger.lost[i < ODB_LOSS_COUNT ? i : ODB_LOSS_OTHER] +=
			pp_array_at(&row->lost, i);
	ledger.lost[ODB_LOSS_EXPIRED] = row->missed;
	ledger.stored =
		ledger.taken - OP_MIN(ledger.taken, odb_ledger_lost(&ledger));
	odb_ledger_add(sum, &ledger);
}

/* Whether the session of @row went on under another name, and with its ledger.
 */
static bool was_renamed(const struct chooser *c, const struct pp_batch_row *row)
{
	const struct sender *start =
		op_map_get(&c->starts, &row->origin, sizeof(row->origin));

	return start->first_position > row->position &&
	       start->last.machine.start_ms >= row->machine.end_ms;
}

static void add_ledgers(struct chooser *c)
{
	struct odb_ledger *ledger = &c->result->ledger;

	op_map_for_each(entry, &c->sessions)
		if (!was_renamed(c, entry->value))
			add_ledger(ledger, entry->value);
	ledger->lost[ODB_LOSS_OTHER] += odb_ledger_withdraw(
		ledger, &(struct odb_ledger){ .stored = c->unread });
	if (c->late.values.count)
		op_warn(c->result->warnings,
			op_error_new(
				0, PP_QUEUE_LONGER,
				"%" PRIu64
				" samples expired before a push could send them, on %s",
				ledger->lost[ODB_LOSS_EXPIRED],
				pp_list_text(&c->late)));
}

struct op_error *pp_result_find_hosts(struct pp_result *result)
{
	OP_AUTO(release_chooser) struct chooser c = { .result = result };
	struct odb_cursor rows = { 0 };

	OP_TRY(pp_server_select(result->server,
				(struct pp_select){ .fields = fields }, &rows,
				"FROM batches WHERE %s GROUP BY origin, sender",
				result->batches));
	result->first_day = UINT64_MAX;
	for (struct sender row = { 0 }; pp_row_take(&rows, fields, &row);)
		OP_TRY(consider(&c, &row));
	OP_TRY(pp_server_check_end(result->server, rows));
	if (!c.names.count)
		return op_error_mark(explain_none(&c), ENODATA);
	add_ledgers(&c);
	result->machine_name = c.names.count == 1 ?
				       strdup(result->machine.host) :
				       op_format("%zu hosts", c.names.count);
	result->machine.host = result->machine_name;
	return result->machine_name ? NULL : op_error_nomem();
}
