// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stack-session SEPARATE
 * Adds samples to the session of the current directory, as if it were recorded
 * with SEPARATE, a number of enum op_separate. Each line of the input is
 * "COUNT TID APPLICATION FRAME...", from the outermost frame. A FRAME is
 * "FILE:OFFSET", or first "cut:CAUSE". A COUNT that ends in '!' has no stack.
 * One that ends in 'b' or 'p' is of microseconds blocked or preempted, and one
 * that ends in 's' is of samples at a slower rate, 2.5 ms apart.
 * A line "event NAME PERIOD MASK" is for the lines after it, and "lost COUNT"
 * loses samples. "span START_MS END_MS" says when those after it were recorded.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/writer.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define WAIT(mask, text)                                              \
	{                                                             \
		.name = ODB_OFF_CPU, .period = ODB_OFF_CPU_PERIOD_NS, \
		.unit = ODB_UNIT_NANOSECONDS, .unit_mask = (mask),    \
		.unit_mask_text = (text)                              \
	}

static const char suffixes[] = "bps";
static const struct odb_event kinds[] = {
	WAIT(ODB_WAIT_BLOCKED, "blocked"),
	WAIT(ODB_WAIT_PREEMPTED, "preempted"),
	{ .name = "TIMER", .period = 2500000, .unit = ODB_UNIT_NANOSECONDS },
};

struct session {
	struct odb_writer *writer;
	struct odb_counts counts;
	uint64_t events[OP_COUNT(kinds)]; /* 0 until one is used */
	struct odb_ledger ledger;
	struct op_tally nodes; /* how many there are, by application */
	struct op_tally threads; /* ids, by tid */
};

static struct op_error *put_file(struct session *session, const char *name,
				 uint64_t *id)
{
	OP_AUTO(free) char *path = name ? realpath(name, NULL) : NULL;
	OP_AUTO(close) int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	struct odb_image image = { .kind = ODB_IMAGE_FILE, .path = path };

	if (fd < 0)
		return op_error_new(errno, NULL, "cannot open %s", name ?: "");
	OP_TRY(op_identity_of_file(fd, &image.identity));
	OP_TRY(odb_put_image(session->writer, &image));
	*id = image.id;
	return NULL;
}

/* @frame has its parent, and becomes the last node of the application. */
static struct op_error *put_frame(struct session *session, uint64_t application,
				  char *word, struct odb_frame *frame)
{
	const char *file = strsep(&word, ":");

	frame->offset = strtoull(word ?: "", NULL, 0);
	if (strcmp(file, "cut") == 0)
		frame->kind = ODB_FRAME_CUT;
	else
		OP_TRY(put_file(session, file, &frame->image));
	if (!op_tally_add(&session->nodes, application, 1))
		return op_error_nomem();
	return odb_put_frames(session->writer, application,
			      op_tally_get(&session->nodes, application), frame,
			      1);
}

static struct op_error *put_count(struct session *session,
				  const struct odb_counts *counts,
				  struct op_count count)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	return op_tally_add(&tally, count.key, count.count) ?
		       odb_put_counts(session->writer, counts, &tally) :
		       op_error_nomem();
}

static struct op_error *put_thread(struct session *session,
				   struct odb_thread *thread)
{
	thread->tgid = 1;
	thread->id = op_tally_get(&session->threads, thread->tid);
	if (thread->id)
		return NULL;
	OP_TRY(odb_put_thread(session->writer, thread));
	return op_tally_add(&session->threads, thread->tid, thread->id) ?
		       NULL :
		       op_error_nomem();
}

/* Take the suffix at *@line, if there is one. */
static struct op_error *put_kind(struct session *session, char **line,
				 uint64_t *id)
{
	const char *suffix = **line ? strchr(suffixes, **line) : NULL;
	if (!suffix)
		return NULL;

	struct odb_event event = kinds[suffix - suffixes];
	uint64_t *known = &session->events[suffix - suffixes];
	if (!*known)
		OP_TRY(odb_put_event(session->writer, &event));
	*id = *known = *known ?: event.id;
	++*line;
	return NULL;
}

