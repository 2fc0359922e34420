/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/merge/roster.h"

#include <ctype.h>
#include <xxhash.h>

#include "libdb/fields.h"
#include "libop/settings.h"
#include "libutil/clock.h"
#include "libutil/text.h"

#define FAMILY_NAMES_MAX 8
#define SHARE_WAITING 0.9

struct life {
	uint64_t waited_us;
	bool separate;
};

/* The names that differ only in their numbers. */
struct family {
	const char *names[FAMILY_NAMES_MAX];
	size_t count; /* one more than there is room for, if there are more */
	char pattern[];
};

struct process {
	uint64_t tgid, start_ms;
};

static struct process process_of(const struct odb_thread *thread)
{
	return (struct process){ thread->tgid, thread->process_start_ms };
}

static struct family *family_of(struct odb_roster *roster, const char *name)
{
	OP_AUTO(free) char *pattern = malloc(strlen(name) + 1);
	size_t length = 0;
	if (!pattern)
		return NULL;

	for (const char *at = name; *at; at++)
		if (!isdigit((unsigned char)*at))
			pattern[length++] = *at;
		else if (!isdigit((unsigned char)at[1]))
			pattern[length++] = '*';

	struct family *family = op_map_ensure(&roster->families, pattern,
					      length,
					      sizeof(*family) + length + 1);
	if (family)
		memcpy(family->pattern, pattern, length);
	return family;
}

static bool add_name(struct odb_roster *roster, const char *name)
{
	struct family *family = family_of(roster, name);
	if (!family || family->count > FAMILY_NAMES_MAX)
		return family;

	for (size_t i = 0; i < family->count; i++)
		if (strcmp(family->names[i], name) == 0)
			return true;
	if (family->count < FAMILY_NAMES_MAX)
		family->names[family->count] = name;
	family->count++;
	return true;
}

bool odb_roster_add(struct odb_roster *roster, const struct odb_tables *tables)
{
	op_vec_for_each(at, &tables->threads) {
		const struct odb_thread *thread = *at;
		const struct process key = process_of(thread);

		if (!op_vec_push(&roster->members, thread) ||
		    (thread->name && !add_name(roster, thread->name)) ||
		    (thread->arguments && odb_thread_has_process(thread) &&
		     !op_map_put(&roster->speakers, &key, sizeof(key),
				 (void *)thread)))
			return false;
	}
	return true;
}

static struct life *life_of(struct odb_roster *roster,
			    const struct odb_thread *thread)
{
	const uint64_t key[] = { thread->tid, thread->start_ms };

	return op_map_ensure(&roster->lives, key, sizeof(key),
			     sizeof(struct life));
}

bool odb_roster_note(struct odb_roster *roster, struct odb_group *group)
{
	bool wait = odb_event_is_wait(group->event);
	bool separate = group->separate & OP_SEPARATE_THREAD;
	if (!group->thread || group->thread->merged || !(wait || separate))
		return true;

	struct life *life = life_of(roster, group->thread);
	if (!life)
		return false;
	life->separate |= separate;
	for (struct op_count count; wait && odb_group_next(group, &count);)
		life->waited_us =
			op_add_saturating(life->waited_us, count.count);
	return true;
}

static bool stays(const struct life *life, const struct odb_thread *thread,
		  const struct odb_grid *grid)
{
	uint64_t age_ms = grid->end_ms - OP_MIN(grid->end_ms, thread->start_ms);
	double life_us =
		(double)OP_MIN(age_ms, grid->recorded_ms) * OP_US_PER_MS;

	return !thread->merged &&
	       (life->separate ||
		(life->waited_us &&
		 (double)life->waited_us >= SHARE_WAITING * life_us));
}

static const char *arguments_of(const struct op_map *speakers,
				const struct odb_thread *thread)
{
	const struct process key = process_of(thread);
	const struct odb_thread *speaker =
		op_map_get(speakers, &key, sizeof(key));

	return odb_thread_arguments(thread, speaker);
}

