/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/counts.h"

#include <string.h>

#include "libutil/map.h"

#define RECENT_BITS 12
/* In entries, each of which takes about 32 bytes. */
#define GROUP_SIZE 16
#define DELAYED_SAMPLES 16

/* Whole words: a comparison stalls on one that was just written in parts. */
struct key {
	struct opd_image *image, *application;
	struct opd_thread *thread;
	uint64_t slice;
	uint64_t cpu, event;
	uint64_t stacked; /* ODB_STACKED or 0 */
};

struct group {
	struct key key; /* holds its two images */
	struct op_tally tally;
	struct opd_span dates; /* of its samples, if they have any */
	size_t delayed; /* its samples that are not in the tally yet */
};

/* A sample whose counter is on its way into the cache. Its tally has room. */
struct delayed {
	struct group *group; /* NULL if there is none */
	uint64_t offset, weight;
};

struct opd_counts {
	struct opd_images *images;
	struct odb_ledger *ledger;
	uint64_t *samples;
	unsigned int separate;
	struct op_map groups;
	size_t entries;
	struct opd_stacks stacks;
	struct group *recent[1 << RECENT_BITS]; /* saves most look-ups */
	struct delayed delayed[DELAYED_SAMPLES];
	size_t turn;
	struct group *latest; /* for opd_counts_shortcut() */
	uint64_t round; /* rises when the groups go */
};

struct opd_counts *opd_counts_new(struct opd_images *images,
				  unsigned int separate,
				  struct odb_ledger *ledger, uint64_t *samples)
{
	struct opd_counts *counts = calloc(1, sizeof(*counts));

	if (counts) {
		counts->images = images;
		counts->separate = separate;
		counts->ledger = ledger;
		counts->samples = samples;
		counts->round = 1;
		counts->stacks.room = OPD_STACKS_ROOM;
		counts->stacks.separate = separate;
	}
	return counts;
}

static void free_group(void *value)
{
	struct group *group = value;

	opd_image_put(group->key.image);
	opd_image_put(group->key.application);
	op_tally_release(&group->tally);
	free(group);
}

struct opd_stacks *opd_counts_stacks(struct opd_counts *counts)
{
	return &counts->stacks;
}

bool opd_counts_are_crowded(const struct opd_counts *counts)
{
	return counts->entries > OPD_COUNTS_MAX / 4 ||
	       opd_stacks_are_crowded(&counts->stacks);
}

void opd_counts_clear(struct opd_counts *counts)
{
	opd_stacks_clear(&counts->stacks);
	op_map_release(&counts->groups, free_group);
	counts->entries = 0;
	counts->latest = NULL;
	counts->round++;
	memset(counts->recent, 0, sizeof(counts->recent));
	memset(counts->delayed, 0, sizeof(counts->delayed));
}

void opd_counts_free(struct opd_counts *counts)
{
	if (!counts)
		return;
	opd_counts_clear(counts);
	opd_stacks_release(&counts->stacks);
	free(counts);
}

static struct group *find_group(struct opd_counts *counts,
				const struct key *key)
{
	uint64_t mix = (uintptr_t)key->image * 31 + (uintptr_t)key->thread +
		       key->cpu * 7ULL + key->event;
	struct group **recent = &counts->recent[mix * 0x9e3779b97f4a7c15ULL >>
						(64 - RECENT_BITS)];
	if (*recent && memcmp(&(*recent)->key, key, sizeof(*key)) == 0)
		return *recent;

	struct group *group = op_map_ensure(&counts->groups, key, sizeof(*key),
					    sizeof(*group));
	if (group && !group->key.image) {
		group->key = *key;
		counts->entries += GROUP_SIZE;
		opd_image_hold(key->image);
		opd_image_hold(key->application);
	}
	return *recent = group;
}

/* A process remembers its application for the samples of its exit. */
static struct opd_image *application_of(struct opd_counts *counts,
					const struct opd_sample *sample)
{
	struct opd_process *process = sample->thread->process;

	if (process->is_many)
		return sample->application ?:
					     opd_images_unknown(counts->images);
	if (sample->application &&
	    sample->application != process->application) {
		opd_image_put(process->application);
		process->application = opd_image_hold(sample->application);
	}
	return process->application ? process->application :
				      opd_images_unknown(counts->images);
}

static bool keep_stack(struct opd_counts *counts, const struct key *key,
		       const struct opd_sample *sample)
{
	enum opd_cut cut;

	if (!opd_stacks_add(&counts->stacks, key->application, sample, &cut))
		return false;
	counts->ledger->stacks++;
	counts->ledger->cut[cut] += cut != OPD_WHOLE;
	return true;
}

static bool lacks_detail(const struct key *key)
{
	return key->thread->process->is_many || key->image->is_many ||
	       key->application->is_many || key->thread->lacks_text;
}

static void count_what_lacks(struct odb_ledger *ledger, const struct key *key)
{
	ledger->without[ODB_DETAIL_THREAD] += key->thread->process->is_many;
	ledger->without[ODB_DETAIL_IMAGE] += key->image->is_many ||
					     key->application->is_many;
	ledger->without[ODB_DETAIL_ARGUMENTS] += key->thread->lacks_text;
}

