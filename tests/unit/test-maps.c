/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The address maps, given made-up records about real files. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "daemon/maps/maps.h"
#include "daemon/privilege/mapped.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "tests/unit/broker-fixture.h"

/* No process can have these numbers. */
enum {
	PARENT = 5000000,
	CHILD,
	THREAD
};

static const struct op_strings no_filter;
static struct opd_maps maps;
static char dir[32], a[64], b[64];

/* Overwrites in place, and waits until the file's time is surely past. */
static void copy(const char *from, const char *to)
{
	OP_AUTO(free) char *bytes = NULL;
	size_t size = 0;
	OP_AUTO(close) int fd = creat(to, 0700);

	assert_null(op_file_read(from, 1 << 26, &bytes, &size));
	assert_int_equal(op_write_all(fd, bytes, size), 0);
	usleep(25000);
}

static int set_up(void **state)
{
	broker_begin(state);
	snprintf(dir, sizeof(dir), "%s", test_broker.dir->path);
	snprintf(a, sizeof(a), "%s/a", dir);
	snprintf(b, sizeof(b), "%s/b", dir);
	copy("/bin/sh", a);
	copy("/bin/cat", b);

	struct opd_images *images = opd_images_new(&no_filter);
	opd_maps_init(&maps, images, *state, opd_images_unknown(images));
	return 0;
}

static int tear_down(void **state)
{
	opd_maps_release(&maps);
	opd_images_free(maps.images);
	return broker_end(state);
}

#define NOW(tgid, tid) (&(struct opd_moment){ op_monotonic_ns(), tgid, tid })

static struct opd_region region_of(const char *path, uint64_t start,
				   uint64_t end)
{
	struct stat st;

	assert_int_equal(stat(path, &st), 0);
	return (struct opd_region){ .start = start,
				    .end = end,
				    .device = st.st_dev,
				    .inode = st.st_ino,
				    .path = path };
}

static void map(uint32_t pid, const char *path, uint64_t start, uint64_t end)
{
	struct opd_region region = region_of(path, start, end);

	opd_maps_map(&maps, NOW(pid, pid), &region);
}

static void run(uint32_t pid, const char *path)
{
	opd_maps_exec(&maps, NOW(pid, pid), "program");
	map(pid, path, 0x1000, 0x9000);
}

static struct opd_live_process *process(uint32_t pid)
{
	return opd_maps_thread(&maps, NOW(pid, pid))->process;
}

static const struct odb_image *image_at(uint32_t pid, uint64_t address,
					uint64_t *offset)
{
	struct opd_live_process *found = process(pid);

	return &opd_maps_place(&maps, found, op_monotonic_ns(), address, offset)
			->record;
}

/* A NULL @path is the unknown image. */
static void assert_place(uint32_t pid, uint64_t address, const char *path,
			 uint64_t expected)
{
	uint64_t offset;
	const struct odb_image *image = image_at(pid, address, &offset);

	assert_int_equal(image->kind,
			 path ? ODB_IMAGE_FILE : ODB_IMAGE_UNKNOWN);
	assert_int_equal(offset, expected);
	if (path) {
		assert_string_equal(image->path, path);
		assert_true(op_identity_known(&image->identity));
	}
}

static const char *application(uint32_t pid)
{
	struct opd_live_process *found = process(pid);

	return opd_maps_application(&maps, found, op_monotonic_ns())
		->record.path;
}

static void a_mapping_splits_the_one_below(void **state)
{
	(void)state;
	run(PARENT, a);
	map(PARENT, b, 0x3000, 0x4000);
	assert_place(PARENT, 0x2fff, a, 0x1fff);
	assert_place(PARENT, 0x3000, b, 0);
	assert_place(PARENT, 0x4000, a, 0x3000);
	assert_place(PARENT, 0x9000, NULL, 0);
	map(PARENT, b, 0x800, 0x5000);
	assert_place(PARENT, 0x3000, b, 0x2800);
	assert_place(PARENT, 0x5000, a, 0x4000);
}

static void a_child_changes_only_its_own_map(void **state)
{
	(void)state;
	run(PARENT, a);
	opd_maps_fork(&maps, NOW(CHILD, CHILD), PARENT, PARENT);
	assert_ptr_equal(process(CHILD)->space, process(PARENT)->space);
	map(CHILD, b, 0x1000, 0x2000);
	assert_place(CHILD, 0x1000, b, 0);
	assert_place(CHILD, 0x2000, a, 0x1000);
	assert_place(PARENT, 0x1000, a, 0);
}

static void a_reused_pid_has_nothing_of_the_dead(void **state)
{
	(void)state;
	run(PARENT, a);
	opd_maps_fork(&maps, NOW(CHILD, CHILD), PARENT, PARENT);
	run(CHILD, b);
	opd_maps_exit(&maps, NOW(CHILD, CHILD));
	assert_string_equal(application(CHILD), b);
	opd_maps_fork(&maps, NOW(CHILD, CHILD), PARENT, PARENT);
	assert_string_equal(application(CHILD), a);
	assert_place(CHILD, 0x1000, a, 0);
}

