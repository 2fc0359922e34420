/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/identity.h"

#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <xxhash.h>

#include "libutil/file.h"

/* Linkers write some hundred bytes of notes; a file may claim gigabytes. */
#define NOTES_MAX 65536
#define HEADERS_MAX 4096

OP_DEFINE_AUTO(Elf, elf_end)
OP_DEFINE_AUTO(XXH3_state_t, XXH3_freeState)

static size_t round_up(size_t size, size_t alignment)
{
	return (size + alignment - 1) & ~(alignment - 1);
}

static bool find_build_id(const uint8_t *notes, size_t size, size_t alignment,
			  struct op_identity *identity)
{
	Elf64_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));

		size_t name = at + sizeof(note);
		size_t body = round_up(name + note.n_namesz, alignment);
		if (body + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    memcmp(notes + name, "GNU", 4) == 0 && note.n_descsz &&
		    note.n_descsz <= OP_BUILD_ID_MAX) {
			identity->build_id_size = note.n_descsz;
			memcpy(identity->build_id, notes + body, note.n_descsz);
			return true;
		}
		at = round_up(body + note.n_descsz, alignment);
	}
	return false;
}

bool op_identity_of_notes(const void *notes, size_t size,
			  struct op_identity *ret)
{
	*ret = (struct op_identity){ 0 };
	return find_build_id(notes, size, 4, ret);
}

static bool read_segment_notes(Elf *elf, const GElf_Phdr *segment,
			       struct op_identity *identity)
{
	if (segment->p_type != PT_NOTE || segment->p_filesz > NOTES_MAX)
		return false;

	bool wide = segment->p_align == 8;
	const Elf_Data *notes = elf_getdata_rawchunk(
		elf, (int64_t)segment->p_offset, segment->p_filesz,
		wide ? ELF_T_NHDR8 : ELF_T_NHDR);
	return notes && notes->d_buf &&
	       find_build_id(notes->d_buf, notes->d_size, wide ? 8 : 4,
			     identity);
}

/* Fill in the build id, and narrow the bytes to hash to the program headers. */
static void read_headers(int fd, struct op_identity *identity, uint64_t *start,
			 uint64_t *size)
{
	elf_version(EV_CURRENT);

	/* Not mapped: the file's owner may cut it short at any moment. */
	OP_AUTO(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	if (!elf || !gelf_getehdr(elf, &header) || header.e_phnum > HEADERS_MAX)
		return;

	for (int i = 0; i < header.e_phnum; i++) {
		GElf_Phdr segment;

		if (gelf_getphdr(elf, i, &segment) &&
		    read_segment_notes(elf, &segment, identity)) {
			*start = header.e_phoff;
			*size = gelf_fsize(elf, ELF_T_PHDR, header.e_phnum,
					   EV_CURRENT);
			return;
		}
	}
}

/* Not on the stack: the recorder samples itself, and its stack is copied. */
#define CHUNK_BYTES 65536

static int hash_range(int fd, uint64_t start, uint64_t size,
		      uint8_t hash[OP_HASH_SIZE])
{
	OP_AUTO(XXH3_freeState) XXH3_state_t *state = XXH3_createState();
	OP_AUTO(free) uint8_t *chunk = malloc(CHUNK_BYTES);
	if (!state || !chunk)
		return -ENOMEM;

	XXH3_128bits_reset(state);
	for (uint64_t done = 0; done < size;) {
		ssize_t n = TEMP_FAILURE_RETRY(
			pread(fd, chunk, OP_MIN(CHUNK_BYTES, size - done),
			      (off_t)(start + done)));

		if (n <= 0)
			return n ? -errno : -ENODATA;
		XXH3_128bits_update(state, chunk, n);
		done += n;
	}

	XXH128_canonical_t canonical;
	XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
	memcpy(hash, canonical.digest, OP_HASH_SIZE);
	return 0;
}

struct op_error *op_identity_of_file(int fd, struct op_identity *ret)
{
	off_t length = op_file_size(fd);
	if (length < 0)
		return op_error_new((int)-length, NULL, "cannot read it");

	struct op_identity identity = { .size = length };
	uint64_t start = 0, size = length;
	read_headers(fd, &identity, &start, &size);

	int result = hash_range(fd, start, size, identity.hash);
	if (result)
		return op_error_new(-result, NULL, "cannot read it");
	*ret = identity;
	return NULL;
}

int op_contents_of_file(int fd, struct op_contents *ret)
{
	off_t length = op_file_size(fd);

	return length < 0 ? (int)length : hash_range(fd, 0, length, ret->hash);
}

bool op_identity_known(const struct op_identity *identity)
{
	return identity->size || identity->build_id_size;
}

bool op_identity_equal(const struct op_identity *a, const struct op_identity *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}
