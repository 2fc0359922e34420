// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * aged-session AGE FLUSHES SAMPLES
 * Adds to the session of the current directory what a daemon would have, had it
 * begun AGE seconds ago, flushed once a minute and never compacted. Each flush
 * has SAMPLES samples of the image /aged, at offsets that rarely repeat.
 */
#include "libdb/compact.h"
#include "libutil/clock.h"

#define FLUSH_MS 60000

static struct op_error *put_owners(struct odb_writer *writer,
				   struct odb_thread *thread,
				   struct odb_counts *counts)
{
	struct odb_image image = { .kind = ODB_IMAGE_UNKNOWN, .path = "/aged" };
	struct odb_event event = { .name = "TIMER",
				   .period = OP_NS_PER_MS,
				   .unit = ODB_UNIT_NANOSECONDS };

	OP_TRY(odb_put_image(writer, &image));
	OP_TRY(odb_put_event(writer, &event));
	OP_TRY(odb_put_thread(writer, thread));
	counts->image = counts->application = image.id;
	counts->event = event.id;
	counts->thread = thread;
	return NULL;
}

static struct op_error *flush(struct odb_writer *writer,
			      struct odb_interval *interval, uint64_t samples)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };
	struct odb_thread thread = { .tid = 1, .tgid = 1, .name = "aged" };
	struct odb_counts counts = { .start_ms = interval->end_ms,
				     .end_ms = interval->end_ms + FLUSH_MS,
				     .cpu = ODB_ALL_CPUS };

	for (uint64_t i = 0; i < samples; i++)
		if (!op_tally_add(&tally, random(), 1))
			return op_error_nomem();
	interval->end_ms = counts.end_ms;
	OP_TRY(odb_put_interval(writer, interval));
	OP_TRY(put_owners(writer, &thread, &counts));
	OP_TRY(odb_put_counts(writer, &counts, &tally));
	OP_TRY(odb_writer_commit(writer,
				 &(struct odb_ledger){ .taken = samples,
						       .stored = samples }));
	return odb_cut_is_due(writer, &(struct odb_limits){ 0 },
			      counts.end_ms) ?
		       odb_writer_cut(writer) :
		       NULL;
}

static struct op_error *write_session(uint64_t age_s, uint64_t flushes,
				      uint64_t samples)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;
	uint64_t start_ms = op_wall_ms() - age_s * 1000;
	struct odb_interval interval = { .start_ms = start_ms,
					 .end_ms = start_ms };

	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, "current", 0, &writer));
	while (flushes--)
		OP_TRY(flush(writer, &interval, samples));
	return odb_writer_cut(writer);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	return op_error_exit_status(argv[0],
				    write_session(strtoull(argv[1], NULL, 10),
						  strtoull(argv[2], NULL, 10),
						  strtoull(argv[3], NULL, 10)));
}
