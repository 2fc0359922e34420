/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reader of the module's rings, over rings that this test writes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <sys/mman.h>

#include "daemon/collect/module-rings.h"

#define CPUS 6
#define OFFLINE_CPU 2
#define RING_BYTES 4096
#define DEVICE 1000

static struct oprofile_ring *controls[CPUS];

/* The linker sends mmap() here, and so this stands in for the device. */
void *fake_mmap(void *address, size_t size, int protection, int flags, int fd,
		off_t offset) __asm__("__wrap_mmap");
void *real_mmap(void *address, size_t size, int protection, int flags, int fd,
		off_t offset) __asm__("__real_mmap");

void *fake_mmap(void *address, size_t size, int protection, int flags, int fd,
		off_t offset)
{
	off_t cpu = offset / getpagesize();

	assert_int_equal(fd, DEVICE);
	if (cpu == OFFLINE_CPU) {
		errno = ENXIO;
		return MAP_FAILED;
	}
	controls[cpu] = real_mmap(address, size, protection,
				  flags | MAP_ANONYMOUS, -1, 0);
	return controls[cpu];
}

static int make_rings(void **state)
{
	*state = opd_module_rings_new(CPUS, RING_BYTES);
	assert_null(opd_module_rings_map(*state, DEVICE, CPUS - 1));
	return 0;
}

static int free_rings(void **state)
{
	opd_module_rings_free(*state);
	return 0;
}

static void *put_record(uint32_t cpu, uint32_t type, uint32_t size)
{
	struct oprofile_ledger *ledger = &controls[cpu]->ledger;
	struct oprofile_record *record =
		(void *)((char *)controls[cpu] + getpagesize() +
			 ledger->head % RING_BYTES);

	*record = (struct oprofile_record){ .type = type, .size = size };
	ledger->head += size;
	return record;
}

static struct oprofile_sample *put_sample(uint32_t cpu, uint64_t time_ns)
{
	uint32_t to_end = RING_BYTES - controls[cpu]->ledger.head % RING_BYTES;
	struct oprofile_sample *sample;

	if (to_end < sizeof(*sample))
		put_record(cpu, OPROFILE_RECORD_PADDING, to_end);
	sample = put_record(cpu, OPROFILE_RECORD_SAMPLE, sizeof(*sample));
	sample->time_ns = time_ns;
	sample->tid = cpu;
	controls[cpu]->ledger.taken++;
	return sample;
}

/* One pass, whose samples must have the times @first up to @end. */
static struct odb_ledger read_times(struct opd_module_rings *rings,
				    uint64_t first, uint64_t end)
{
	const struct oprofile_sample *sample;
	struct odb_ledger ledger = { 0 };
	uint32_t cpu;

	opd_module_rings_begin(rings);
	while ((sample = opd_module_rings_next(rings, &cpu))) {
		assert_int_equal(sample->time_ns, first++);
		assert_int_equal(sample->tid, cpu);

		const struct oprofile_sample *next =
			opd_module_rings_peek(rings);
		assert_int_equal(next ? next->time_ns : end, first);
	}
	assert_int_equal(first, end);
	opd_module_rings_end(rings, &ledger);
	return ledger;
}

static void rings_merge_by_time_across_wraps(void **state)
{
	static const uint32_t cpus[] = { 5, 0, 3, 3, 1, 4, 0, 5, 5, 4, 1 };

	for (uint64_t first = 0; first < 1000; first += 50) {
		for (uint64_t time = first; time < first + 50; time++)
			put_sample(cpus[time % OP_COUNT(cpus)], time);

		struct odb_ledger ledger =
			read_times(*state, first, first + 50);

		assert_int_equal(ledger.taken, 50);
		assert_int_equal(ledger.lost[ODB_LOSS_INVALID], 0);
		assert_int_equal(controls[5]->tail, controls[5]->ledger.head);
	}
}

static void losses_are_counted_once_by_cause(void **state)
{
	controls[1]->ledger = (struct oprofile_ledger){
		.taken = 12,
		.lost = { [OPROFILE_LOST_OVERFLOW] = 7,
			  [OPROFILE_LOST_NO_REGS] = 3,
			  [OPROFILE_LOSS_SLOTS - 1] = 2 },
	};
	struct odb_ledger ledger = read_times(*state, 0, 0);

	assert_int_equal(ledger.taken, 12);
	assert_int_equal(ledger.lost[ODB_LOSS_OVERFLOW], 7);
	assert_int_equal(ledger.lost[ODB_LOSS_INVALID], 3);
	assert_int_equal(ledger.lost[ODB_LOSS_OTHER], 2);

	ledger = read_times(*state, 0, 0);
	assert_memory_equal(&ledger, &(struct odb_ledger){ 0 }, sizeof(ledger));
}

static void unknown_records_are_skipped(void **state)
{
	put_sample(0, 0);
	put_record(0, 99, 200);
	put_sample(0, 1);
	assert_int_equal(read_times(*state, 0, 2).lost[ODB_LOSS_INVALID], 0);
}

static void damage_costs_the_rest_of_one_pass(void **state)
{
	static const uint32_t sizes[] = { 0, 4, 100, 1000, UINT32_MAX - 7 };

	for (size_t i = 0; i < OP_COUNT(sizes); i++) {
		put_sample(0, 0);
		put_sample(0, 1)->record.size = sizes[i];
		put_sample(0, 2);

		struct odb_ledger ledger = read_times(*state, 0, 1);

		assert_int_equal(ledger.taken, 3);
		assert_int_equal(ledger.lost[ODB_LOSS_INVALID], 2);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_rings, free_rings)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(rings_merge_by_time_across_wraps),
		TEST(losses_are_counted_once_by_cause),
		TEST(unknown_records_are_skipped),
		TEST(damage_costs_the_rest_of_one_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
