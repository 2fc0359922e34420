/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Crashes, full disks, and readers beside the writer. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/unit/libdb-fixture.h"

/* The real directory, until its calls are used up. */
static struct op_dir real;
static int calls_left, data_opens;

static int failing_open(struct op_dir *dir, const char *name, int flags,
			mode_t mode)
{
	data_opens += strstr(name, ".odb") != NULL;
	return calls_left-- == 0 ? -ENOSPC : real.open(dir, name, flags, mode);
}

static int failing_mkdir(struct op_dir *dir, const char *name, mode_t mode)
{
	return calls_left-- == 0 ? -ENOSPC : real.mkdir(dir, name, mode);
}

static int failing_rename(struct op_dir *dir, const char *from, const char *to)
{
	return calls_left-- == 0 ? -ENOSPC : real.rename(dir, from, to);
}

static void watch_calls(void)
{
	real = *the.dir;
	the.dir->open = failing_open;
	the.dir->mkdir = failing_mkdir;
	the.dir->rename = failing_rename;
	calls_left = -1;
}

static void only_commits_are_seen(void **state)
{
	(void)state;
	put_count(counts_of("/a"), 0, 1);
	assert_int_equal(read_total(), 0);
	commit(1);
	assert_int_equal(total_between(0, 0), 0);
	assert_int_equal(read_total(), 1);
	ok(op_remove_tree(SESSION));
	assert_int_equal(total_between(0, 0), 1);
}

static void restart_goes_back_to_the_commit(void **state)
{
	(void)state;
	put_count(counts_of("/a"), 0, 1);
	commit(1);

	OP_AUTO(odb_bytes_release)
	struct odb_bytes last = load_file(SESSION "/commit");
	put_count(counts_of("/a"), 0, 10);
	put_count(counts_of("/b"), 0, 10);
	commit(20);
	write_file(SESSION "/commit", O_TRUNC, last.at, last.count);
	write_file(SESSION "/notes", O_TRUNC, "mine", 4);
	write_file(SESSION "/a-1/samples-50.odb", O_TRUNC, "mine", 4);
	assert_int_equal(read_total(), 1);
	restart_writer();
	assert_int_equal(count_files(SESSION "/b-*"), 0);
	put_count(counts_of("/a"), 0, 100);
	put_count(counts_of("/c"), 0, 100);
	commit(200);
	assert_int_equal(read_total(), 201);
	assert_int_equal(odb_writer_ledger(the.writer)->stored, 201);
	assert_int_equal(the.warnings.count, 0);
	find_file(SESSION "/notes");
	find_file(SESSION "/a-1/samples-50.odb");
	find_file(SESSION "/c-2/samples-51.odb");
}

/* Three samples: in an old file, in a new one, and with a new frame. */
static void put_three(uint32_t node)
{
	struct odb_counts stacks = counts_of("/a");

	put_count(stacks, 0, 1);
	put_count(counts_of(node == 1 ? "/a" : "/b"), 0, 1);
	stacks.kind = ODB_STACKS;
	ok(odb_put_frames(the.writer, 1, node, &(struct odb_frame){ 0 }, 1));
	put_count(stacks, node, 1);
}

static void assert_stored(uint64_t total)
{
	assert_int_equal(read_total(), total);
	assert_int_equal(odb_session_tables(the.session)->ledger.stored, total);
	assert_int_equal(odb_writer_ledger(the.writer)->stored, total);
	assert_int_equal(the.warnings.count, 0);
}

static void each_call_may_find_the_disk_full(void **state)
{
	struct op_error *err;
	int failures = 0;

	(void)state;
	odb_writer_close(OP_MOVE(the.writer));
	ok(odb_writer_open(the.dir, "current", ODB_DURABLE, &the.writer));
	put_three(1);
	commit(3);
	watch_calls();
	ok(odb_put_mark(the.writer, &(struct odb_mark){ "waits", 1 }));
	for (;; failures++) {
		put_three(2);
		calls_left = failures;
		err = try_commit(3);
		if (!err)
			break;
		refused(err, "No space left");
		assert_stored(3);
		assert_int_equal(count_files(SESSION "/b-*"), 0);
	}
	assert_true(failures >= 7);
	assert_stored(6);
	assert_int_equal(read_session()->marks.count, 1);
}

