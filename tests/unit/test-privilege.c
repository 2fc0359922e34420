/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the broker refuses the worker, and which client gives way. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "daemon/clients.h"
#include "daemon/collect/perf-ring.h"
#include "tests/unit/broker-fixture.h"

#define OWNER 1000

static void only_listed_files_are_opened(void **state)
{
	struct opd_opener *opener = *state;
	static const char *const names[] = { "environ", "mem",
					     "root/etc/passwd", "task/../stat",
					     "syscall" };
	OP_AUTO(close)
	int fd = opd_open_system(opener, "/proc/%d/stat", getpid());

	assert_true(fd >= 0);
	for (size_t i = 0; i < OP_COUNT(names); i++)
		assert_int_equal(opd_open_system(opener, "/proc/%d/%s",
						 getpid(), names[i]),
				 -EPERM);
}

static void writes_stay_among_samples_and_images(void **state)
{
	struct op_dir *dir = opd_opener_dir(*state);

	assert_int_equal(dir->mkdir(dir, "images", 0755), 0);
	assert_int_equal(dir->mkdir(dir, "other", 0755), -EPERM);
	assert_int_equal(dir->mkdir(dir, "images/../other", 0755), -EINVAL);
	assert_int_equal(dir->rename(dir, "images", "other"), -EPERM);
	assert_int_equal(dir->open(dir, "lock", O_RDWR | O_CREAT, 0644),
			 -EPERM);
}

static void stacks_are_read_only_for_waits(void **state)
{
	struct op_settings settings = { .callgraph_depth = 8 };
	char bytes[64];
	uint64_t sp;

	test_broker.grant = opd_grant_for(&settings);
	assert_int_equal(opd_read_blocked_stack(*state, getpid(), bytes,
						sizeof(bytes), &sp),
			 -EPERM);
	settings.off_cpu = true;
	test_broker.grant = opd_grant_for(&settings);
	assert_int_not_equal(opd_read_blocked_stack(*state, getpid(), bytes,
						    sizeof(bytes), &sp),
			     -EPERM);
}

static void events_show_no_more_than_the_settings_need(void **state)
{
	const struct opd_grant flat = { 0 }, deep = { .sampled_stacks = true };
	const struct perf_event_attr plain = opd_perf_base_attr();
	struct perf_event_attr stack = plain;
	struct perf_event_attr bad[] = { plain, plain, plain, plain, plain };

	stack.sample_type |= PERF_SAMPLE_STACK_USER;
	assert_true(opd_grant_allows_event(&flat, &plain));
	assert_true(opd_grant_allows_event(&deep, &stack));
	assert_int_equal(opd_open_perf_event(*state, &stack, 0, -1, 0), -EPERM);

	bad[0].type = PERF_TYPE_BREAKPOINT;
	bad[1].type = PERF_TYPE_TRACEPOINT;
	bad[1].config = UINT32_MAX;
	bad[2].sigtrap = 1;
	bad[3].sample_type |= PERF_SAMPLE_REGS_INTR;
	bad[4].sample_type |= PERF_SAMPLE_RAW;
	for (size_t i = 0; i < OP_COUNT(bad); i++)
		assert_false(opd_grant_allows_event(&deep, &bad[i]));
}

static int open_elf_of_type(struct opd_opener *opener, uint16_t type)
{
	const Elf64_Ehdr header = { .e_ident = ELFMAG, .e_type = type };
	OP_AUTO(free) char *path = op_format("%s/elf", test_broker.dir->path);
	OP_AUTO(close) int fd = creat(path, 0600);
	struct stat st = { 0 };

	assert_int_equal(op_write_all(fd, &header, sizeof(header)), 0);
	assert_int_equal(fstat(fd, &st), 0);

	const struct opd_mapped_file file = { .device = st.st_dev,
					      .inode = st.st_ino };
	return opd_open_mapped(opener, &file, path);
}

static void a_core_dump_is_no_image(void **state)
{
	OP_AUTO(close) int fd = open_elf_of_type(*state, ET_DYN);

	assert_true(fd >= 0);
	assert_int_equal(open_elf_of_type(*state, ET_CORE), -ENOEXEC);
}

static void connect_many(struct opd_clients *clients, uid_t uid, size_t count)
{
	while (count--)
		opd_clients_add(clients, dup(STDERR_FILENO), uid);
}

static void a_flood_displaces_only_its_own_connections(void **state)
{
	struct opd_clients clients = { .owner = OWNER };

	(void)state;
	connect_many(&clients, OWNER, 1);
	connect_many(&clients, OWNER + 1, 1);
	connect_many(&clients, OWNER + 2, 1000);
	assert_int_equal(clients.count, OPD_CLIENTS_MAX);
	assert_int_equal(clients.at[0].uid, OWNER);
	assert_int_equal(clients.at[1].uid, OWNER + 1);

	connect_many(&clients, 0, OPD_CLIENTS_MAX - 1);
	connect_many(&clients, OWNER + 2, 1);
	assert_int_equal(clients.at[0].uid, OWNER);
	for (; clients.count; opd_clients_drop(&clients, 0))
		assert_false(clients.at[0].stranger);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BROKER_TEST(only_listed_files_are_opened),
		BROKER_TEST(writes_stay_among_samples_and_images),
		BROKER_TEST(stacks_are_read_only_for_waits),
		BROKER_TEST(events_show_no_more_than_the_settings_need),
		BROKER_TEST(a_core_dump_is_no_image),
		cmocka_unit_test(a_flood_displaces_only_its_own_connections),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
