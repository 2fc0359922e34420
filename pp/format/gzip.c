/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/gzip.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "libutil/macros.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define MEMORY_LEVEL 8

struct pp_gzip {
	FILE *out;
	z_stream z;
	size_t waiting; /* pieces are small, and each deflate() has its cost */
	unsigned char plain[1 << 16], packed[1 << 16];
};

struct pp_gzip *pp_gzip_new(FILE *out)
{
	struct pp_gzip *gzip = calloc(1, sizeof(*gzip));

	if (!gzip ||
	    deflateInit2(&gzip->z, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
		free(gzip);
		return NULL;
	}
	gzip->out = out;
	return gzip;
}

/* Once set up, deflate() fails only if it is misused. */
static void drain(struct pp_gzip *gzip, int flush)
{
	gzip->z.next_in = gzip->plain;
	gzip->z.avail_in = gzip->waiting;
	gzip->waiting = 0;
	do {
		gzip->z.next_out = gzip->packed;
		gzip->z.avail_out = sizeof(gzip->packed);
		deflate(&gzip->z, flush);
		fwrite(gzip->packed, 1, gzip->z.next_out - gzip->packed,
		       gzip->out);
	} while (!gzip->z.avail_out);
}

void pp_gzip_write(struct pp_gzip *gzip, const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = OP_MIN(size - done, sizeof(gzip->plain) - gzip->waiting);
		memcpy(gzip->plain + gzip->waiting, (const char *)bytes + done,
		       part);
		gzip->waiting += part;
		if (gzip->waiting == sizeof(gzip->plain))
			drain(gzip, Z_NO_FLUSH);
	}
}

void pp_gzip_finish(struct pp_gzip *gzip)
{
	drain(gzip, Z_FINISH);
}

void pp_gzip_free(struct pp_gzip *gzip)
{
	if (gzip)
		deflateEnd(&gzip->z);
	free(gzip);
}