static struct op_error *put_line(struct session *session, char *line)
{
	uint64_t count = strtoull(line, &line, 10), node = 0;
	struct odb_counts counts = session->counts;

	OP_TRY(put_kind(session, &line, &counts.event));

	bool stacked = *line != '!';
	struct odb_thread thread = { .tid = strtoull(line + !stacked, &line,
						     10) };
	struct odb_frame frame = { 0 };

	counts.thread = &thread;
	counts.separate |= stacked ? ODB_STACKED : 0;
	OP_TRY(put_thread(session, &thread));
	OP_TRY(put_file(session, strtok(line, " \n"), &counts.application));
	for (char *word = strtok(NULL, " \n"), *next; word; word = next) {
		next = strtok(NULL, " \n");
		frame = (struct odb_frame){
			.parent = node,
			.kind = next ? ODB_FRAME_RETURN : ODB_FRAME_INSTRUCTION
		};
		OP_TRY(put_frame(session, counts.application, word, &frame));
		node = op_tally_get(&session->nodes, counts.application);
	}
	counts.image = frame.image;
	OP_TRY(put_count(session, &counts,
			 (struct op_count){ frame.offset, count }));
	session->ledger.stored += count;
	counts.kind = ODB_STACKS;
	counts.image = 0;
	return stacked ? put_count(session, &counts,
				   (struct op_count){ node, count }) :
			 NULL;
}

static struct op_error *put_event(struct session *session, char *line)
{
	struct odb_event event = { .name = strsep(&line, " ") };

	event.period = strtoull(line ?: "", &line, 10);
	event.unit_mask = strtoull(line, NULL, 10);
	if (odb_event_is_wait(&event) || strcmp(event.name, "TIMER") == 0)
		event.unit = ODB_UNIT_NANOSECONDS;
	OP_TRY(odb_put_event(session->writer, &event));
	session->counts.event = event.id;
	return NULL;
}

static struct op_error *put_span(struct session *session, char *line)
{
	struct odb_interval interval = { 0 };

	session->counts.start_ms = interval.start_ms =
		strtoull(line, &line, 10);
	session->counts.end_ms = interval.end_ms = strtoull(line, NULL, 10);
	return odb_put_interval(session->writer, &interval);
}

static struct op_error *read_line(struct session *session, char *line)
{
	const char *lost = op_skip_prefix(line, "lost ");

	if (lost) {
		session->ledger.lost[ODB_LOSS_OVERFLOW] =
			strtoull(lost, NULL, 10);
		return NULL;
	}
	if (op_skip_prefix(line, "span "))
		return put_span(session, line + strlen("span "));
	if (op_skip_prefix(line, "event "))
		return put_event(session, line + strlen("event "));
	if (!session->counts.event)
		OP_TRY(put_event(session, (char[]){ "TIMER 1000000 0" }));
	return put_line(session, line);
}

static struct op_error *write_session(struct session *session)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;
	OP_AUTO(free) char *line = NULL;

	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, "current", 0, &writer));
	session->writer = writer;
	for (size_t size = 0; getline(&line, &size, stdin) > 0;)
		OP_TRY(read_line(session, line));
	session->ledger.taken =
		session->ledger.stored + odb_ledger_lost(&session->ledger);
	return odb_writer_commit(writer, &session->ledger);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return EXIT_FAILURE;

	struct session session = { .counts = { .start_ms = 1000,
					       .end_ms = 2000,
					       .separate = strtoul(argv[1],
								   NULL, 0),
					       .cpu = ODB_ALL_CPUS } };
	struct op_error *err = write_session(&session);

	op_tally_release(&session.nodes);
	op_tally_release(&session.threads);
	return op_error_exit_status(argv[0], err);
}
