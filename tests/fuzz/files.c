// SPDX-License-Identifier: GPL-2.0-or-later
/* Inputs as files, and their checksums. */
#include <fcntl.h>
#include <sys/mman.h>
#include <xxhash.h>

#include "libdb/block.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "tests/fuzz/fuzz.h"

#define NEXT_FILE "\n--8<--"
#define FILES_MAX 24
#define NAME_SIZE_MAX 300

static char *dir;

static void remove_dir(void)
{
	fuzz_must(op_remove_tree(dir));
}

const char *fuzz_dir(void)
{
	if (!dir) {
		dir = op_format("%s/op-fuzz-XXXXXX",
				getenv("TMPDIR") ?: "/tmp");
		assert(mkdtemp(dir));
		atexit(remove_dir);
	}
	return dir;
}

static void write_cursor(int fd, struct odb_cursor in)
{
	assert(op_write_all(fd, in.at, odb_cursor_left(&in)) == 0);
}

static void create(const char *name, struct odb_cursor contents)
{
	if (strstr(name, "..") || strlen(name) > NAME_SIZE_MAX)
		return;

	OP_AUTO(free) char *path = op_format("%s/%s", dir, name);
	OP_AUTO(free) char *parent = strndup(path, op_base_name(path) - path);
	op_error_free(op_make_directories(parent, 0700));

	OP_AUTO(close) int fd = creat(path, 0600);
	if (fd >= 0)
		write_cursor(fd, contents);
}

struct odb_cursor fuzz_unpack(struct odb_cursor in)
{
	struct odb_cursor head = fuzz_take_until(&in, NEXT_FILE);

	fuzz_must(op_remove_tree(fuzz_dir()));
	fuzz_must(op_make_directories(dir, 0700));
	for (int i = 0; i < FILES_MAX && odb_cursor_left(&in); i++) {
		struct odb_cursor file = fuzz_take_until(&in, NEXT_FILE);
		OP_AUTO(free)
		char *name = fuzz_text(fuzz_take_until(&file, "\n"));

		create(name, file);
	}
	return head;
}

void fuzz_add_file(struct odb_bytes *out, const char *name, const char *text)
{
	OP_AUTO(free) char *part = op_format(NEXT_FILE "%s\n%s", name, text);

	odb_bytes_add(out, part, strlen(part));
}

void fuzz_add_contents(struct odb_bytes *out, const char *path)
{
	OP_AUTO(free) char *bytes = NULL;
	size_t size = 0;

	fuzz_must(op_file_read(path, 1 << 20, &bytes, &size));
	odb_bytes_add(out, bytes, size);
}

void fuzz_add_copy(struct odb_bytes *out, const char *name, const char *path)
{
	fuzz_add_file(out, name, "");
	fuzz_add_contents(out, path);
}

void fuzz_add_tree(struct odb_bytes *out, const char *top, const char *name)
{
	OP_AUTO(free) char *path = op_format("%s/%s", top, name);
	OP_AUTO(fts_close) FTS *tree = op_tree_open(path);

	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info == FTS_F)
			fuzz_add_copy(out, entry->fts_path + strlen(top) + 1,
				      entry->fts_path);
}

int fuzz_file(struct odb_cursor in)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	write_cursor(fd, in);
	lseek(fd, 0, SEEK_SET);
	return fd;
}

static void put_sum(uint8_t *sum, const uint8_t *bytes, size_t size,
		    uint64_t seed)
{
	if (odb_load(sum, 4))
		odb_store(sum, 4, XXH3_64bits_withSeed(bytes, size, seed));
}

/* From the end, since blocks nest. doc/oprofile-samples.5 has the layouts. */
uint8_t *fuzz_seal(struct odb_cursor in)
{
	size_t size = odb_cursor_left(&in);
	uint8_t *bytes = fuzz_copy(in);

	for (size_t left = ODB_BLOCK_HEAD_SIZE; left <= size; left++) {
		uint8_t *at = bytes + size - left;

		if (*at == 0x89 && at[1] == 'O' && left >= ODB_HEADER_SIZE)
			put_sum(at + 12, at, 12, 0);
		else if (*at == 0xdb && at[1] == 0xb1 &&
			 odb_load(at + 4, 4) <= left - ODB_BLOCK_HEAD_SIZE)
			put_sum(at + 8, at + ODB_BLOCK_HEAD_SIZE,
				odb_load(at + 4, 4), odb_load(at + 2, 2));
	}
	return bytes;
}
