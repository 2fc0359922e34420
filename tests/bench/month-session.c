// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * month-session DAYS PROGRAM...
 * Records DAYS, up to the last full hour, of a server whose 64 CPUs are always
 * busy in the PROGRAMs, into the current directory. It is compacted on the way,
 * into 1 GiB. Prints the start and end in seconds and the longest span in
 * milliseconds, and fails unless every sample can be read back.
 *
 * There are too many samples to draw singly, so that is done only for the last
 * minutes. Earlier flushes are a minute or an hour long, with each address's
 * count drawn as a whole.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

#include "libdb/compact.h"
#include "libdb/session.h"
#include "libop/layout.h"
#include "libutil/clock.h"

#define MINUTE 60000ULL
#define HOUR (60 * MINUTE)
#define FLUSH 5000
#define SAMPLES_PER_MS 64
#define THREADS 256
/* The address of rank r is as hot as (r + HEAD) ^ -SLOPE. */
#define ADDRESSES 400000
#define HEAD 50
#define SLOPE 1.3
#define RUN 20 /* addresses, as of a loop, that are about equally hot */
#define PROGRAMS_MAX 8

struct server {
	struct odb_writer *writer;
	struct odb_image images[PROGRAMS_MAX];
	size_t image_count;
	struct odb_thread threads[THREADS];
	struct odb_event event;
	struct odb_interval interval;
	uint64_t offsets[ADDRESSES];
	double shares[ADDRESSES], head, tail;
	OP_VEC(struct op_count) drawn[PROGRAMS_MAX];
	unsigned short seed[3];
	uint64_t tids, read, longest_ms;
};

static const struct odb_limits limits = { .max_bytes = 1 << 30 };

static size_t image_of(const struct server *s, size_t rank)
{
	return rank / RUN % OP_MAX(s->image_count, 1);
}

static bool find_code(int fd, Elf64_Phdr *code)
{
	Elf64_Ehdr header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return false;
	for (size_t i = 0; i < header.e_phnum; i++)
		if (pread(fd, code, sizeof(*code),
			  (off_t)(header.e_phoff + i * sizeof(*code))) ==
			    sizeof(*code) &&
		    code->p_type == PT_LOAD && code->p_flags & PF_X)
			return true;
	return false;
}

static struct op_error *add_program(struct server *s, size_t index,
				    const char *path)
{
	OP_AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf64_Phdr code;
	uint64_t offset = 0;

	if (fd < 0 || !find_code(fd, &code))
		return op_error_new(0, NULL, "%s is no program", path);
	for (size_t rank = 0; rank < ADDRESSES; rank++) {
		if (image_of(s, rank) != index)
			continue;
		offset = rank % RUN ? offset + 1 + nrand48(s->seed) % 12 :
				      (uint64_t)nrand48(s->seed);
		s->offsets[rank] = code.p_offset + offset % code.p_filesz;
		s->shares[rank] = (pow((double)rank + HEAD, 1 - SLOPE) -
				   pow((double)rank + HEAD + 1, 1 - SLOPE)) /
				  (s->head - s->tail);
	}
	s->images[index] =
		(struct odb_image){ .kind = ODB_IMAGE_FILE, .path = path };
	return op_identity_of_file(fd, &s->images[index].identity);
}

static size_t draw_rank(struct server *s)
{
	double rank = pow(s->head - erand48(s->seed) * (s->head - s->tail),
			  1 / (1 - SLOPE)) -
		      HEAD;

	return rank > 0 ? OP_MIN((size_t)rank, ADDRESSES - 1) : 0;
}

/* About Poisson: uniform with its mean and variance, and rounded at random. */
static uint64_t draw_count(struct server *s, double mean)
{
	double reach = fmin(mean, sqrt(3 * mean));

	return (uint64_t)(mean + reach * (2 * erand48(s->seed) - 1) +
			  erand48(s->seed));
}

static bool draw(struct server *s, uint64_t samples, bool singly)
{
	for (size_t i = 0; i < (singly ? samples : ADDRESSES); i++) {
		size_t rank = singly ? draw_rank(s) : i;
		uint64_t count = singly ?
					 1 :
					 draw_count(s, s->shares[rank] *
							       (double)samples);

		if (!op_vec_push(&s->drawn[image_of(s, rank)],
				 (struct op_count){ s->offsets[rank], count }))
			return false;
	}
	return true;
}

/* Store what was drawn for one image. */
static struct op_error *put(struct server *s, struct odb_counts counts,
			    size_t index, struct odb_ledger *change)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	OP_TRY(odb_put_image(s->writer, &s->images[index]));
	counts.image = s->images[index].id;
	counts.application = s->images[0].id;
	op_vec_for_each(at, &s->drawn[index])
		change->stored += at->count;
	if (!op_tally_add_many(&tally, s->drawn[index].at,
			       s->drawn[index].count))
		return op_error_nomem();
	s->drawn[index].count = 0;
	return odb_put_counts(s->writer, &counts, &tally);
}