static void keep_shared(struct odb_thread *result,
			const struct odb_thread *member)
{
	bool one_process = result->tgid == member->tgid &&
			   result->process_start_ms == member->process_start_ms;

	if (!one_process || member->merged || result->tid != member->tid ||
	    result->start_ms != member->start_ms) {
		result->tid = result->start_ms = 0;
		result->merged = 1;
	}
	if (!one_process)
		result->tgid = result->process_start_ms = 0;
	if (result->parent != member->parent)
		result->parent = 0;
	if (!op_text_equal(result->arguments, member->arguments))
		result->arguments = NULL;
}

/* Members are alike if they give the same @likeness; its id is unused. */
static bool join(struct odb_roster *roster, const struct odb_thread *member,
		 struct odb_thread likeness)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes key = { 0 };
	const char *text = likeness.arguments;

	likeness.id = text ? XXH3_64bits(text, strlen(text)) : 0;
	odb_record_add(&key, ODB_KIND_THREADS, &likeness);

	struct odb_thread *result =
		key.failed ? NULL :
			     op_map_ensure(&roster->results, key.at, key.count,
					   sizeof(*result));
	if (!result)
		return false;
	if (result->id)
		keep_shared(result, member);
	else
		*result = *member;
	if (!op_text_equal(result->name, member->name))
		result->name = likeness.name;
	return op_tally_get(&roster->ids, member->id) ||
	       op_tally_add(&roster->ids, member->id, result->id);
}

static bool settle(struct odb_roster *roster, struct odb_thread member,
		   const struct odb_grid *grid, bool merge)
{
	const struct life *life = life_of(roster, &member);
	const struct family *family = family_of(roster, member.name ?: "");
	if (!life || !family)
		return false;

	member.arguments = arguments_of(&roster->speakers, &member);
	if (!merge || stays(life, &member, grid))
		return join(roster, &member, member);
	return join(
		roster, &member,
		(struct odb_thread){ .name = family->count > FAMILY_NAMES_MAX ?
						     family->pattern :
						     member.name,
				     .cgroup = member.cgroup,
				     .merged = 1 });
}

bool odb_roster_settle(struct odb_roster *roster, const struct odb_grid *grid,
		       bool merge)
{
	op_vec_for_each(member, &roster->members)
		if (!settle(roster, **member, grid, merge))
			return false;
	return true;
}

uint64_t odb_roster_id(const struct odb_roster *roster,
		       const struct odb_thread *thread)
{
	return thread ? op_tally_get(&roster->ids, thread->id) ?: thread->id :
			0;
}

void odb_roster_write(const struct odb_roster *roster, struct odb_bytes *tables,
		      struct odb_bytes *arguments)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes threads = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes texts = { 0 };
	struct op_map speakers = { 0 };

	op_map_for_each(entry, &roster->results) {
		struct odb_thread *thread = entry->value, bare = *thread;
		const struct process key = process_of(thread);

		odb_record_add(&threads, ODB_KIND_THREADS, thread);
		/* One speaks for the others, since there may be thousands. */
		bare.arguments = NULL;
		if (!thread->arguments ||
		    (thread->tid != thread->tgid &&
		     op_text_equal(arguments_of(&speakers, &bare),
				   thread->arguments)))
			continue;
		odb_record_add(&texts, ODB_KIND_ARGUMENTS,
			       &(struct odb_arguments){ thread->id,
							thread->arguments });
		if (odb_thread_has_process(thread))
			texts.failed |= !op_map_put(&speakers, &key,
						    sizeof(key), thread);
	}
	op_map_release(&speakers, NULL);
	odb_records_add_blocks(tables, ODB_KIND_THREADS, &threads);
	odb_records_add_blocks(arguments, ODB_KIND_ARGUMENTS, &texts);
}

void odb_roster_release(struct odb_roster *roster)
{
	op_vec_release(&roster->members);
	op_map_release(&roster->speakers, NULL);
	op_map_release(&roster->families, free);
	op_map_release(&roster->lives, free);
	op_map_release(&roster->results, free);
	op_tally_release(&roster->ids);
}