static void a_process_lasts_as_long_as_its_last_thread(void **state)
{
	(void)state;
	run(PARENT, a);
	opd_maps_fork(&maps, NOW(PARENT, THREAD), PARENT, PARENT);
	opd_maps_exit(&maps, NOW(PARENT, PARENT));
	assert_place(PARENT, 0x1000, a, 0);
	opd_maps_exit(&maps, NOW(PARENT, THREAD));
	opd_maps_sweep(&maps, op_monotonic_ns() + 3600 * OP_NS_PER_S);
	assert_int_equal(maps.tasks.threads.count, 0);
	assert_int_equal(maps.tasks.processes.count, 0);
	assert_int_equal(maps.files.by_inode.count, 0);
}

static void no_map_is_used_after_a_loss_until_it_is_read(void **state)
{
	uint64_t offset, here = (uintptr_t)set_up;
	OP_AUTO(free) char *self = realpath("/proc/self/exe", NULL);

	(void)state;
	run(PARENT, a);
	opd_maps_adopt(&maps, getpid());
	opd_maps_distrust(&maps);
	assert_place(PARENT, 0x1000, NULL, 0);
	assert_place(getpid(), here, NULL, 0);
	opd_maps_recover(&maps);
	assert_place(PARENT, 0x1000, NULL, 0);
	assert_string_equal(image_at(getpid(), here, &offset)->path, self);
	assert_string_equal(application(getpid()), self);
}

static void files_are_opened_on_need_and_once(void **state)
{
	(void)state;
	opd_maps_adopt(&maps, getpid());
	assert_int_equal(maps.files.opened, 0);
	run(PARENT, a);
	run(CHILD, a);
	assert_int_equal(maps.files.opened, 1);
}

static void an_overwritten_file_is_another_image(void **state)
{
	uint64_t offset;

	(void)state;
	run(PARENT, a);
	copy(b, a);
	run(CHILD, a);
	assert_place(CHILD, 0x1000, a, 0);
	assert_false(
		op_identity_equal(&image_at(PARENT, 0x1000, &offset)->identity,
				  &image_at(CHILD, 0x1000, &offset)->identity));
}

/* Maps the file a, which changes after @us. Returns the time of the mapping. */
static uint64_t map_before_change(useconds_t us)
{
	opd_maps_exec(&maps, NOW(PARENT, PARENT), "program");

	struct opd_moment then = *NOW(PARENT, PARENT);
	struct opd_region region = region_of(a, 0x1000, 0x2000);
	if (us)
		usleep(us);
	copy(b, a);
	opd_maps_map(&maps, &then, &region);
	return then.time_ns;
}

static void assert_unnamed(uint64_t time_ns)
{
	uint64_t offset;
	const struct opd_image *image = opd_maps_place(
		&maps, process(PARENT), time_ns, 0x1000, &offset);

	assert_false(op_identity_known(&image->record.identity));
	assert_non_null(image->record.problem);
}

static void a_file_changed_since_it_was_mapped_is_unnamed(void **state)
{
	(void)state;
	assert_unnamed(map_before_change(250000));
	assert_unnamed(op_monotonic_ns());
}

/* The file's time is then most often from before the mapping. */
static void a_change_in_the_same_tick_names_no_earlier_sample(void **state)
{
	(void)state;
	assert_unnamed(map_before_change(0));
}

static void only_the_very_file_is_found(void **state)
{
	struct opd_region region = region_of(a, 0, 0);
	const struct opd_mapped_file file = { .device = region.device,
					      .inode = region.inode,
					      .pid = getpid() };
	int held = open(a, O_RDONLY);

	(void)state;
	assert_int_equal(rename(b, a), 0);
	assert_int_equal(mkfifo(b, 0600), 0);
	assert_int_equal(close(opd_find_mapped_file(&file, a)), 0);
	close(held);
	assert_int_equal(opd_find_mapped_file(&file, a), -ENOENT);
	assert_int_equal(opd_find_mapped_file(&file, b), -ENOENT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_mapping_splits_the_one_below),
		TEST(a_child_changes_only_its_own_map),
		TEST(a_reused_pid_has_nothing_of_the_dead),
		TEST(a_process_lasts_as_long_as_its_last_thread),
		TEST(no_map_is_used_after_a_loss_until_it_is_read),
		TEST(files_are_opened_on_need_and_once),
		TEST(an_overwritten_file_is_another_image),
		TEST(a_file_changed_since_it_was_mapped_is_unnamed),
		TEST(a_change_in_the_same_tick_names_no_earlier_sample),
		TEST(only_the_very_file_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
