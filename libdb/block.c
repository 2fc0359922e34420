/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/block.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "libutil/file.h"

static const uint8_t magic[8] = { 0x89, 'O', 'P', 'R', 'O', 'F', '\r', '\n' };
static const uint8_t marker[2] = { 0xdb, 0xb1 };

enum {
	HEADER_MAJOR = 8,
	HEADER_MINOR = 9,
	HEADER_ROLE = 10,
	HEADER_SUM = 12
};
enum {
	BLOCK_KIND = 2,
	BLOCK_LENGTH = 4,
	BLOCK_SUM = 8
};

static uint32_t checksum(const uint8_t *data, size_t size, unsigned int seed)
{
	return (uint32_t)XXH3_64bits_withSeed(data, size, seed);
}

void odb_header_add(struct odb_bytes *out, enum odb_role role)
{
	uint8_t header[ODB_HEADER_SIZE] = {
		[HEADER_MAJOR] = ODB_MAJOR,
		[HEADER_MINOR] = ODB_MINOR,
	};

	memcpy(header, magic, sizeof(magic));
	odb_store(header + HEADER_ROLE, 2, role);
	odb_store(header + HEADER_SUM, 4, checksum(header, HEADER_SUM, 0));
	odb_bytes_add(out, header, sizeof(header));
}

bool odb_header_begun(struct odb_cursor file)
{
	size_t size = OP_MIN(odb_cursor_left(&file), sizeof(magic));

	return !size || memcmp(file.at, magic, size) == 0;
}

static bool header_sound(struct odb_cursor file)
{
	return odb_cursor_left(&file) >= ODB_HEADER_SIZE &&
	       odb_header_begun(file) &&
	       odb_load(file.at + HEADER_SUM, 4) ==
		       checksum(file.at, HEADER_SUM, 0);
}

unsigned int odb_header_role(struct odb_cursor file)
{
	return header_sound(file) ? odb_load(file.at + HEADER_ROLE, 2) : 0;
}

bool odb_header_is_later(struct odb_cursor file)
{
	return header_sound(file) && file.at[HEADER_MINOR] > ODB_MINOR;
}

bool odb_is_saved_profile(const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	uint8_t header[ODB_HEADER_SIZE];
	ssize_t size = fd < 0 ? 0 : read(fd, header, sizeof(header));
	if (size <= 0)
		return false;

	struct odb_cursor file = odb_cursor_of(header, size);
	return odb_header_begun(file) &&
	       (!header_sound(file) ||
		odb_header_role(file) == ODB_ROLE_PROFILE);
}

struct op_error *odb_header_check(struct odb_cursor file)
{
	if (!header_sound(file) || file.at[HEADER_MAJOR] <= ODB_MAJOR)
		return NULL;
	return op_error_new(
		0, "use a newer oprofile-ng",
		"its format is version %d, and this release knows version %d",
		file.at[HEADER_MAJOR], ODB_MAJOR);
}

size_t odb_block_begin(struct odb_bytes *out)
{
	static const uint8_t blank[ODB_BLOCK_HEAD_SIZE];
	size_t begun = out->count;

	odb_bytes_add(out, blank, sizeof(blank));
	return begun;
}

void odb_block_end(struct odb_bytes *out, size_t begun, unsigned int kind)
{
	size_t length = out->count - begun - ODB_BLOCK_HEAD_SIZE;

	out->failed |= length > UINT32_MAX;
	if (out->failed)
		return;

	uint8_t *head = out->at + begun;
	memcpy(head, marker, sizeof(marker));
	odb_store(head + BLOCK_KIND, 2, kind);
	odb_store(head + BLOCK_LENGTH, 4, length);
	odb_store(head + BLOCK_SUM, 4,
		  checksum(head + ODB_BLOCK_HEAD_SIZE, length, kind));
}

struct odb_blocks odb_blocks_of(struct odb_cursor file)
{
	struct odb_blocks blocks = {
		.rest = file,
		.budget = 16 * (uint64_t)odb_cursor_left(&file),
		.damaged = !header_sound(file),
	};

	if (!blocks.damaged)
		blocks.rest.at += ODB_HEADER_SIZE;
	return blocks;
}

/* Whether @in begins with what looks like a block. */
static bool peek(struct odb_cursor in, struct odb_block *ret)
{
	size_t left = odb_cursor_left(&in);
	if (left < ODB_BLOCK_HEAD_SIZE ||
	    memcmp(in.at, marker, sizeof(marker)) != 0)
		return false;

	uint64_t length = odb_load(in.at + BLOCK_LENGTH, 4);
	if (length > left - ODB_BLOCK_HEAD_SIZE)
		return false;
	ret->kind = odb_load(in.at + BLOCK_KIND, 2);
	ret->payload = odb_cursor_of(in.at + ODB_BLOCK_HEAD_SIZE, length);
	return true;
}

/* An unchecked length is believed only if it leads to a block or to the end. */
static bool can_skip(const struct odb_blocks *blocks, struct odb_block block)
{
	struct odb_cursor after = { .at = block.payload.end,
				    .end = blocks->rest.end };
	struct odb_block next;

	return !blocks->damaged && blocks->unwanted &&
	       blocks->unwanted(blocks->context, block) &&
	       (after.at == after.end || peek(after, &next));
}

/* Without the budget, a file of false heads would take quadratic time. */
static bool verify(struct odb_blocks *blocks, struct odb_block block)
{
	size_t length = odb_cursor_left(&block.payload);

	if (length > blocks->budget)
		return false;
	if (checksum(block.payload.at, length, block.kind) ==
	    odb_load(blocks->rest.at + BLOCK_SUM, 4))
		return true;
	blocks->budget -= length;
	return false;
}

static void resynchronise(struct odb_blocks *blocks)
{
	struct odb_cursor *rest = &blocks->rest;
	const uint8_t *next = memmem(rest->at + 1, odb_cursor_left(rest) - 1,
				     marker, sizeof(marker));

	rest->at = next ? next : rest->end;
	blocks->damaged = true;
}

bool odb_blocks_next(struct odb_blocks *blocks, struct odb_block *ret)
{
	while (odb_cursor_left(&blocks->rest)) {
		bool found = peek(blocks->rest, ret);

		if (found && can_skip(blocks, *ret)) {
			blocks->rest.at = ret->payload.end;
		} else if (found && verify(blocks, *ret)) {
			blocks->rest.at = ret->payload.end;
			return true;
		} else {
			resynchronise(blocks);
		}
	}
	return false;
}

int odb_map(int fd, uint64_t limit, struct odb_cursor *ret)
{
	struct stat st;
	if (fstat(fd, &st) < 0)
		return -errno;

	size_t size = OP_MIN((uint64_t)st.st_size, limit);
	void *at = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) :
			  NULL;
	if (at == MAP_FAILED)
		return -errno;
	*ret = odb_cursor_of(at, size);
	return 0;
}

void odb_unmap(struct odb_cursor *file)
{
	if (file->at)
		munmap((void *)file->at, odb_cursor_left(file));
	*file = (struct odb_cursor){ 0 };
}