static inline void settle(struct opd_counts *counts, struct delayed *delayed)
{
	struct group *group = OP_MOVE(delayed->group);
	if (!group)
		return;

	size_t before = group->tally.count;
	if (op_tally_add(&group->tally, delayed->offset, delayed->weight))
		counts->entries += group->tally.count - before;
	group->delayed--;
}

static inline void delay(struct opd_counts *counts, struct delayed sample)
{
	struct delayed *oldest =
		&counts->delayed[counts->turn++ % DELAYED_SAMPLES];

	settle(counts, oldest);
	*oldest = sample;
	sample.group->delayed++;
}

/* The number in the ledger that @sample adds to. */
static uint64_t *keep(struct opd_counts *counts,
		      const struct opd_sample *sample)
{
	struct odb_ledger *ledger = counts->ledger;
	if (!sample->thread || counts->entries >= OPD_COUNTS_MAX)
		return &ledger->lost[ODB_LOSS_MEMORY];

	const struct key key = {
		.image = sample->image,
		.application = application_of(counts, sample),
		.thread = sample->thread,
		.slice = sample->slice,
		.cpu = counts->separate & OP_SEPARATE_CPU ? sample->cpu :
							    ODB_ALL_CPUS,
		.event = sample->event,
		.stacked = sample->stack ? ODB_STACKED : 0,
	};
	if (!key.image->wanted && !key.application->wanted)
		return &ledger->lost[ODB_LOSS_FILTERED];

	/* A sample is stored both flat and as a stack, or not at all. */
	uint64_t offset = opd_storable_offset(key.image, sample->offset);
	struct group *group = find_group(counts, &key);
	if (!group ||
	    !op_tally_expect(&group->tally, offset, group->delayed + 1) ||
	    (sample->stack && !keep_stack(counts, &key, sample)))
		return &ledger->lost[ODB_LOSS_MEMORY];
	delay(counts, (struct delayed){ group, offset, sample->weight });
	counts->entries += sample->stack != NULL;
	if (sample->date_ms)
		opd_span_extend(&group->dates, sample->date_ms);
	if (lacks_detail(&key))
		count_what_lacks(ledger, &key);
	else if (!sample->date_ms && !sample->stack &&
		 key.image->record.kind != ODB_IMAGE_UNKNOWN)
		counts->latest = group;
	return &ledger->stored;
}

void opd_counts_add(struct opd_counts *counts, const struct opd_sample *sample)
{
	counts->samples[sample->event]++;
	counts->latest = NULL;
	++*keep(counts, sample);
}

struct opd_shortcut opd_counts_shortcut(const struct opd_counts *counts)
{
	return (struct opd_shortcut){ counts->latest,
				      counts->latest ? counts->round : 0 };
}

bool opd_counts_repeat(struct opd_counts *counts,
		       const struct opd_shortcut *shortcut, uint64_t offset,
		       uint32_t cpu)
{
	struct group *group = shortcut->group;
	if (shortcut->round != counts->round ||
	    counts->entries >= OPD_COUNTS_MAX)
		return false;

	const struct key *key = &group->key;
	if ((key->cpu != ODB_ALL_CPUS && key->cpu != cpu) ||
	    key->application != key->thread->process->application ||
	    !op_tally_expect(&group->tally, offset, group->delayed + 1))
		return false;
	delay(counts, (struct delayed){ group, offset, 1 });
	counts->samples[key->event]++;
	counts->ledger->stored++;
	return true;
}

static struct op_error *store_group(const struct group *group,
				    struct odb_writer *writer,
				    struct odb_event event,
				    struct odb_counts what)
{
	const struct key *key = &group->key;

	OP_TRY(odb_put_event(writer, &event));
	OP_TRY(odb_put_image(writer, &key->image->record));
	OP_TRY(odb_put_image(writer, &key->application->record));
	OP_TRY(opd_thread_store(key->thread, writer));
	what.image = key->image->record.id;
	what.application = key->application->record.id;
	what.event = event.id;
	what.thread = &key->thread->record;
	what.cpu = key->cpu;
	what.separate |= key->stacked;
	if (group->dates.end_ms) {
		what.start_ms = group->dates.start_ms;
		what.end_ms = group->dates.end_ms;
	}
	return odb_put_counts(writer, &what, &group->tally);
}

struct op_error *opd_counts_store(struct opd_counts *counts,
				  struct odb_writer *writer,
				  const struct odb_event *events,
				  uint64_t start_ms, uint64_t end_ms)
{
	const struct odb_counts span = { .kind = ODB_SAMPLES,
					 .start_ms = start_ms,
					 .end_ms = end_ms,
					 .separate = counts->separate };

	for (size_t i = 0; i < DELAYED_SAMPLES; i++)
		settle(counts, &counts->delayed[i]);
	op_map_for_each(entry, &counts->groups) {
		const struct group *group = entry->value;

		OP_TRY(store_group(group, writer, events[group->key.event],
				   span));
	}
	return opd_stacks_store(&counts->stacks, writer, events, start_ms,
				end_ms);
}
