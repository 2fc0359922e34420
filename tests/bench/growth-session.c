// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * growth-session FLUSHES SAMPLES THREADS START FUNCTIONS PROGRAM...
 * Records into the current directory. Each PROGRAM has FUNCTIONS of 16 bytes,
 * from the offset START on. In each flush, each thread has SAMPLES in each
 * PROGRAM, which go round its functions. Several THREADS are kept separate.
 */
#include <errno.h>
#include <fcntl.h>

#include "libdb/writer.h"
#include "libop/layout.h"
#include "libop/settings.h"
#include "libutil/clock.h"
#include "libutil/text.h"
#include "libutil/vec.h"

#define FLUSH_MS 5000
#define FUNCTION_BYTES 16
#define INSTRUCTION_BYTES 4

enum {
	FLUSHES,
	SAMPLES,
	THREADS,
	START,
	FUNCTIONS,
	SIZES
};

struct growth {
	uint64_t size[SIZES];
	struct odb_writer *writer;
	OP_VEC(uint64_t) images;
	OP_VEC(struct odb_thread) threads;
	uint64_t turn; /* of the next sample, among the functions */
	unsigned short seed[3];
};

static struct op_error *add_image(struct growth *g, const char *path)
{
	OP_AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct odb_image image = { .kind = ODB_IMAGE_FILE, .path = path };

	if (fd < 0)
		return op_error_new(errno, NULL, "cannot open %s", path);
	OP_TRY(op_identity_of_file(fd, &image.identity));
	OP_TRY(odb_put_image(g->writer, &image));
	return op_vec_push(&g->images, image.id) ? NULL : op_error_nomem();
}

static struct op_error *add_thread(struct growth *g, uint64_t tid)
{
	char name[32];
	struct odb_thread thread = { .tid = tid, .tgid = 1, .name = name };

	snprintf(name, sizeof(name), "worker-%u", (unsigned int)tid);
	OP_TRY(odb_put_thread(g->writer, &thread));
	thread.name = NULL;
	return op_vec_push(&g->threads, thread) ? NULL : op_error_nomem();
}

static struct op_error *put_samples(struct growth *g,
				    const struct odb_counts *counts)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	for (uint64_t i = 0; i < g->size[SAMPLES]; i++) {
		uint64_t function = g->turn++ % g->size[FUNCTIONS];
		uint64_t within = nrand48(g->seed) % FUNCTION_BYTES &
				  -INSTRUCTION_BYTES;

		if (!op_tally_add(&tally,
				  g->size[START] + function * FUNCTION_BYTES +
					  within,
				  1))
			return op_error_nomem();
	}
	return odb_put_counts(g->writer, counts, &tally);
}

static struct op_error *flush(struct growth *g, struct odb_counts counts)
{
	uint64_t samples =
		g->size[SAMPLES] * g->threads.count * g->images.count;

	op_vec_for_each(image, &g->images) {
		op_vec_for_each(thread, &g->threads) {
			counts.image = *image;
			counts.thread = thread;
			OP_TRY(put_samples(g, &counts));
		}
	}
	return odb_writer_commit(g->writer,
				 &(struct odb_ledger){ .taken = samples,
						       .stored = samples });
}

static struct op_error *record(struct growth *g, char **programs)
{
	struct odb_event event = { .name = "TIMER",
				   .period = OP_NS_PER_MS,
				   .unit = ODB_UNIT_NANOSECONDS };
	struct odb_interval interval = { .end_ms = op_wall_ms(),
					 .cpu_count = 1 };
	struct odb_counts counts = {
		.separate = g->size[THREADS] > 1 ? OP_SEPARATE_THREAD : 0,
		.cpu = ODB_ALL_CPUS,
	};

	interval.start_ms = interval.end_ms - g->size[FLUSHES] * FLUSH_MS;
	OP_TRY(odb_put_interval(g->writer, &interval));
	OP_TRY(odb_put_event(g->writer, &event));
	for (; *programs; programs++)
		OP_TRY(add_image(g, *programs));
	for (uint64_t tid = 1; tid <= g->size[THREADS]; tid++)
		OP_TRY(add_thread(g, tid));
	counts.event = event.id;
	counts.application = g->images.count ? g->images.at[0] : 0;
	for (uint64_t i = 0; i < g->size[FLUSHES]; i++) {
		counts.start_ms = interval.start_ms + i * FLUSH_MS;
		counts.end_ms = counts.start_ms + FLUSH_MS;
		OP_TRY(flush(g, counts));
	}
	return NULL;
}

static struct op_error *run(struct growth *g, int count, char **words)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	for (int i = 0; i < SIZES; i++)
		if (count <= SIZES ||
		    !op_parse_u64(words[i], 10, &g->size[i]) || !g->size[i])
			return op_error_new(
				0, NULL,
				"give FLUSHES SAMPLES THREADS START FUNCTIONS PROGRAM...");
	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, OP_CURRENT_SESSION, 0, &writer));
	g->writer = writer;
	return record(g, words + SIZES);
}

int main(int argc, char **argv)
{
	static struct growth growth;

	return op_error_exit_status("growth-session",
				    run(&growth, argc - 1, argv + 1));
}
