/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A session directory: its lock, its sessions and its control socket. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "libop/control.h"
#include "libop/session.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Each test runs inside it. Its path is too long for a socket's address. */
static char *dir, *scratch;

static int enter(void **state)
{
	(void)state;
	scratch = op_format("%s/op-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	assert_non_null(mkdtemp(scratch));
	dir = op_format("%s/%0200d", scratch, 0);
	assert_null(op_session_dir_create(dir));
	return chdir(dir);
}

static int leave(void **state)
{
	(void)state;
	assert_null(op_remove_tree(scratch));
	free(scratch);
	free(dir);
	return chdir("/");
}

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

static void the_lock_has_one_holder(void **state)
{
	int lock, second;

	(void)state;
	assert_null(op_session_lock(dir, &lock));
	assert_int_equal(op_session_owner(dir), getpid());

	OP_AUTO(op_error_free)
	struct op_error *err = op_session_lock(dir, &second);
	assert_int_equal(err ? err->code : 0, EBUSY);
	close(lock); /* as a crash does */
	assert_int_equal(op_session_owner(dir), 0);
	assert_null(op_session_lock(dir, &second));
	op_session_unlock(dir, second);
	assert_false(exists("lock"));
}

static void a_reader_cannot_hold_a_stale_lock(void **state)
{
	struct flock whole = { .l_type = F_RDLCK };
	struct stat st;
	int lock;

	(void)state;
	assert_null(op_session_lock(dir, &lock));
	close(lock);

	OP_AUTO(close) int reader = open("lock", O_RDONLY);
	assert_int_equal(flock(reader, LOCK_EX | LOCK_NB), 0);
	assert_int_equal(fcntl(reader, F_OFD_SETLK, &whole), 0);
	assert_int_equal(op_session_owner(dir), 0);
	assert_null(op_session_lock(dir, &lock));
	assert_int_equal(op_session_owner(dir), getpid());
	assert_int_equal(stat("lock", &st), 0);
	assert_int_equal(st.st_mode & ALLPERMS, 0644);
	op_session_unlock(dir, lock);
}

/* Exits with 1 if it had company under the lock. */
static void take_turns(void)
{
	for (int turn = 0, lock; turn < 100;) {
		OP_AUTO(op_error_free)
		struct op_error *err = op_session_lock(dir, &lock);

		if (err && err->code == EBUSY)
			continue;
		if (err || mkdir("alone", 0700) < 0 || usleep(100) < 0 ||
		    rmdir("alone") < 0)
			_exit(1);
		if (turn++ % 2)
			op_session_unlock(dir, lock);
		else
			close(lock);
		usleep(100);
	}
	_exit(0);
}

static void racing_takers_never_share_the_lock(void **state)
{
	int failures = 0;

	(void)state;
	for (int i = 0; i < 4; i++)
		if (fork() == 0)
			take_turns();
	for (int i = 0, status; i < 4; i++)
		failures += wait(&status) < 0 || status;
	assert_int_equal(failures, 0);
}

static void rotating_replaces_previous_only_with_a_session(void **state)
{
	(void)state;
	assert_null(op_make_directories("samples/previous/old", 0755));
	assert_null(op_session_rotate(dir));
	assert_true(exists("samples/previous/old"));
	assert_null(op_make_directories("samples/current/new", 0755));
	assert_null(op_session_rotate(dir));
	assert_true(exists("samples/previous/new"));
	assert_false(exists("samples/previous/old"));
	assert_false(exists("samples/current"));
}

static void resetting_follows_no_link(void **state)
{
	(void)state;
	assert_null(op_make_directories("samples/kept/file", 0755));
	assert_int_equal(symlink("kept", "samples/current"), 0);
	assert_null(op_session_reset(dir));
	assert_false(exists("samples/current"));
	assert_true(exists("samples/kept/file"));
}

/* The reply is sent first, so that one thread can be both ends. */
static struct op_error *exchange(int listener, const struct op_error *refusal,
				 char **body)
{
	OP_AUTO(close) int client = -1;

	assert_null(op_control_connect(dir, &client));

	OP_AUTO(close) int server = accept(listener, NULL, NULL);
	op_control_reply(server, refusal, "pidfd=1\npid=7\n");
	return op_control_ask(client, OP_VERB_STATUS, body);
}

static void the_socket_carries_bodies_and_errors(void **state)
{
	const struct op_error refusal = { .cause = "no", .remedy = "ask root" };
	OP_AUTO(free) char *body = NULL;
	int listener, client;
	struct stat st;

	(void)state;
	assert_null(op_control_listen(dir, &listener));
	assert_int_equal(stat("control", &st), 0);
	assert_int_equal(st.st_mode & 0777, 0666);
	assert_null(exchange(listener, NULL, &body));

	OP_AUTO(free) char *pid = op_control_value(body, "pid");
	assert_string_equal(pid, "7");

	OP_AUTO(op_error_free)
	struct op_error *err = exchange(listener, &refusal, NULL);
	assert_string_equal(err ? err->cause : "", "no");
	assert_string_equal(err ? err->remedy : "", "ask root");

	close(listener); /* a socket that is left behind is no daemon */
	assert_null(op_control_connect(dir, &client));
	assert_int_equal(client, -1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter, leave)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_lock_has_one_holder),
		TEST(a_reader_cannot_hold_a_stale_lock),
		TEST(racing_takers_never_share_the_lock),
		TEST(rotating_replaces_previous_only_with_a_session),
		TEST(resetting_follows_no_link),
		TEST(the_socket_carries_bodies_and_errors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
