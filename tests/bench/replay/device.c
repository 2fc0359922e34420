// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/bench/replay/device.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "daemon/collect/collector.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "tests/bench/replay/tape.h"

#define COOKIE_SLOTS 4096
/* The kernel gives no thread so high a number. */
#define FIRST_TID (1 << 23)

static struct machine machine;
static const char *tape;
static size_t tape_bytes, played;
static OP_VEC(const char *) paths;
static int device = -1;
static struct oprofile_ring **rings;
static size_t ring_bytes, cookies;

static const struct oprofile_record *next_record(void)
{
	const struct oprofile_record *record = (const void *)(tape + played);

	if (tape_bytes - played < sizeof(struct oprofile_sample) ||
	    record->size < sizeof(struct oprofile_sample) ||
	    record->size > tape_bytes - played)
		errx(1, "the tape is damaged");
	played = (played + record->size) % tape_bytes;
	return record;
}

uint64_t device_load(const char *path, const struct machine *wanted)
{
	OP_AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t samples = 0;

	machine = *wanted;
	tape_bytes = op_file_size(fd);
	tape = mmap(NULL, tape_bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, fd,
		    0);
	rings = calloc(machine.cpus, sizeof(struct oprofile_ring *));
	if (tape == MAP_FAILED || !rings)
		err(1, "cannot load %s", path);
	do {
		const struct oprofile_record *record = next_record();

		if (record->type == OPROFILE_RECORD_SAMPLE)
			samples++;
		else if (!op_vec_push(&paths, (const char *)(record + 1)))
			errx(1, "out of memory");
	} while (played);
	if (!samples || paths.count * machine.copies >= COOKIE_SLOTS)
		errx(1, "%s has no samples, or too many files", path);
	return samples;
}

size_t device_bytes(void)
{
	return tape_bytes + machine.cpus * (getpagesize() + ring_bytes);
}

static struct oprofile_record *append(struct oprofile_ring *ring, size_t size)
{
	char *at =
		(char *)ring + getpagesize() + ring->ledger.head % ring_bytes;

	ring->ledger.head += size;
	return (struct oprofile_record *)at;
}

static void put_sample(struct oprofile_ring *ring,
		       const struct oprofile_record *record, uint64_t time_ns)
{
	size_t left = ring_bytes - ring->ledger.head % ring_bytes;
	if (left < record->size)
		*append(ring, left) =
			(struct oprofile_record){ OPROFILE_RECORD_PADDING,
						  left };

	struct oprofile_sample *sample =
		memcpy(append(ring, record->size), record, record->size);
	ring->ledger.taken++;
	sample->time_ns = time_ns;
	if (sample->image)
		sample->image += lrand48() % machine.copies * paths.count;
	if (machine.threads) {
		sample->tid = FIRST_TID + lrand48() % machine.threads;
		sample->thread_start_ns = sample->process_start_ns;
	}
}

/* Samples are a nanosecond apart, so that none is ahead of the clock. */
uint64_t device_fill(uint64_t count)
{
	uint64_t now_ns = op_monotonic_ns(), done = 0;

	for (bool room = true; room && done < count;) {
		const struct oprofile_record *record = next_record();
		if (record->type != OPROFILE_RECORD_SAMPLE)
			continue;

		struct oprofile_ring *ring = rings[lrand48() % machine.cpus];
		put_sample(ring, record, now_ns + done++);
		room = ring->ledger.head - ring->tail < ring_bytes / 4 * 3;
	}
	return done;
}

static int next_file(struct oprofile_file *file)
{
	if (cookies == paths.count * machine.copies)
		return errno = EAGAIN, -1;

	const char *path = paths.at[cookies % paths.count];
	size_t copy = cookies / paths.count;
	file->cookie = ++cookies;
	file->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0)
		err(1, "%s", path);
	snprintf(file->path, sizeof(file->path), copy ? "%s.%zu" : "%s", path,
		 copy);
	return 0;
}

WRAP(ioctl);
int wrap_ioctl(int fd, unsigned long request, ...)
{
	va_list rest;
	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);
	if (fd != device)
		return real_ioctl(fd, request, argument);

	switch (request) {
	case OPROFILE_IOC_INFO:
		*(struct oprofile_info *)argument = (struct oprofile_info){
			.version = OPROFILE_ABI_VERSION,
			.cpus = machine.cpus,
			.rings = machine.cpus,
			.cookie_slots = COOKIE_SLOTS,
			.setup_flags = OPROFILE_SETUP_STACKS,
		};
		return 0;
	case OPROFILE_IOC_SETUP:
		ring_bytes = ((struct oprofile_setup *)argument)->ring_bytes;
		return 0;
	case OPROFILE_IOC_START:
	case OPROFILE_IOC_STOP:
		return 0;
	case OPROFILE_IOC_NEXT_FILE:
		return next_file(argument);
	default:
		return errno = ENOTTY, -1;
	}
}

WRAP(open);
int wrap_open(const char *path, int flags, ...)
{
	va_list rest;
	va_start(rest, flags);
	mode_t mode = va_arg(rest, mode_t);
	va_end(rest);
	if (strcmp(path, OPROFILE_DEVICE) != 0)
		return real_open(path, flags, mode);
	return device = eventfd(0, EFD_CLOEXEC);
}

WRAP(mmap);
void *wrap_mmap(void *address, size_t size, int access, int flags, int fd,
		off_t offset)
{
	if (fd < 0 || fd != device)
		return real_mmap(address, size, access, flags, fd, offset);
	return rings[offset / getpagesize()] =
		       real_mmap(NULL, size, access,
				 flags | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

/* Stacks need the address map of the tape's process, and of no other. */
WRAP(opd_perf_open);
struct op_error *wrap_opd_perf_open(const struct opd_pipeline *pipeline,
				    const struct opd_collector_config *config,
				    struct opd_collector **ret)
{
	struct opd_collector_config narrowed = *config;

	narrowed.target = machine.process;
	return real_opd_perf_open(pipeline, &narrowed, ret);
}
