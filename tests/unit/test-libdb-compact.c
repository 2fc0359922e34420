/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Random recordings keep every count through merges, crashes and expiry. */
#include <glob.h>
#include <xxhash.h>

#include "libdb/compact.h"
#include "libdb/queue.h"
#include "libutil/text.h"
#include "tests/unit/libdb-fixture.h"

#define MINUTE 60000ULL
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define EPOCH (20000 * DAY)
#define NODES 24
#define THREADS 3

/* What a session holds, by all that no merge may change. */
struct census {
	struct op_tally counts;
	uint64_t samples, groups, longest_ms, first_ms;
};

static struct history {
	uint64_t now_ms, mark_ms, taken, tids;
	unsigned int separate;
	bool planted; /* the live segment has the tree */
	struct odb_frame frames[NODES];
	struct census put;
	struct odb_limits limits;
} h;

static int begin(void **state)
{
	op_tally_release(&h.put.counts);
	h = (struct history){ .now_ms = EPOCH + random_number() % DAY };
	return fixture_begin(state);
}

static uint64_t mix(uint64_t hash, uint64_t number)
{
	return XXH3_64bits_withSeed(&number, sizeof(number), hash);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
	return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static void count(struct census *census, const struct odb_group *group,
		  struct op_count entry)
{
	uint64_t hash = mix_text(group->kind, group->image->path);
	bool dated = group->image->kind == ODB_IMAGE_ANONYMOUS;

	hash = mix_text(mix_text(hash, group->thread->name),
			group->event->name);
	hash = mix(hash, h.mark_ms && group->start_ms >= h.mark_ms);
	hash = mix(hash, h.mark_ms && group->end_ms > h.mark_ms);
	hash = mix(hash, h.separate ? group->thread->tid : 0);
	hash = mix(mix(hash, dated * group->start_ms), dated * group->end_ms);
	if (group->kind == ODB_SAMPLES)
		hash = mix(hash, entry.key);
	else
		for (uint32_t at = entry.key; at;
		     at = group->frames[at - 1].parent)
			hash = mix(hash, group->frames[at - 1].offset);
	assert_true(op_tally_add(&census->counts, hash, entry.count));
	if (group->kind == ODB_SAMPLES)
		census->samples += odb_event_is_wait(group->event) ?
					   entry.count / 1000 :
					   entry.count;
}

static void put(struct odb_group group, uint64_t key, uint64_t number)
{
	put_count((struct odb_counts){ .kind = group.kind,
				       .start_ms = group.start_ms,
				       .end_ms = group.end_ms,
				       .separate = h.separate,
				       .image = group.image->id,
				       .application = group.image->id,
				       .event = group.event->id,
				       .thread = group.thread,
				       .cpu = ODB_ALL_CPUS },
		  key, number);
	count(&h.put, &group, (struct op_count){ key, number });
}

static void plant(uint64_t image)
{
	for (uint32_t i = 0; i < NODES; i++)
		h.frames[i] = (struct odb_frame){ random_number() % (i + 1),
						  ODB_FRAME_RETURN, image,
						  random_number() % 4 };
	ok(odb_put_frames(the.writer, image, 1, h.frames, NODES));
	h.planted = true;
}

/* One sample or wait of a new thread, flat and perhaps as a stack. */
static void put_sample(const struct odb_image *image, uint64_t end_ms)
{
	static const char *const names[THREADS] = { "reader", "writer", "cc1" };
	bool wait = random_number() % 4 == 0;
	struct odb_event event = { .name = wait ? ODB_OFF_CPU : "TIMER" };
	struct odb_thread thread = { .tid = ++h.tids,
				     .tgid = h.tids,
				     .name = names[random_number() % THREADS],
				     .arguments = "secret" };
	struct odb_group group = { .start_ms = h.now_ms,
				   .end_ms = end_ms,
				   .image = image,
				   .event = &event,
				   .thread = &thread,
				   .frames = h.frames };
	uint64_t node = 1 + random_number() % NODES;

	ok(odb_put_event(the.writer, &event));
	ok(odb_put_thread(the.writer, &thread));
	put(group, node, wait ? 1000 : 1);
	if (image->kind != ODB_IMAGE_FILE)
		return;
	group.kind = ODB_STACKS;
	group.start_ms += random_number() % (end_ms - h.now_ms);
	group.end_ms = group.start_ms + 1;
	put(group, node, wait ? 1000 : 1);
}

static void cut(void)
{
	ok(odb_writer_cut(the.writer));
	h.planted = false;
}

static void flush(void)
{
	uint64_t end_ms = h.now_ms + 1 + random_number() % 5000;
	uint64_t samples = 1 + random_number() % 8;
	struct odb_image images[] = {
		{ .kind = ODB_IMAGE_FILE, .path = "/server" },
		{ .kind = ODB_IMAGE_ANONYMOUS, .path = "anon" }
	};

	ok(odb_put_image(the.writer, &images[0]));
	ok(odb_put_image(the.writer, &images[1]));
	if (!h.planted || random_number() % 16 == 0)
		plant(images[0].id);
	for (uint64_t i = 0; i < samples; i++)
		put_sample(&images[i == 7], end_ms);
	commit(samples);
	h.taken += samples;
	h.now_ms = end_ms;
}

static void record(int flushes)
{
	while (flushes--)
		flush();
	cut();
}

static struct op_error *count_group(void *context, struct odb_group *group)
{
	struct census *census = context;

	census->groups++;
	census->longest_ms =
		OP_MAX(census->longest_ms, group->end_ms - group->start_ms);
	census->first_ms = OP_MIN(census->first_ms, group->start_ms);
	for (struct op_count entry; odb_group_next(group, &entry);)
		count(census, group, entry);
	return NULL;
}

/* The open session has what was put, and only that, unless @partly. */
static struct census check_open(bool partly)
{
	struct census got = { .first_ms = UINT64_MAX };

	scan_all(count_group, &got);
	op_tally_for_each(at, &got.counts)
		assert_in_range(op_tally_get(&h.put.counts, at->key), at->count,
				partly ? UINT64_MAX : at->count);
	if (!partly)
		assert_int_equal(got.counts.count, h.put.counts.count);
	assert_in_range(got.longest_ms, 0, HOUR);
	op_tally_release(&got.counts);
	return got;
}

static struct census check(void)
{
	const struct odb_ledger *ledger = &read_session()->ledger;
	struct census got = check_open(ledger->lost[ODB_LOSS_EXPIRED]);

	assert_int_equal(the.warnings.count, 0);
	assert_int_equal(ledger->stored, got.samples);
	assert_int_equal(ledger->taken, h.taken);
	assert_int_equal(ledger->taken,
			 ledger->stored + ledger->lost[ODB_LOSS_EXPIRED]);
	return got;
}

static void tidy(uint64_t later_ms)
{
	ok(odb_writer_tidy(the.writer, &h.limits, h.now_ms + later_ms));
}

static struct odb_step *plan(uint64_t later_ms)
{
	struct odb_step *step;

	ok(odb_step_plan(the.writer, &h.limits, h.now_ms + later_ms, &step));
	return step;
}

static void reopen(void)
{
	restart_writer();
	h.planted = false;
}

static void mark(void)
{
	h.mark_ms = h.now_ms;
	ok(odb_put_mark(the.writer, &(struct odb_mark){ "deploy", h.mark_ms }));
}

/* The writer goes on while a step runs, and some steps are given up. */
static void take_any_step(void)
{
	static const uint64_t ages[] = { 0, 20 * MINUTE, 4 * HOUR, 4 * DAY };
	OP_AUTO(odb_step_end)
	struct odb_step *step = plan(ages[random_number() % OP_COUNT(ages)]);
	if (!step)
		return;

	ok(odb_step_run(step));
	flush();
	if (random_number() % 4 == 0)
		cut();
	if (random_number() % 8)
		ok(odb_step_commit(the.writer, step));
}

static void any_order_keeps_every_count(void **state)
{
	static const uint64_t pauses[] = { 0, 0, 0, MINUTE, HOUR, DAY };

	for (int round = 0; round < 8; round++) {
		fixture_end(state);
		begin(state);
		h.separate = round % 4 ? 0 : OP_SEPARATE_THREAD;
		for (int turn = 0; turn < 16; turn++) {
			for (uint64_t n = random_number() % 8; n; n--)
				flush();
			if (turn == 8)
				mark();
			record(2);
			h.now_ms += pauses[random_number() % OP_COUNT(pauses)];
			if (random_number() % 8 == 0)
				reopen();
			take_any_step();
			check();
		}
		tidy(7 * DAY);
		check();
		assert_int_equal(read_session()->marks.count, 1);
	}
}

static void spans_and_threads_level_off(void **state)
{
	(void)state;
	h.now_ms = EPOCH;
	ok(odb_put_label(the.writer, &(struct odb_label){ "build", "7" }));
	for (int i = 0; i < 4; i++)
		record(20);

	uint64_t groups = check().groups;
	tidy(20 * MINUTE);
	assert_in_range(check().longest_ms, 5001, MINUTE + 5000);
	assert_int_equal(read_session()->threads.count, h.tids);
	tidy(3 * DAY);
	assert_in_range(check().groups, 1, groups / 10);
	assert_int_equal(count_files(SESSION "/*/samples-*"), 1);

	const struct odb_tables *tables = read_session();
	assert_int_equal(tables->threads.count, THREADS);
	assert_false(odb_thread_has_process(tables->threads.at[0]));
	assert_string_equal(tables->threads.at[0]->arguments, "secret");
	assert_int_equal(tables->labels.count, 1);

	struct stat st;
	assert_int_equal(stat(find_file(SESSION "/merged*/arguments-*"), &st),
			 0);
	assert_int_equal(st.st_mode & 0777, 0600);
}

static const struct odb_commit *latest(void)
{
	read_session();
	return odb_session_commit(the.session);
}

static void change_queue(enum odb_queue_action action, uint64_t pushed)
{
	ok(odb_queue_commit(the.writer,
			    (struct odb_queue_change){ action, 7, pushed }));
	h.planted = false;
}

/* Two segments each that are pushed, sealed, and neither. */
static void fill_queue(void)
{
	h.now_ms = EPOCH;
	record(3);
	record(3);
	change_queue(ODB_QUEUE_BEGIN, 0);
	change_queue(ODB_QUEUE_SETTLE, latest()->state.queue.sealed);
	record(3);
	record(3);
	change_queue(ODB_QUEUE_SEAL, latest()->state.queue.pushed);
	record(3);
	record(3);
}

static void pushed_and_unpushed_stay_apart(void **state)
{
	(void)state;
	fill_queue();
	tidy(3 * DAY);
	check();

	const struct odb_commit *commit = latest();
	assert_int_equal(commit->segments.count, 4);
	assert_int_equal(commit->segments.at[0].last,
			 commit->state.queue.pushed);
	assert_int_equal(commit->segments.at[2].last,
			 commit->state.queue.sealed);
}

static void what_expires_unpushed_is_counted(void **state)
{
	(void)state;
	fill_queue();

	const struct odb_commit *commit = latest();
	uint64_t pushed = commit->segments.at[0].held.stored +
			  commit->segments.at[1].held.stored;

	h.limits.max_age_ms = DAY;
	tidy(3 * DAY);
	assert_int_equal(latest()->state.queue.missed, h.taken - pushed);
}

static void a_sleeper_stays_itself(void **state)
{
	struct odb_counts counts = counts_of("/server");
	struct odb_event event = { .name = ODB_OFF_CPU };

	(void)state;
	ok(odb_put_event(the.writer, &event));
	counts.event = event.id;
	for (uint64_t tid = 1; tid <= 12; tid++) {
		OP_AUTO(free) char *name = op_format("pool-%d", (int)tid);
		struct odb_thread thread = { .tid = tid,
					     .tgid = 1,
					     .name = name };

		ok(odb_put_thread(the.writer, &thread));
		counts.thread = &thread;
		put_count(counts, 1, tid == 12 ? 1000000 : 1000);
	}
	commit(12);
	cut();
	tidy(0);

	const struct odb_tables *tables = read_session();
	assert_int_equal(tables->threads.count, 2);
	assert_string_equal(tables->threads.at[0]->name, "pool-*");
	assert_int_equal(tables->threads.at[0]->tgid, 1);
	assert_int_equal(tables->threads.at[1]->tid, 12);
}

static struct op_error *weigh(void *sums, struct odb_group *group)
{
	bool dated = group->image->kind == ODB_IMAGE_ANONYMOUS;

	for (struct op_count entry; odb_group_next(group, &entry);)
		((uint64_t *)sums)[dated ? ODB_ARCS : group->kind] +=
			entry.count;
	return NULL;
}

static void stacks_agree_in_every_window(void **state)
{
	uint64_t start_ms = h.now_ms;

	(void)state;
	for (int i = 0; i < 4; i++)
		record(30);
	tidy(20 * MINUTE);

	uint64_t rest = read_total();
	for (struct odb_span window = { 0, start_ms }, covered;
	     window.start_ms <= h.now_ms;) {
		uint64_t sums[3] = { 0 };

		window = (struct odb_span){ window.end_ms,
					    window.end_ms + 1 +
						    random_number() % MINUTE };
		read_session();
		ok(odb_session_narrow(the.session, window, &covered));
		scan_all(weigh, sums);
		assert_int_equal(sums[ODB_SAMPLES], sums[ODB_STACKS]);
		assert_true(sums[ODB_SAMPLES] || !sums[ODB_ARCS]);
		rest -= sums[0] + sums[1] + sums[2];
	}
	assert_int_equal(rest, 0);
}

static void the_oldest_expire(void **state)
{
	struct odb_span covered;

	(void)state;
	put_image("/gone");
	ok(odb_put_label(the.writer, &(struct odb_label){ "build", "7" }));
	for (int day = 0; day < 6; day++) {
		record(5);
		h.now_ms += DAY;
	}
	h.limits.max_age_ms = 3 * DAY + HOUR;
	tidy(0);
	assert_in_range(check().first_ms, h.now_ms - 3 * DAY - HOUR,
			h.now_ms - 3 * DAY);
	assert_int_equal(read_session()->images.count, 2);
	assert_int_equal(read_session()->labels.count, 1);
	assert_int_not_equal(odb_session_expired_ms(the.session), 0);
	ok(odb_session_narrow(the.session,
			      (struct odb_span){ h.now_ms - 2 * DAY, 0 },
			      &covered));
	assert_int_equal(odb_session_expired_ms(the.session), 0);

	h.limits.max_bytes = odb_writer_bytes(the.writer) * 2 / 3;
	reopen();
	tidy(0);
	assert_in_range(odb_writer_bytes(the.writer), 1, h.limits.max_bytes);
	assert_in_range(check().first_ms, h.now_ms - 2 * DAY - HOUR,
			h.now_ms - DAY);
}

/* A directory whose changes fail from some point on, as if we had died. */
static struct op_dir real;
static int changes_left;

static int failing_open(struct op_dir *dir, const char *name, int flags,
			mode_t mode)
{
	return flags & O_CREAT && changes_left-- <= 0 ?
		       -ENOSPC :
		       real.open(dir, name, flags, mode);
}

static int failing_rename(struct op_dir *dir, const char *from, const char *to)
{
	return changes_left-- <= 0 ? -ENOSPC : real.rename(dir, from, to);
}

static int failing_remove(struct op_dir *dir, const char *name)
{
	return changes_left-- <= 0 ? -EIO : real.remove(dir, name);
}

static void tidy_with_faults(int changes, bool crash)
{
	real = *the.dir;
	changes_left = changes;
	the.dir->open = failing_open;
	the.dir->rename = failing_rename;
	the.dir->remove = crash ? failing_remove : real.remove;
	op_error_free(
		odb_writer_tidy(the.writer, &h.limits, h.now_ms + 4 * DAY));
	*the.dir = real;
}

static void assert_no_litter(void)
{
	assert_int_equal(count_files(SESSION "/draft*"), 0);
	assert_int_equal(count_files(SESSION "/commit.new"), 0);

	glob_t found;
	assert_int_equal(glob(SESSION "/*/", 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		assert_int_equal(rmdir(found.gl_pathv[i]) ? errno : 0,
				 ENOTEMPTY);
	globfree(&found);
}

static void a_fault_at_any_point_loses_nothing(void **state)
{
	enum {
		FULL_DISK,
		CRASH,
		COMMIT_LOST,
		FAULTS
	};

	for (int turn = 0; turn < FAULTS || changes_left < 0 || turn % FAULTS;
	     turn++) {
		fixture_end(state);
		begin(state);
		h.now_ms = EPOCH;
		record(2);
		record(2);
		tidy_with_faults(turn / FAULTS, turn % FAULTS != FULL_DISK);
		check();
		if (turn % FAULTS == COMMIT_LOST) {
			assert_int_equal(unlink(SESSION "/commit"), 0);
			read_session();
			check_open(false);
		}
		if (turn % FAULTS != FULL_DISK)
			reopen();
		assert_no_litter();
		record(1);
		tidy(4 * DAY);
		read_session();
		check_open(false);
		assert_int_equal(count_files(SESSION "/*/samples-*"), 1);
	}
}

static void a_slow_reader_keeps_its_view(void **state)
{
	(void)state;
	record(10);
	read_session();
	tidy(3 * DAY);
	h.limits.max_age_ms = 1;
	tidy(3 * DAY);
	assert_int_equal(count_files(SESSION "/*/*"), 0);
	check_open(false);
	assert_int_equal(check().samples, 0);
}

static void damage_is_left_as_it_is(void **state)
{
	(void)state;
	record(10);
	write_file(find_file(SESSION "/server-*/stacks-*"), O_TRUNC, "damage",
		   6);
	tidy(3 * DAY);
	assert_int_equal(count_files(SESSION "/*@*"), 0);
	read_session();
	assert_int_equal(check_open(true).samples, h.taken);
	assert_int_equal(the.warnings.count, 1);
}

static void a_step_can_be_cancelled(void **state)
{
	(void)state;
	record(3);

	OP_AUTO(odb_step_end) struct odb_step *step = plan(DAY);
	odb_step_cancel(step);
	refused(odb_step_run(step), "stopped");
	refused(odb_step_commit(the.writer, step), "has not run");
	check();
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, fixture_end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(any_order_keeps_every_count),
		CASE(spans_and_threads_level_off),
		CASE(pushed_and_unpushed_stay_apart),
		CASE(what_expires_unpushed_is_counted),
		CASE(a_sleeper_stays_itself),
		CASE(stacks_agree_in_every_window),
		CASE(the_oldest_expire),
		CASE(a_fault_at_any_point_loses_nothing),
		CASE(a_slow_reader_keeps_its_view),
		CASE(damage_is_left_as_it_is),
		CASE(a_step_can_be_cancelled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
