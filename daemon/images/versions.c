/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file is a table of fixed size, in which each version has one slot. */
#include "daemon/images/versions.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "libop/layout.h"

#define TABLE OP_IMAGES_DIR "/versions"
#define SLOTS 4096
/* The coarsest file times, those of FAT. */
#define SETTLE_S 2

struct slot {
	struct opd_version version;
	struct op_contents contents;
};

bool opd_version_of(int fd, const struct op_identity *identity,
		    struct opd_version *ret)
{
	XXH128_hash_t hash = XXH3_128bits(identity, sizeof(*identity));
	struct stat st;

	*ret = (struct opd_version){ 0 };
	if (fstat(fd, &st) < 0)
		return false;
	*ret = (struct opd_version){ .device = st.st_dev,
				     .inode = st.st_ino,
				     .changed_s = st.st_ctim.tv_sec,
				     .changed_ns = st.st_ctim.tv_nsec };
	memcpy(ret->identity_hash, &hash, sizeof(hash));
	return st.st_nlink && st.st_ctime < time(NULL) - SETTLE_S;
}

static off_t place_of(const struct opd_version *version)
{
	return (off_t)(XXH3_64bits(version, sizeof(*version)) % SLOTS *
		       sizeof(struct slot));
}

bool opd_version_recall(struct op_dir *dir, const struct opd_version *version,
			struct op_contents *ret)
{
	OP_AUTO(close) int fd = dir->open(dir, TABLE, O_RDONLY, 0);
	struct slot slot;

	if (fd < 0 ||
	    pread(fd, &slot, sizeof(slot), place_of(version)) != sizeof(slot) ||
	    memcmp(&slot.version, version, sizeof(*version)) != 0)
		return false;
	*ret = slot.contents;
	return true;
}

void opd_version_note(struct op_dir *dir, const struct opd_version *version,
		      const struct op_contents *contents)
{
	OP_AUTO(close) int fd = dir->open(dir, TABLE, O_WRONLY | O_CREAT, 0600);
	const struct slot slot = { *version, *contents };

	if (fd >= 0 &&
	    pwrite(fd, &slot, sizeof(slot), place_of(version)) != sizeof(slot))
		dir->remove(dir, TABLE);
}
