/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tests/unit/libdb-fixture.h"

#include <glob.h>
#include <limits.h>

#include "libutil/text.h"

struct fixture the;

int fixture_begin(void **state)
{
	const char *temporary = getenv("TMPDIR");

	(void)state;
	the.top = op_format("%s/libdb.XXXXXX", temporary ? temporary : "/tmp");
	assert_non_null(mkdtemp(the.top));
	assert_int_equal(chdir(the.top), 0);
	umask(022);
	ok(op_dir_open(".", &the.dir));
	restart_writer();
	return 0;
}

int fixture_end(void **state)
{
	(void)state;
	odb_session_close(the.session);
	odb_writer_close(the.writer);
	op_dir_close(the.dir);
	op_strings_release(&the.warnings);
	assert_int_equal(chdir("/"), 0);
	ok(op_remove_tree(the.top));
	free(the.top);
	the = (struct fixture){ 0 };
	return 0;
}

void ok(struct op_error *err)
{
	if (err)
		fail_msg("%s", err->cause);
}

void refused(struct op_error *err, const char *text)
{
	if (!err || !strstr(err->cause, text))
		fail_msg("'%s' lacks '%s'", err ? err->cause : "success", text);
	op_error_free(err);
}

uint64_t random_number(void)
{
	static unsigned short seed[3] = { 1, 2, 3 };
	uint64_t high = (uint32_t)jrand48(seed);

	return high << 32 | (uint32_t)jrand48(seed);
}

uint64_t random_magnitude(void)
{
	unsigned int shift = random_number() % 64;

	return random_number() >> shift;
}

void restart_writer(void)
{
	odb_writer_close(OP_MOVE(the.writer));
	ok(odb_writer_open(the.dir, "current", 0, &the.writer));
}

uint64_t put_image(const char *path)
{
	struct odb_image image = { .kind = ODB_IMAGE_FILE, .path = path };

	ok(odb_put_image(the.writer, &image));
	return image.id;
}

struct odb_counts counts_of(const char *path)
{
	struct odb_event event = { .name = "TIMER", .period = 1000000 };
	uint64_t image = put_image(path);

	ok(odb_put_event(the.writer, &event));
	return (struct odb_counts){ .start_ms = 1000,
				    .end_ms = 2000,
				    .image = image,
				    .application = image,
				    .event = event.id,
				    .cpu = ODB_ALL_CPUS };
}

void put_count(struct odb_counts counts, uint64_t key, uint64_t count)
{
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };

	assert_true(op_tally_add(&tally, key, count));
	ok(odb_put_counts(the.writer, &counts, &tally));
}

struct op_error *try_commit(uint64_t stored)
{
	const struct odb_ledger change = { .taken = stored, .stored = stored };

	return odb_writer_commit(the.writer, &change);
}

void commit(uint64_t stored)
{
	ok(try_commit(stored));
}

static void keep_warning(void *context, const struct op_error *warning)
{
	assert_true(op_strings_add(context, warning->cause));
}

const struct odb_tables *read_session(void)
{
	static const struct op_warnings warnings = { keep_warning,
						     &the.warnings };

	odb_session_close(OP_MOVE(the.session));
	op_strings_release(&the.warnings);
	ok(odb_session_open(SESSION, &warnings, &the.session));
	return odb_session_tables(the.session);
}

void scan_all(struct op_error *(*visit)(void *, struct odb_group *),
	      void *context)
{
	const struct odb_scan scan = { .kinds = ~0U,
				       .visit = visit,
				       .context = context };

	ok(odb_session_scan(the.session, &scan));
}

static struct op_error *add_up(void *total, struct odb_group *group)
{
	for (struct op_count count; odb_group_next(group, &count);)
		*(uint64_t *)total += count.count;
	return NULL;
}

uint64_t total_between(uint64_t since_ms, uint64_t until_ms)
{
	uint64_t total = 0;
	const struct odb_scan scan = { .kinds = ~0U,
				       .since_ms = since_ms,
				       .until_ms = until_ms,
				       .visit = add_up,
				       .context = &total };

	ok(odb_session_scan(the.session, &scan));
	return total;
}

uint64_t read_total(void)
{
	read_session();
	return total_between(0, 0);
}

static char first_match[PATH_MAX];

size_t count_files(const char *pattern)
{
	glob_t found;
	if (glob(pattern, 0, NULL, &found) != 0)
		return 0;

	size_t count = found.gl_pathc;
	snprintf(first_match, sizeof(first_match), "%s", found.gl_pathv[0]);
	globfree(&found);
	return count;
}

const char *find_file(const char *pattern)
{
	assert_int_equal(count_files(pattern), 1);
	return first_match;
}

struct odb_bytes load_file(const char *path)
{
	char *data;
	size_t size;

	ok(op_file_read(path, SIZE_MAX, &data, &size));
	return (struct odb_bytes){ (uint8_t *)data, size, size, false };
}

void write_file(const char *path, int flags, const void *data, size_t size)
{
	/* Truncating to nothing would make some file systems flush. */
	OP_AUTO(close)
	int fd = open(path, O_WRONLY | O_CREAT | (flags & ~O_TRUNC), 0644);

	assert_int_equal(op_write_all(fd, data, size), 0);
	if (flags & O_TRUNC)
		assert_int_equal(ftruncate(fd, size), 0);
}
