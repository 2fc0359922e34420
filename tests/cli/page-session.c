// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * page-session NAME [LOST]
 * Makes the session NAME in the current directory. Each line of the input is
 *   APPLICATION PID TID THREAD EVENT SECOND COUNT OUTERMOST;...;INNERMOST
 * The functions are a kernel's, so that they need no file. A stack that begins
 * with "?" stops short. LOST more samples were taken, and lost.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/symbols.h"
#include "libdb/writer.h"
#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/map.h"
#include "libutil/text.h"

#define FUNCTION_SIZE 16
#define FIRST_SECOND 1700000000

struct maker {
	struct odb_writer *writer;
	struct odb_symbols_writer *symbols;
	struct odb_image kernel;
	struct op_map offsets; /* by name */
	struct op_map threads; /* by tid */
	struct op_tally nodes; /* how many, by application */
	struct odb_ledger ledger;
};

static char *word(char **line)
{
	return strsep(line, " \n") ?: "";
}

static uint64_t number(char **line)
{
	return strtoull(word(line), NULL, 10);
}

static struct op_error *place(struct maker *maker, const char *name,
			      struct odb_frame *frame)
{
	uint64_t *offset = op_map_ensure(&maker->offsets, name, strlen(name),
					 sizeof(*offset));
	if (!offset)
		return op_error_nomem();
	if (!*offset) {
		*offset = FUNCTION_SIZE * maker->offsets.count;
		OP_TRY(odb_symbols_add(
			maker->symbols,
			&(struct odb_symbol){ .offset = *offset,
					      .size = FUNCTION_SIZE,
					      .type = 'T',
					      .name = name }));
	}
	frame->image = maker->kernel.id;
	frame->offset = *offset + 1;
	return NULL;
}

static struct op_error *put_count(struct maker *maker,
				  const struct odb_counts *counts, uint64_t key,
				  uint64_t count)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	return op_tally_add(&tally, key, count) ?
		       odb_put_counts(maker->writer, counts, &tally) :
		       op_error_nomem();
}

static struct op_error *put_stack(struct maker *maker, struct odb_counts counts,
				  uint64_t count, char *names)
{
	struct odb_frame frame = { 0 };

	for (const char *name; (name = strsep(&names, ";"));) {
		frame.kind = names ? ODB_FRAME_RETURN : ODB_FRAME_INSTRUCTION;
		if (strcmp(name, "?") == 0) {
			frame.kind = ODB_FRAME_CUT;
			frame.offset = 1; /* for its depth */
		} else {
			OP_TRY(place(maker, name, &frame));
		}
		if (!op_tally_add(&maker->nodes, counts.application, 1))
			return op_error_nomem();

		uint32_t node = op_tally_get(&maker->nodes, counts.application);
		OP_TRY(odb_put_frames(maker->writer, counts.application, node,
				      &frame, 1));
		frame.parent = node;
	}
	maker->ledger.stored += count;
	counts.kind = ODB_STACKS;
	OP_TRY(put_count(maker, &counts, frame.parent, count));
	counts.kind = ODB_SAMPLES;
	counts.image = maker->kernel.id;
	return put_count(maker, &counts, frame.offset, count);
}

static struct op_error *put_thread(struct maker *maker, char **line,
				   const struct odb_thread **ret)
{
	uint64_t tgid = number(line), tid = number(line);
	struct odb_thread *thread = op_map_ensure(&maker->threads, &tid,
						  sizeof(tid), sizeof(*thread));
	if (!thread)
		return op_error_nomem();

	*thread = (struct odb_thread){
		.id = thread->id, .tid = tid, .tgid = tgid, .name = word(line)
	};
	*ret = thread;
	return thread->id ? NULL : odb_put_thread(maker->writer, thread);
}

static struct op_error *put_line(struct maker *maker, char *line)
{
	struct odb_image application = { .kind = ODB_IMAGE_FILE,
					 .path = word(&line) };
	struct odb_counts counts = { .separate = ODB_STACKED,
				     .cpu = ODB_ALL_CPUS };
	OP_TRY(odb_put_image(maker->writer, &application));
	OP_TRY(put_thread(maker, &line, &counts.thread));

	struct odb_event event = { .name = word(&line), .period = 1000000 };
	if (strcmp(event.name, "TIMER") == 0)
		event.unit = ODB_UNIT_NANOSECONDS;
	if (odb_event_is_wait(&event)) {
		event.unit = ODB_UNIT_NANOSECONDS;
		event.period = ODB_OFF_CPU_PERIOD_NS;
	}
	OP_TRY(odb_put_event(maker->writer, &event));
	counts.application = application.id;
	counts.event = event.id;
	counts.start_ms = 1000 * (FIRST_SECOND + number(&line));
	counts.end_ms = counts.start_ms + 1000;

	uint64_t count = number(&line);
	return put_stack(maker, counts, count, word(&line));
}

static struct op_error *make(struct maker *maker, const char *name)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;
	OP_AUTO(odb_symbols_free) struct odb_symbols_writer *symbols = NULL;
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);
	OP_TRY(op_make_directories(OP_IMAGES_DIR, 0755));

	OP_AUTO(close) int fd = path ? creat(path, 0644) : -1;
	if (fd < 0)
		return op_error_new(errno, NULL, "cannot keep the symbols");

	OP_TRY(odb_symbols_begin(fd, &symbols));
	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, name, 0, &writer));
	maker->symbols = symbols;
	maker->writer = writer;
	maker->kernel = (struct odb_image){ .kind = ODB_IMAGE_KERNEL,
					    .path = "/vmlinux",
					    .symbols = name };
	OP_TRY(odb_put_image(writer, &maker->kernel));
	for (char line[65536]; fgets(line, sizeof(line), stdin);)
		OP_TRY(put_line(maker, line));
	OP_TRY(odb_symbols_finish(symbols));
	maker->ledger.taken =
		maker->ledger.stored + odb_ledger_lost(&maker->ledger);
	return odb_writer_commit(writer, &maker->ledger);
}

int main(int argc, char **argv)
{
	static struct maker maker;

	if (argc < 2)
		return EXIT_FAILURE;
	maker.ledger.lost[ODB_LOSS_OVERFLOW] = argv[2] ? number(&argv[2]) : 0;
	return op_error_exit_status(argv[0], make(&maker, argv[1]));
}
