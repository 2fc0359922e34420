// SPDX-License-Identifier: GPL-2.0-or-later
/* Cookies: each leads to the right file, and none holds a file for long. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load.h"
#include "reader.h"

#define OFFSET 0x12340
#define SWAPPED_FILES 100

/* The last file with @path, all of whose samples must be in the loop. */
static const struct reader_file *sampled_loop(const struct reader *reader,
					      const char *path)
{
	const struct reader_file *found = NULL;

	for_each_sample(sample, reader)
	{
		if (!sample->image)
			continue;
		const struct reader_file *file =
			reader_file(reader, sample->image);

		if (strcmp(file->path, path) != 0)
			continue;
		assert_in_range(sample->offset, OFFSET, OFFSET + LOOP_BYTES);
		if (!found || file->cookie > found->cookie)
			found = file;
	}
	assert_non_null(found);
	return found;
}

/* Runs the loop in @fd, then @command, and only then asks for the file. */
static const struct reader_file *sample_then(struct reader *reader, int fd,
					     const char *command,
					     const char *path)
{
	struct stat sampled;

	assert_int_equal(fstat(fd, &sampled), 0);
	reader_start(reader, MS);
	loop_run_file(fd, OFFSET, 100 * MS);
	close(fd);
	shell(command);
	reader_stop(reader);

	const struct reader_file *file = sampled_loop(reader, path);

	if (!file->error) {
		assert_int_equal(file->status.st_ino, sampled.st_ino);
		assert_int_equal(file->status.st_size, sampled.st_size);
	}
	return file;
}

static void deleted_file_is_opened(void **state)
{
	const struct reader_file *file = sample_then(
		*state, loop_create("gone", OFFSET), "rm gone", "/tmp/gone");

	assert_int_equal(file->error, 0);
	assert_int_equal(file->flags, OPROFILE_FILE_DELETED);
}

static void odd_name_is_kept(void **state)
{
	const char *path = "/tmp/a\n\xff (deleted)";
	const struct reader_file *file =
		sample_then(*state, loop_create(path, OFFSET), ":", path);

	assert_int_equal(file->error, 0);
	assert_int_equal(file->flags, 0);
}

static void memfd_is_opened(void **state)
{
	int fd = loop_write(memfd_create("code", MFD_CLOEXEC), OFFSET);
	const struct reader_file *file =
		sample_then(*state, fd, ":", "/memfd:code");

	assert_int_equal(file->error, 0);
	assert_int_equal(file->flags, OPROFILE_FILE_DELETED);
}

static void rewritten_file_is_withheld(void **state)
{
	const struct reader_file *file =
		sample_then(*state, loop_create("new", OFFSET),
			    "cp -p new old; cp -p old new", "/tmp/new");

	assert_int_equal(file->error, ESTALE);
}

static void mount_overlay(void)
{
	shell("mkdir -p lower upper work overlay; mount -t overlay none overlay"
	      " -o lowerdir=lower,upperdir=upper,workdir=work");
}

static void overlay_gives_the_mapped_original(void **state)
{
	shell("mkdir -p lower");
	close(loop_create("lower/library", OFFSET));
	mount_overlay();
	const struct reader_file *file = sample_then(
		*state, open("overlay/library", O_RDONLY | O_CLOEXEC),
		"echo other >overlay/library", "/tmp/overlay/library");

	assert_int_equal(file->error, 0);
	assert_int_equal(umount("overlay"), 0);
}

static void overlay_program_has_one_cookie(void **state)
{
	struct reader *reader = *state;
	size_t cookies = 0;

	shell("mkdir -p lower; cp /bin/sh lower/sh");
	mount_overlay();
	reader_start(reader, MS);
	shell("overlay/sh -c 'i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done'");
	reader_stop(reader);
	for (size_t i = 0; i < reader->nr_files; i++)
		cookies += !strcmp(reader->files[i].path, "/tmp/overlay/sh");
	assert_int_equal(cookies, 1);
	assert_int_equal(umount("overlay"), 0);
}

static void taken_file_lets_go_of_its_mount(void **state)
{
	shell("mkdir disk; mount -t tmpfs none disk");
	int fd = loop_create("disk/code", OFFSET);

	reader_start(*state, MS);
	loop_run_file(fd, OFFSET, 100 * MS);
	close(fd);
	assert_int_equal(umount("disk"), -1);
	reader_drain(*state);
	assert_int_equal(umount("disk"), 0);
}

static void forget(const struct reader *reader, uint64_t cookie)
{
	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_FORGET, &cookie), 0);
}

static uint64_t cookie_after_run(struct reader *reader, int fd)
{
	loop_run_file(fd, OFFSET, 100 * MS);
	reader_drain(reader);
	return sampled_loop(reader, "/tmp/again")->cookie;
}

