// SPDX-License-Identifier: GPL-2.0-or-later
#include "libop/kernel_unpack.h"

#include <elf.h>
#include <endian.h>
#include <string.h>

#include "libutil/decompress.h"

/* A vmlinux with all its DWARF has about a third of this. */
#define UNPACKED_MAX (2ULL << 30)
/* A compressed copy of a vmlinuz has two. */
#define LAYERS_MAX 2

/* Where the fields are, by the kernel's boot protocols. All little-endian. */
enum {
	BZIMAGE_SETUP_SECTORS = 0x1f1, /* those after the boot sector */
	BZIMAGE_MAGIC = 0x202,
	BZIMAGE_PAYLOAD = 0x248, /* its offset from the end of the setup */
	ZBOOT_MAGIC = 4,
	ZBOOT_PAYLOAD = 8,
	ARM64_MAGIC = 0x38,
	SECTOR = 512,
};

static uint32_t word_at(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

/* *@payload is where the compressed data begins, if there is any. */
static enum op_kernel_form examine(int fd, uint64_t *payload)
{
	uint8_t head[2 * SECTOR] = { 0 };

	*payload = 0;
	if (pread(fd, head, sizeof(head), 0) < 0)
		return OP_KERNEL_UNKNOWN;
	if (memcmp(head, ELFMAG, SELFMAG) == 0)
		return OP_KERNEL_ELF;
	if (op_is_compressed(head, sizeof(head)))
		return OP_KERNEL_COMPRESSED;
	if (memcmp(head + ARM64_MAGIC, "ARM\x64", 4) == 0)
		return OP_KERNEL_ARM64;

	if (memcmp(head + ZBOOT_MAGIC, "zimg", 4) == 0)
		*payload = word_at(head + ZBOOT_PAYLOAD);
	else if (memcmp(head + BZIMAGE_MAGIC, "HdrS", 4) == 0)
		*payload = (head[BZIMAGE_SETUP_SECTORS] + 1ULL) * SECTOR +
			   word_at(head + BZIMAGE_PAYLOAD);
	return *payload ? OP_KERNEL_BOOTABLE : OP_KERNEL_UNKNOWN;
}

enum op_kernel_form op_kernel_form_of(int fd)
{
	uint64_t payload;

	return examine(fd, &payload);
}

struct op_error *op_kernel_unpack(int *fd, const char *path)
{
	for (int layer = 0; layer < LAYERS_MAX; layer++) {
		uint64_t payload;
		enum op_kernel_form form = examine(*fd, &payload);
		if (form != OP_KERNEL_COMPRESSED && form != OP_KERNEL_BOOTABLE)
			break;

		int inner = -1;
		OP_TRY(op_error_wrap(op_decompress_file(*fd, payload,
							UNPACKED_MAX, &inner),
				     "cannot unpack %s", path));
		close(*fd);
		*fd = inner;
	}
	return NULL;
}
