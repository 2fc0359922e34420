/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A broker on a thread, over a directory of its own. *state is its opener. */
#ifndef TESTS_UNIT_BROKER_FIXTURE_H
#define TESTS_UNIT_BROKER_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "daemon/privilege/broker.h"
#include "libutil/file.h"
#include "libutil/text.h"

extern struct opd_broker test_broker;

int broker_begin(void **state);
int broker_end(void **state);

#define BROKER_TEST(name) \
	cmocka_unit_test_setup_teardown(name, broker_begin, broker_end)

#endif
