/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A session in a temporary directory, for the tests of libdb and libutil. */
#ifndef TESTS_UNIT_LIBDB_FIXTURE_H
#define TESTS_UNIT_LIBDB_FIXTURE_H

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "libdb/bytes.h"
#include "libdb/session.h"
#include "libdb/writer.h"
#include "libop/settings.h"
#include "libutil/file.h"

/* The top of a session directory is also the working directory. */
#define SESSION "samples/current"

extern struct fixture {
	char *top;
	struct op_dir *dir;
	struct odb_writer *writer;
	struct odb_session *session;
	struct op_strings warnings; /* since the last read_session() */
} the;

int fixture_begin(void **state);
int fixture_end(void **state);
#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, fixture_begin, fixture_end)

/** Fail the test if there is an error. */
void ok(struct op_error *err);

/** Fail the test unless there is an error whose cause has @text. */
void refused(struct op_error *err, const char *text);

/** The same numbers in every run. */
uint64_t random_number(void);

/** A random number of a random width. */
uint64_t random_magnitude(void);

void restart_writer(void);
uint64_t put_image(const char *path);

/** Counts of the program @path and the timer, from 1000 to 2000 ms. */
struct odb_counts counts_of(const char *path);
void put_count(struct odb_counts counts, uint64_t key, uint64_t count);
struct op_error *try_commit(uint64_t stored);
void commit(uint64_t stored);

/** Open the session afresh. */
const struct odb_tables *read_session(void);

/** Call @visit on each group of the open session. */
void scan_all(struct op_error *(*visit)(void *, struct odb_group *),
	      void *context);

/** The sum of the open session's counts within a time. */
uint64_t total_between(uint64_t since_ms, uint64_t until_ms);

/** Open the session afresh, and sum all its counts. */
uint64_t read_total(void);

size_t count_files(const char *pattern);

/** The one file that matches @pattern, until the next call. */
const char *find_file(const char *pattern);
struct odb_bytes load_file(const char *path);

/** @flags is O_TRUNC or O_APPEND. */
void write_file(const char *path, int flags, const void *data, size_t size);

#endif
