/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/broker-fixture.h"

#include <pthread.h>
#include <sys/socket.h>

struct opd_broker test_broker;
static pthread_t thread;

static void *serve(void *unused)
{
	while (opd_broker_serve(&test_broker))
		;
	return unused;
}

int broker_begin(void **state)
{
	char path[] = "/tmp/test-broker-XXXXXX";
	int ends[2];

	assert_non_null(mkdtemp(path));
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	test_broker = (struct opd_broker){ .fd = ends[0] };
	assert_null(op_dir_open(path, &test_broker.dir));
	assert_int_equal(pthread_create(&thread, NULL, serve, NULL), 0);
	*state = opd_opener_new(ends[1], test_broker.dir->path);
	return 0;
}

int broker_end(void **state)
{
	opd_opener_free(*state);
	pthread_join(thread, NULL);
	close(test_broker.fd);
	assert_null(op_remove_tree(test_broker.dir->path));
	op_dir_close(test_broker.dir);
	return 0;
}
