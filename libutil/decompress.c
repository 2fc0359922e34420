// SPDX-License-Identifier: GPL-2.0-or-later
#include "libutil/decompress.h"

#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <lz4.h>
#include <lzma.h>
#include <string.h>
#include <sys/mman.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "libutil/file.h"

/* Twice the window that the kernel's "zstd -22 --ultra" needs. */
#define XZ_MEMORY_MAX (256 << 20)
/* What each block of lz4 but the last unpacks to. */
#define LZ4_BLOCK (8 << 20)

struct flow {
	const uint8_t *in;
	size_t in_size;
	int fd;
	uint64_t written, limit;
	uint8_t out[1 << 16];
};

/*
 * The libraries are loaded on first use, so that a daemon, which seldom unpacks
 * anything, does not carry them.
 */
#define LOAD(library, function)                                        \
	__typeof__(function) *function##_ = dlsym(library, #function); \
	if (!function##_)                                              \
	return op_error_new(0, "upgrade that library", "%s", dlerror())

static struct op_error *damaged(void)
{
	return op_error_new(0, NULL, "the compressed data is damaged or cut");
}

/* Zeros become holes, which take no memory. */
static struct op_error *store(struct flow *flow, const uint8_t *bytes,
			      size_t size)
{
	if (size > flow->limit - flow->written)
		return op_error_new(EFBIG, NULL,
				    "it unpacks to more than %llu MiB",
				    (unsigned long long)(flow->limit >> 20));

	bool hole = !size ||
		    (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
	if (!hole && pwrite(flow->fd, bytes, size, (off_t)flow->written) !=
			     (ssize_t)size)
		return op_error_nomem();
	flow->written += size;
	return NULL;
}

/* Account for one call of a decoder. One that gets nowhere is short of input.
 */
static struct op_error *advance(struct flow *flow, size_t taken, size_t given)
{
	flow->in += taken;
	flow->in_size -= taken;
	return taken || given ? store(flow, flow->out, given) : damaged();
}

static struct op_error *unpack_gzip(void *library, struct flow *flow)
{
	LOAD(library, inflateInit2_);
	LOAD(library, inflate);
	LOAD(library, inflateEnd);

	z_stream z = { 0 };
	if (inflateInit2__(&z, 16 + MAX_WBITS, ZLIB_VERSION, sizeof(z)) != Z_OK)
		return op_error_nomem();

	struct op_error *err = NULL;
	for (int status = Z_OK; !err && status != Z_STREAM_END;) {
		z.next_in = flow->in;
		z.avail_in = OP_MIN(flow->in_size, UINT_MAX);
		z.next_out = flow->out;
		z.avail_out = sizeof(flow->out);
		status = inflate_(&z, Z_NO_FLUSH);
		err = status == Z_OK || status == Z_STREAM_END ?
			      advance(flow, z.next_in - flow->in,
				      z.next_out - flow->out) :
			      damaged();
	}
	inflateEnd_(&z);
	return err;
}

static struct op_error *unpack_xz(void *library, struct flow *flow)
{
	LOAD(library, lzma_stream_decoder);
	LOAD(library, lzma_code);
	LOAD(library, lzma_end);

	lzma_stream z = LZMA_STREAM_INIT;
	if (lzma_stream_decoder_(&z, XZ_MEMORY_MAX, 0) != LZMA_OK)
		return op_error_nomem();

	struct op_error *err = NULL;
	for (lzma_ret status = LZMA_OK; !err && status != LZMA_STREAM_END;) {
		z.next_in = flow->in;
		z.avail_in = flow->in_size;
		z.next_out = flow->out;
		z.avail_out = sizeof(flow->out);
		status = lzma_code_(&z, LZMA_RUN);
		err = status == LZMA_OK || status == LZMA_STREAM_END ?
			      advance(flow, z.next_in - flow->in,
				      z.next_out - flow->out) :
			      damaged();
	}
	lzma_end_(&z);
	return err;
}

static struct op_error *unpack_zstd(void *library, struct flow *flow)
{
	LOAD(library, ZSTD_createDStream);
	LOAD(library, ZSTD_decompressStream);
	LOAD(library, ZSTD_isError);
	LOAD(library, ZSTD_freeDStream);

	ZSTD_DStream *z = ZSTD_createDStream_();
	if (!z)
		return op_error_nomem();

	struct op_error *err = NULL;
	for (size_t more = 1; !err && more;) {
		ZSTD_inBuffer in = { flow->in, flow->in_size, 0 };
		ZSTD_outBuffer out = { flow->out, sizeof(flow->out), 0 };

		more = ZSTD_decompressStream_(z, &out, &in);
		err = ZSTD_isError_(more) ? damaged() :
					    advance(flow, in.pos, out.pos);
	}
	ZSTD_freeDStream_(z);
	return err;
}

/* The next four bytes as a number, or 0 if there are fewer. */
static uint32_t take_word(struct flow *flow)
{
	uint32_t word = 0;

	if (flow->in_size >= sizeof(word)) {
		memcpy(&word, flow->in, sizeof(word));
		flow->in += sizeof(word);
		flow->in_size -= sizeof(word);
	}
	return le32toh(word);
}

/*
 * The legacy format, which kernels use: a magic number, and blocks that each
 * begin with their size. Nothing marks its end but a short block, or a size
 * that no block can have.
 */
static struct op_error *unpack_lz4(void *library, struct flow *flow)
{
	LOAD(library, LZ4_decompress_safe);

	OP_AUTO(free) uint8_t *block = malloc(LZ4_BLOCK);
	if (!block)
		return op_error_nomem();

	take_word(flow);
	for (int given = LZ4_BLOCK; given == LZ4_BLOCK;) {
		uint32_t size = take_word(flow);
		if (!size || size > LZ4_COMPRESSBOUND(LZ4_BLOCK) ||
		    !flow->in_size)
			break;
		if (size > flow->in_size)
			return damaged();

		given = LZ4_decompress_safe_((const char *)flow->in,
					     (char *)block, (int)size,
					     LZ4_BLOCK);
		if (given < 0)
			return damaged();
		OP_TRY(advance(flow, size, 0));
		OP_TRY(store(flow, block, given));
	}
	return NULL;
}

static const struct format {
	const char *magic, *library, *package;
	/* Unpack one stream. */
	struct op_error *(*unpack)(void *library, struct flow *flow);
} formats[] = {
	{ "\x1f\x8b\x08", "libz.so.1", "zlib1g", unpack_gzip },
	{ "\3757zXZ", "liblzma.so.5", "liblzma5", unpack_xz },
	{ "\x28\xb5\x2f\xfd", "libzstd.so.1", "libzstd1", unpack_zstd },
	{ "\x02\x21\x4c\x18", "liblz4.so.1", "liblz4-1", unpack_lz4 },
	/* The frame to skip with which pzstd begins each part. */
	{ "\x50\x2a\x4d\x18", "libzstd.so.1", "libzstd1", unpack_zstd },
};

static const struct format *format_of(const void *data, size_t size)
{
	for (size_t i = 0; i < OP_COUNT(formats); i++) {
		size_t length = strlen(formats[i].magic);

		if (size >= length &&
		    memcmp(data, formats[i].magic, length) == 0)
			return &formats[i];
	}
	return NULL;
}

bool op_is_compressed(const void *data, size_t size)
{
	return format_of(data, size);
}

OP_DEFINE_AUTO(void, dlclose)

static struct op_error *unpack(const struct format *format, struct flow *flow)
{
	OP_AUTO(dlclose) void *library = dlopen(format->library, RTLD_NOW);

	if (!library)
		return op_error_advise(op_error_new(0, NULL, "%s", dlerror()),
				       "on Debian, install %s",
				       format->package);
	return format->unpack(library, flow);
}

struct op_error *op_decompress(const void *data, size_t size, uint64_t limit,
			       int *ret)
{
	if (!op_is_compressed(data, size))
		return op_error_new(
			0, NULL, "it is not packed with gzip, xz, zstd or lz4");

	OP_AUTO(close) int fd = memfd_create("unpacked", MFD_CLOEXEC);
	if (fd < 0)
		return op_error_new(errno, NULL,
				    "cannot make a file in memory");

	struct flow flow = { data, size, fd, .limit = limit };
	for (const struct format *format;
	     (format = format_of(flow.in, flow.in_size));)
		OP_TRY(unpack(format, &flow));
	if (ftruncate(fd, (off_t)flow.written) < 0)
		return op_error_nomem();
	*ret = op_move_fd(&fd);
	return NULL;
}

struct op_error *op_decompress_file(int fd, uint64_t offset, uint64_t limit,
				    int *ret)
{
	off_t size = op_file_size(fd);
	if (size < 0)
		return op_error_new((int)-size, NULL, "cannot read it");
	if (offset >= (uint64_t)size)
		return damaged();

	char *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return op_error_new(errno, NULL, "cannot read it");

	struct op_error *err =
		op_decompress(data + offset, size - offset, limit, ret);
	munmap(data, size);
	return err;
}
