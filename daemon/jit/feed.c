/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/jit/feed.h"

#include <string.h>
#include <xxhash.h>

#include "libutil/clock.h"

/* File times come from a clock that is up to a tick, at most this, behind. */
#define STAMP_LAG_NS (10 * OP_NS_PER_MS)
#define MARK_SIZE 1024

struct reading {
	struct opd_feed *feed;
	struct odb_bytes *codes;
	uint64_t now_ns;
};

static uint64_t hash_before(int fd, uint64_t end)
{
	char bytes[MARK_SIZE];
	size_t size = OP_MIN(end, sizeof(bytes));
	ssize_t got = pread(fd, bytes, size, (off_t)(end - size));

	return XXH3_64bits(bytes, got < 0 ? 0 : got);
}

static void set_mark(struct opd_feed *feed, int fd)
{
	feed->mark = OP_MIN(feed->offset, (uint64_t)feed->status.st_size);
	feed->mark_hash = hash_before(fd, feed->mark);
}

static bool is_unchanged(const struct stat *old, const struct stat *st)
{
	return old->st_ino == st->st_ino && old->st_size == st->st_size &&
	       memcmp(&old->st_mtim, &st->st_mtim, sizeof(st->st_mtim)) == 0;
}

static bool is_rewritten(const struct opd_feed *feed, int fd,
			 const struct stat *st)
{
	return feed->mark && (st->st_ino != feed->status.st_ino ||
			      hash_before(fd, feed->mark) != feed->mark_hash);
}

/* A new listing says nothing of when things changed since the last one. */
static void start_over(struct opd_feed *feed)
{
	feed->complete_ns = OP_MIN(feed->complete_ns, feed->written_ns);
	feed->parser = (struct opd_jit_parser){ 0 };
	feed->origin = feed->offset = 0;
}

static void date(void *context, const struct odb_code *found, uint64_t time_ns)
{
	const struct reading *reading = context;
	struct opd_feed *feed = reading->feed;
	struct odb_code code = *found;
	/* A process may have a clock of its own. */
	bool timed = time_ns >= feed->since_ns && time_ns &&
		     time_ns <= reading->now_ns;
	uint64_t after_ns = timed ? time_ns : feed->complete_ns;
	uint64_t by_ns = timed ? time_ns : OP_MAX(feed->written_ns, after_ns);

	code.after_ms = after_ns ? opd_calendar_ms(feed->calendar, after_ns) :
				   0;
	code.by_ms = opd_calendar_ms(feed->calendar, by_ns) + 1;
	odb_code_add(reading->codes, &code);
}

static void read_window(struct reading *reading, int fd)
{
	struct opd_feed *feed = reading->feed;
	uint64_t size = feed->status.st_size;
	uint64_t left = size > feed->offset ? size - feed->offset : 0;
	OP_AUTO(free) uint8_t *window = malloc(OPD_JIT_WINDOW);
	ssize_t got = window ? pread(fd, window, OP_MIN(left, OPD_JIT_WINDOW),
				     (off_t)feed->offset) :
			       0;

	feed->parser.found = date;
	feed->parser.context = reading;
	uint64_t done = feed->parse(&feed->parser,
				    odb_cursor_of(window, OP_MAX(got, 0)));
	feed->offset += done;
	feed->behind = done && left > OPD_JIT_WINDOW && !feed->parser.broken;
	set_mark(feed, fd);
	if (feed->parser.broken)
		opd_feed_cut(feed, reading->codes);
}

/* Take note of a change to the file. False if there is nothing to read. */
static bool note_change(struct opd_feed *feed, int fd, const struct stat *st)
{
	uint64_t written_ns = opd_stamp_ns(&st->st_mtim) + STAMP_LAG_NS;

	if (is_rewritten(feed, fd, st))
		start_over(feed);
	feed->latest = feed->offset;
	feed->status = *st;
	feed->written_ns = opd_stamp_ns(&st->st_ctim) + STAMP_LAG_NS;
	if (written_ns >= feed->since_ns)
		return true;

	/* Python adds to the map that an earlier process has left. */
	feed->origin = feed->latest = feed->offset = st->st_size;
	set_mark(feed, fd);
	return false;
}

void opd_feed_read(struct opd_feed *feed, int fd, struct odb_bytes *codes)
{
	uint64_t looked_ns = op_monotonic_ns();
	bool more = feed->behind;
	struct stat st;

	feed->behind = false;
	if (fstat(fd, &st) < 0)
		return;
	if (!is_unchanged(&feed->status, &st))
		more = note_change(feed, fd, &st);
	if (more && !feed->parser.broken)
		read_window(&(struct reading){ feed, codes, op_monotonic_ns() },
			    fd);

	/* A file that is empty, or ends within an entry, is being buffered. */
	if (feed->offset && feed->offset == (uint64_t)st.st_size)
		feed->complete_ns = looked_ns;
}

void opd_feed_rewind(struct opd_feed *feed)
{
	feed->parser = (struct opd_jit_parser){ 0 };
	feed->offset = feed->origin;
	feed->complete_ns = 0;
	feed->behind = feed->mark > feed->origin;
}

/* An exec shows only in a later sample, so the file may be read first. */
void opd_feed_hand_over(struct opd_feed *feed, uint64_t exec_ns)
{
	bool read_too_far = feed->written_ns > exec_ns;

	feed->since_ns = exec_ns;
	feed->origin = read_too_far ? feed->latest : feed->offset;
}

bool opd_file_predates(int fd, uint64_t time_ns)
{
	struct stat st;

	return fstat(fd, &st) == 0 &&
	       opd_stamp_ns(&st.st_ctim) + STAMP_LAG_NS <= time_ns;
}

void opd_feed_cut(const struct opd_feed *feed, struct odb_bytes *codes)
{
	struct odb_code cut = { .kind = ODB_CODE_CUT };

	if (feed->complete_ns)
		cut.after_ms = cut.by_ms =
			opd_calendar_ms(feed->calendar, feed->complete_ns);
	odb_code_add(codes, &cut);
}