static void forgotten_file_is_handed_over_again(void **state)
{
	struct reader *reader = *state;
	struct oprofile_info info;
	int fd = loop_create("again", OFFSET);

	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_INFO, &info), 0);
	reader_start(reader, MS);
	uint64_t first = cookie_after_run(reader, fd);

	forget(reader, 0);
	forget(reader, first + info.cookie_slots);
	assert_int_equal(cookie_after_run(reader, fd), first);
	forget(reader, first);
	assert_true(cookie_after_run(reader, fd) > first);
	close(fd);
}

/* Every sample in the loop finds a new version of its file. */
static void churn(int fd, void *loop)
{
	static struct timespec times[2];

	for (int i = 0; i < 200; i++) {
		times[1].tv_sec++;
		assert_int_equal(futimens(fd, times), 0);
		loop_run(loop, 0);
	}
}

static void full_table_is_counted_and_recovers(void **state)
{
	struct reader *reader = *state;
	struct oprofile_info info;
	int fd = loop_create("churn", OFFSET);
	void *loop = loop_map(fd, OFFSET, NULL);

	assert_int_equal(ioctl(reader->fd, OPROFILE_IOC_INFO, &info), 0);
	reader_start(reader, MS / 4);
	while (!module_stat("event_lost_overflow"))
		churn(fd, loop);
	while (reader->nr_files < info.cookie_slots + info.cookie_slots / 8) {
		reader_drain(reader);
		churn(fd, loop);
	}
	loop_unmap(loop);
	close(fd);
	reader_stop(reader);
	assert_int_equal(sample_then(reader, loop_create("late", OFFSET), ":",
				     "/tmp/late")
				 ->error,
			 0);
}

static atomic_bool storm_is_over;

/* Keeps mmap_lock busy: changing a populated range's protection holds it. */
static void *storm(void *unused)
{
	size_t bytes = 16 << 20;
	void *map = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(map, bytes, MADV_NOHUGEPAGE);
	memset(map, 1, bytes);
	for (int i = 0; !storm_is_over; i++)
		mprotect(map, bytes, i % 2 ? PROT_READ : PROT_NONE);
	munmap(map, bytes);
	return unused;
}

/* Each file has the loop at its own offset, so a wrong file shows. */
static off_t swapped_offset(long file)
{
	return file * (getpagesize() + 16);
}

static void run_swapped_files(void)
{
	void *page = loop_map_anonymous(MAP_PRIVATE);
	char path[32];

	for (int i = 0; i < SWAPPED_FILES; i++) {
		snprintf(path, sizeof(path), "swapped%d", i);
		int fd = loop_create(path, swapped_offset(i));

		loop_run(loop_map(fd, swapped_offset(i), page), 10 * MS);
		close(fd);
	}
	loop_unmap(page);
}

static size_t check_swapped_samples(const struct reader *reader)
{
	static const char prefix[] = "/tmp/swapped";
	size_t count = 0;

	for_each_sample(sample, reader)
	{
		if (!sample->image)
			continue;
		const char *path = reader_file(reader, sample->image)->path;

		if (strncmp(path, prefix, strlen(prefix)) != 0)
			continue;
		off_t offset =
			swapped_offset(strtol(path + strlen(prefix), NULL, 10));

		assert_in_range(sample->offset, offset, offset + LOOP_BYTES);
		count++;
	}
	return count;
}

static void busy_lock_loses_no_file(void **state)
{
	pthread_t threads[2];

	for (int i = 0; i < 2; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, storm, NULL),
				 0);
	reader_start(*state, MS);
	run_swapped_files();
	storm_is_over = true;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	reader_stop(*state);

	size_t samples = check_swapped_samples(*state);
	size_t by_page = module_stat("sample_by_page");
	size_t unresolved = module_stat("sample_lost_no_mapping");

	print_message("%zu samples, %zu by page, %zu unresolved\n", samples,
		      by_page, unresolved);
	assert_true(by_page > samples / 4);
	assert_true(unresolved <= samples / 100);
}

const struct CMUnitTest file_tests[] = {
	READER_TEST(deleted_file_is_opened),
	READER_TEST(odd_name_is_kept),
	READER_TEST(memfd_is_opened),
	READER_TEST(rewritten_file_is_withheld),
	READER_TEST(overlay_gives_the_mapped_original),
	READER_TEST(overlay_program_has_one_cookie),
	READER_TEST(taken_file_lets_go_of_its_mount),
	READER_TEST(forgotten_file_is_handed_over_again),
	READER_TEST(full_table_is_counted_and_recovers),
	READER_TEST(busy_lock_loses_no_file),
};
const size_t nr_file_tests = sizeof(file_tests) / sizeof(*file_tests);