static void a_partial_write_is_taken_back(void **state)
{
	struct rlimit old;
	struct stat before, after;

	(void)state;
	put_count(counts_of("/a"), 0, 1);
	commit(1);
	assert_int_equal(stat(find_file(SESSION "/a-1/*"), &before), 0);
	put_count(counts_of("/a"), 0, 1);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	setrlimit(RLIMIT_FSIZE,
		  &(struct rlimit){ before.st_size + 5, old.rlim_max });

	struct op_error *err = try_commit(1);
	setrlimit(RLIMIT_FSIZE, &old);
	refused(err, "a-1/samples");
	assert_int_equal(stat(find_file(SESSION "/a-1/*"), &after), 0);
	assert_int_equal(after.st_size, before.st_size);
	assert_stored(1);
}

static void a_deleted_file_costs_one_commit(void **state)
{
	(void)state;
	put_count(counts_of("/a"), 0, 1);
	commit(1);
	ok(op_remove_tree(SESSION "/a-1"));
	put_count(counts_of("/a"), 0, 10);
	refused(try_commit(10), "a-1/samples");
	put_count(counts_of("/a"), 0, 100);
	commit(100);
	assert_int_equal(read_total(), 100);
	assert_int_equal(the.warnings.count, 1);
}

static void an_idle_commit_touches_no_other_file(void **state)
{
	struct odb_interval interval = { .start_ms = 1 };

	(void)state;
	ok(odb_put_interval(the.writer, &interval));
	put_count(counts_of("/a"), 0, 1);
	commit(1);
	watch_calls();
	data_opens = 0;
	interval.end_ms = 9;
	ok(odb_put_interval(the.writer, &interval));
	counts_of("/a");
	commit(0);
	assert_int_equal(data_opens, 0);
	assert_int_equal(read_session()->intervals.at[0]->end_ms, 9);
}

static void arguments_are_the_owners_alone(void **state)
{
	const uid_t nobody = 65534;
	bool root = geteuid() == 0;
	struct stat st;

	(void)state;
	ok(odb_put_thread(the.writer,
			  &(struct odb_thread){ .arguments = "secret" }));
	commit(0);

	const char *path = find_file(SESSION "/arguments-*");
	assert_int_equal(stat(path, &st), 0);
	assert_int_equal(st.st_mode & 0777, 0600);
	assert_int_equal(chmod(path, 0) | chmod(".", 0755), 0);
	assert_true(!root || seteuid(nobody) == 0);

	const struct odb_tables *tables = read_session();
	assert_true(!root || seteuid(0) == 0);
	assert_null(tables->threads.at[0]->arguments);
	assert_int_equal(the.warnings.count, 0);
}

static void write_and_reset(void)
{
	for (int i = 1; i <= 300; i++) {
		put_count(counts_of("/a"), i, 1);
		put_count(counts_of(i % 2 ? "/b" : "/c"), i, 1);
		commit(2);
		if (i % 3)
			continue;
		if (rename(SESSION, "samples/old") < 0)
			_exit(1);
		ok(op_remove_tree("samples/old"));
		restart_writer();
	}
	_exit(0);
}

static void complain(void *context, const struct op_error *warning)
{
	(void)context;
	fail_msg("%s", warning->cause);
}

static void readers_see_whole_commits(void **state)
{
	static const struct op_warnings warnings = { complain, NULL };
	pid_t child = fork();
	int status;

	(void)state;
	if (!child)
		write_and_reset();
	do {
		OP_AUTO(op_error_free)
		struct op_error *err =
			odb_session_open(SESSION, &warnings, &the.session);

		if (err)
			assert_int_equal(err->code, ENOENT);
		else
			assert_int_equal(
				total_between(0, 0),
				odb_session_tables(the.session)->ledger.stored);
		odb_session_close(OP_MOVE(the.session));
	} while (waitpid(child, &status, WNOHANG) == 0);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(only_commits_are_seen),
		TEST(restart_goes_back_to_the_commit),
		TEST(each_call_may_find_the_disk_full),
		TEST(a_partial_write_is_taken_back),
		TEST(a_deleted_file_costs_one_commit),
		TEST(an_idle_commit_touches_no_other_file),
		TEST(arguments_are_the_owners_alone),
		TEST(readers_see_whole_commits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