/* The threads are of two pools, and are replaced with each segment. */
static struct op_error *work(struct server *s, size_t number,
			     struct odb_counts counts, uint64_t samples,
			     struct odb_ledger *change)
{
	struct odb_thread *thread = &s->threads[number];

	if (!thread->id) {
		*thread = (struct odb_thread){ .tid = ++s->tids,
					       .tgid = 1,
					       .name = number % 2 ? "query" :
								    "purge" };
		OP_TRY(odb_put_thread(s->writer, thread));
	}
	counts.thread = thread;
	if (!draw(s, samples, counts.end_ms - counts.start_ms == FLUSH))
		return op_error_nomem();
	for (size_t i = 0; i < s->image_count; i++)
		OP_TRY(put(s, counts, i, change));
	return NULL;
}

static struct op_error *flush(struct server *s, uint64_t length_ms)
{
	size_t threads = length_ms == FLUSH ? THREADS : 2;
	struct odb_ledger change = { 0 };

	OP_TRY(odb_put_event(s->writer, &s->event));

	const struct odb_counts counts = { .start_ms = s->interval.end_ms,
					   .end_ms = s->interval.end_ms +
						     length_ms,
					   .event = s->event.id,
					   .cpu = ODB_ALL_CPUS };
	for (size_t i = 0; i < threads; i++)
		OP_TRY(work(s, i, counts, length_ms * SAMPLES_PER_MS / threads,
			    &change));
	change.taken = change.stored;
	s->interval.end_ms = counts.end_ms;
	OP_TRY(odb_put_interval(s->writer, &s->interval));
	OP_TRY(odb_writer_commit(s->writer, &change));
	if (odb_cut_is_due(s->writer, &limits, counts.end_ms)) {
		OP_TRY(odb_writer_cut(s->writer));
		memset(s->threads, 0, sizeof(s->threads));
	}
	return odb_writer_tidy(s->writer, &limits, counts.end_ms);
}

static struct op_error *add_up(void *context, struct odb_group *group)
{
	struct server *s = context;
	struct op_count counts[ODB_ENTRIES_BATCH];

	s->longest_ms = OP_MAX(s->longest_ms, group->end_ms - group->start_ms);
	for (size_t n; (n = odb_entries_take(&group->entries, counts));)
		while (n)
			s->read += counts[--n].count;
	return NULL;
}

static struct op_error *read_back(struct server *s)
{
	const struct odb_scan scan = { .kinds = ~0U,
				       .visit = add_up,
				       .context = s };
	uint64_t taken = odb_writer_ledger(s->writer)->taken;
	OP_AUTO(odb_session_close) struct odb_session *session = NULL;

	OP_TRY(odb_session_open(OP_SAMPLES_DIR "/" OP_CURRENT_SESSION, NULL,
				&session));
	OP_TRY(odb_session_scan(session, &scan));
	if (s->read != taken)
		return op_error_new(0, NULL,
				    "%" PRIu64 " samples of %" PRIu64
				    " are left",
				    s->read, taken);
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
	       s->interval.start_ms / 1000, s->interval.end_ms / 1000,
	       s->longest_ms);
	return NULL;
}

static struct op_error *record(struct server *s, uint64_t length_ms)
{
	uint64_t end_ms = op_wall_ms() / HOUR * HOUR;
	/* At least as much as keeps its minutes under that limit. */
	uint64_t minutes_ms = OP_MAX(length_ms / HOUR / 90, 1) * HOUR;

	s->interval = (struct odb_interval){ .start_ms = end_ms - length_ms,
					     .end_ms = end_ms - length_ms,
					     .cpu_count = SAMPLES_PER_MS };
	for (uint64_t left; (left = end_ms - s->interval.end_ms);)
		OP_TRY(flush(s, left > minutes_ms ? HOUR :
				left > 5 * MINUTE ? MINUTE :
						    FLUSH));
	return read_back(s);
}

static struct op_error *run(int argc, char **argv)
{
	static struct server s = { .event = { .name = "TIMER",
					      .period = OP_NS_PER_MS,
					      .unit = ODB_UNIT_NANOSECONDS } };
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	if (argc < 3 || argc > 2 + PROGRAMS_MAX)
		return op_error_new(0, NULL, "give DAYS and some PROGRAMs");
	s.head = pow(HEAD, 1 - SLOPE);
	s.tail = pow(HEAD + ADDRESSES, 1 - SLOPE);
	s.image_count = argc - 2;
	for (size_t i = 0; i < s.image_count; i++)
		OP_TRY(add_program(&s, i, argv[2 + i]));
	OP_TRY(op_dir_open(".", &dir));
	OP_TRY(odb_writer_open(dir, OP_CURRENT_SESSION, 0, &writer));
	s.writer = writer;
	return record(&s, strtoull(argv[1], NULL, 10) * 24 * HOUR);
}

int main(int argc, char **argv)
{
	OP_AUTO(op_error_free) struct op_error *err = run(argc, argv);

	if (err)
		fprintf(stderr, "month-session: %s\n", err->cause);
	return err != NULL;
}
