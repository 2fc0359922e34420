/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bin has 16 bits, and a histogram has a bin for every address in its range.
 * But gprof takes any number of histograms, if their ranges are disjoint or the
 * same, and adds the same ones up. So a wide gap ends a histogram, and a bin
 * that is too full is a histogram by itself, repeated until it is all told.
 */
#include "pp/format/gmon.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/gmon_out.h>

#define GAP_BINS_MAX (1 << 19)
#define HISTOGRAM_BINS_MAX (1 << 26)
#define COUNT_MAX INT32_MAX /* what gprof adds up in */

struct output {
	const struct pp_gmon *gmon;
	FILE *file;
	uint64_t bin_size;
	struct op_count *bins; /* the ones in use, by address / bin_size */
	size_t bin_count;
};

static void put(const struct output *out, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		size_t byte = out->gmon->big_endian ? size - 1 - i : i;

		putc_unlocked((uint8_t)(value >> 8 * byte), out->file);
	}
}

static void put_header(const struct output *out)
{
	static const char spare[12];

	fputs(GMON_MAGIC, out->file);
	put(out, GMON_VERSION, sizeof(uint32_t));
	fwrite(spare, sizeof(spare), 1, out->file);
}

static void put_histogram(const struct output *out, const struct op_count *bins,
			  size_t count)
{
	/* The unit, padded, and its abbreviation; then one sample is one. */
	static const char unit[16] = "samples\0\0\0\0\0\0\0\0001";
	uint64_t low = bins[0].key, high = bins[count - 1].key + 1;

	put(out, GMON_TAG_TIME_HIST, 1);
	put(out, low * out->bin_size, out->gmon->address_size);
	put(out, high * out->bin_size, out->gmon->address_size);
	put(out, high - low, sizeof(uint32_t));
	put(out, 1, sizeof(uint32_t));
	fwrite(unit, sizeof(unit), 1, out->file);
	for (uint64_t at = low; at < high; at++)
		put(out, at == bins->key ? bins++->count : 0, sizeof(uint16_t));
}

static void put_full_bin(const struct output *out, struct op_count bin)
{
	for (uint64_t left = bin.count; left; left -= bin.count) {
		bin.count = OP_MIN(left, UINT16_MAX);
		put_histogram(out, &bin, 1);
	}
}

static bool continues(const struct op_count *first, const struct op_count *next)
{
	return next->count <= UINT16_MAX &&
	       next->key - next[-1].key <= GAP_BINS_MAX &&
	       next->key - first->key < HISTOGRAM_BINS_MAX;
}

static void put_histograms(const struct output *out)
{
	const struct op_count *end = out->bins + out->bin_count;

	for (const struct op_count *at = out->bins, *next; at < end;
	     at = next) {
		next = at + 1;
		if (at->count > UINT16_MAX) {
			put_full_bin(out, *at);
			continue;
		}
		while (next < end && continues(at, next))
			next++;
		put_histogram(out, at, next - at);
	}
}

static void put_arcs(const struct output *out)
{
	op_vec_for_each(arc, &out->gmon->arcs) {
		put(out, GMON_TAG_CG_ARC, 1);
		put(out, arc->caller, out->gmon->address_size);
		put(out, arc->callee, out->gmon->address_size);
		put(out, arc->count, sizeof(uint32_t));
	}
}

static struct op_error *check_count(uint64_t count, uint64_t address)
{
	if (count <= COUNT_MAX)
		return NULL;
	return op_error_new(0, "select fewer samples, or use opreport",
			    "the count of %" PRIu64 " at address 0x%" PRIx64
			    " is more than gprof can hold",
			    count, address);
}

static struct op_error *fill_bins(struct output *out)
{
	OP_AUTO(op_tally_release) struct op_tally bins = { 0 };

	out->bin_size = 8;
	op_tally_for_each(sample, &out->gmon->samples)
		if (sample->key % 4)
			out->bin_size = 2;
	op_tally_for_each(sample, &out->gmon->samples)
		if (!op_tally_add(&bins, sample->key / out->bin_size,
				  sample->count))
			return op_error_nomem();
	op_tally_for_each(bin, &bins)
		OP_TRY(check_count(bin->count, bin->key * out->bin_size));
	out->bins = op_tally_sorted(&bins);
	out->bin_count = bins.count;
	return out->bins ? NULL : op_error_nomem();
}

static int by_ends(const void *left, const void *right)
{
	const struct pp_gmon_arc *a = left, *b = right;

	return OP_COMPARE(a->caller, b->caller) ?:
		       OP_COMPARE(a->callee, b->callee);
}

static struct op_error *merge_arcs(struct pp_gmon *gmon)
{
	size_t kept = 0;

	op_vec_sort(&gmon->arcs, by_ends);
	op_vec_for_each(arc, &gmon->arcs) {
		struct pp_gmon_arc *last = kept ? &gmon->arcs.at[kept - 1] :
						  NULL;

		if (last && by_ends(last, arc) == 0)
			last->count =
				op_add_saturating(last->count, arc->count);
		else
			gmon->arcs.at[kept++] = *arc;
	}
	gmon->arcs.count = kept;
	op_vec_for_each(arc, &gmon->arcs)
		OP_TRY(check_count(arc->count, arc->caller));
	return NULL;
}

/* False with errno set. */
static bool put_file(struct output *out, const char *path)
{
	OP_AUTO(fclose) FILE *file = fopen(path, "we");
	if (!file)
		return false;

	out->file = file;
	put_header(out);
	put_histograms(out);
	put_arcs(out);
	return !ferror(file) && fclose(OP_MOVE(file)) == 0;
}

struct op_error *pp_gmon_write(struct pp_gmon *gmon, const char *path)
{
	struct output out = { .gmon = gmon };
	struct op_error *err = merge_arcs(gmon) ?: fill_bins(&out);

	/* A reader that has seen enough is no fault. */
	if (!err && !put_file(&out, path) && errno != EPIPE)
		err = op_error_new(errno,
				   "name another file with --output-filename",
				   "cannot write %s", path);
	free(out.bins);
	return err;
}

void pp_gmon_release(struct pp_gmon *gmon)
{
	op_tally_release(&gmon->samples);
	op_vec_release(&gmon->arcs);
}
