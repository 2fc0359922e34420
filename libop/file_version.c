/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file is a table of fixed size, in which each version has one slot. */
#include "libop/file_version.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define NAME "versions"
#define TABLE OP_IMAGES_DIR "/" NAME
#define SLOTS 4096
/* The coarsest file times, those of FAT. */
#define SETTLE_S 2

struct slot {
	struct op_file_version version;
	struct op_contents contents;
};

bool op_file_version_of(int fd, const struct op_identity *identity,
			struct op_file_version *ret)
{
	XXH128_hash_t hash = XXH3_128bits(identity, sizeof(*identity));
	struct stat st;

	*ret = (struct op_file_version){ 0 };
	if (fstat(fd, &st) < 0)
		return false;
	*ret = (struct op_file_version){ .device = st.st_dev,
					 .inode = st.st_ino,
					 .changed_s = st.st_ctim.tv_sec,
					 .changed_ns = st.st_ctim.tv_nsec };
	memcpy(ret->identity_hash, &hash, sizeof(hash));
	return st.st_nlink && st.st_ctime < time(NULL) - SETTLE_S;
}

static off_t place_of(const struct op_file_version *version)
{
	return (off_t)(XXH3_64bits(version, sizeof(*version)) % SLOTS *
		       sizeof(struct slot));
}

static bool read_slot(int fd, const struct op_file_version *version,
		      struct op_contents *ret)
{
	struct slot slot;

	if (fd < 0 ||
	    pread(fd, &slot, sizeof(slot), place_of(version)) != sizeof(slot) ||
	    memcmp(&slot.version, version, sizeof(*version)) != 0)
		return false;
	*ret = slot.contents;
	return true;
}

bool op_file_version_look_up(const char *images,
			     const struct op_file_version *version,
			     struct op_contents *ret)
{
	OP_AUTO(free) char *path = op_format("%s/" NAME, images);
	OP_AUTO(close) int fd = path ? op_open_regular(AT_FDCWD, path) : -1;

	return read_slot(fd, version, ret);
}

bool op_file_version_recall(struct op_dir *dir,
			    const struct op_file_version *version,
			    struct op_contents *ret)
{
	OP_AUTO(close) int fd = dir->open(dir, TABLE, O_RDONLY, 0);

	return read_slot(fd, version, ret);
}

void op_file_version_note(struct op_dir *dir,
			  const struct op_file_version *version,
			  const struct op_contents *contents)
{
	OP_AUTO(close) int fd = dir->open(dir, TABLE, O_WRONLY | O_CREAT, 0600);
	const struct slot slot = { *version, *contents };

	if (fd >= 0 &&
	    pwrite(fd, &slot, sizeof(slot), place_of(version)) != sizeof(slot))
		dir->remove(dir, TABLE);
}
