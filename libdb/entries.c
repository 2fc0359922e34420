/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The gaps between sampled addresses spread evenly over many powers of two, as
 * code is hot in clusters. So a number is its width in bits, Rice-coded around
 * the group's usual width, and then its bits below the highest.
 */
#include "libdb/entries.h"

#include <endian.h>
#include <string.h>

#define CENTRE_BITS 5
#define ORDER_BITS 2
#define WIDTH_MAX 64U
#define FOLDED_MAX (2 * WIDTH_MAX)
/* Bits move at most this many at a time, which a word holds at any phase. */
#define STEP 56U

static unsigned int width_of(uint64_t value)
{
	return value ? WIDTH_MAX - __builtin_clzll(value) : 0;
}

static uint64_t low_bits(uint64_t value, unsigned int n)
{
	return value & ((1ULL << n) - 1);
}

/* 0, 1, 2, 3... for @centre, one below it, one above it, two below it... */
static unsigned int fold(unsigned int width, unsigned int centre)
{
	return width >= centre ? 2 * (width - centre) :
				 2 * (centre - width) - 1;
}

/* A width below zero comes out as a huge one. */
static unsigned int unfold(unsigned int folded, unsigned int centre)
{
	return centre + (folded >> 1 ^ -(folded & 1));
}

static uint64_t gap_before(const struct op_count *counts, size_t i)
{
	return i ? counts[i].key - counts[i - 1].key - 1 : counts[0].key;
}

/* The Rice order that is shortest for values that occur as often as @uses. */
static unsigned int best_order(const size_t uses[FOLDED_MAX + 1])
{
	uint64_t least = UINT64_MAX;
	unsigned int best = 0;

	for (unsigned int order = 0; order < 1 << ORDER_BITS; order++) {
		uint64_t bits = 0;

		for (unsigned int value = 0; value <= FOLDED_MAX; value++)
			bits += uses[value] * ((value >> order) + order);
		if (bits < least) {
			least = bits;
			best = order;
		}
	}
	return best;
}

static struct odb_coding choose_coding(const struct op_count *counts, size_t n)
{
	size_t gaps[FOLDED_MAX + 1] = { 0 }, sizes[FOLDED_MAX + 1] = { 0 };
	uint64_t widths = 0;

	for (size_t i = 0; i < n; i++)
		widths += width_of(gap_before(counts, i));

	unsigned int centre =
		OP_MIN((widths + n / 2) / n, (1U << CENTRE_BITS) - 1);
	for (size_t i = 0; i < n; i++) {
		gaps[fold(width_of(gap_before(counts, i)), centre)]++;
		sizes[width_of(counts[i].count >> 1)]++;
	}
	return (struct odb_coding){ centre, best_order(gaps),
				    best_order(sizes) };
}

struct bit_writer {
	struct odb_bytes *out;
	uint64_t word;
	unsigned int used;
};

static void flush_bytes(struct bit_writer *bits, unsigned int size)
{
	uint64_t little = htole64(bits->word);

	odb_bytes_add(bits->out, &little, size);
}

/* Add the low @n bits of @value; beyond its 64 they are zeros. */
static void put_bits(struct bit_writer *bits, uint64_t value, unsigned int n)
{
	while (n) {
		unsigned int step = OP_MIN(n, WIDTH_MAX - 1 - bits->used);

		bits->word |= low_bits(value, step) << bits->used;
		bits->used += step;
		value >>= step;
		n -= step;
		if (bits->used >= STEP) {
			flush_bytes(bits, STEP / 8);
			bits->word >>= STEP;
			bits->used -= STEP;
		}
	}
}

static void put_rice(struct bit_writer *bits, unsigned int value,
		     unsigned int order)
{
	put_bits(bits, 0, value >> order);
	put_bits(bits, value << 1 | 1, order + 1);
}

/* The bits of put_rice(), and then the low @below of @number. */
static void put_number(struct bit_writer *bits, unsigned int value,
		       unsigned int order, uint64_t number, unsigned int below)
{
	unsigned int zeros = value >> order, n = zeros + 1 + order + below;

	if (n > STEP) {
		put_rice(bits, value, order);
		put_bits(bits, number, below);
	} else {
		put_bits(bits,
			 (number << (order + 1) | low_bits(value, order) << 1 |
			  1) << zeros,
			 n);
	}
}

void odb_entries_add(struct odb_bytes *out, const struct op_count *counts,
		     size_t n)
{
	if (!n)
		return;

	struct odb_coding coding = choose_coding(counts, n);
	struct bit_writer bits = { .out = out };
	put_bits(&bits, coding.centre, CENTRE_BITS);
	put_bits(&bits, coding.gap_order, ORDER_BITS);
	put_bits(&bits, coding.count_order, ORDER_BITS);
	for (size_t i = 0; i < n; i++) {
		uint64_t gap = gap_before(counts, i);
		unsigned int below = width_of(counts[i].count >> 1);

		put_number(&bits, fold(width_of(gap), coding.centre),
			   coding.gap_order, gap, width_of(gap >> 1));
		put_number(&bits, below, coding.count_order, counts[i].count,
			   below);
	}
	flush_bytes(&bits, (bits.used + 7) / 8);
}

/* At least the next STEP bits; past the end they are zeros. */
static inline uint64_t peek_bits(const struct odb_entries *in)
{
	uint64_t at = in->position / 8, word = 0;

	if (at + sizeof(word) <= in->size) {
		memcpy(&word, in->bytes + at, sizeof(word));
		word = le64toh(word);
	} else if (at < in->size) {
		word = odb_load(in->bytes + at, in->size - at);
	}
	return word >> in->position % 8;
}

static inline uint64_t take_step(struct odb_entries *in, unsigned int n)
{
	uint64_t value = low_bits(peek_bits(in), n);

	in->position += n;
	return value;
}

/* The number that has @below bits under its highest one. */
static inline uint64_t take_number(struct odb_entries *in, unsigned int below)
{
	uint64_t value = take_step(in, OP_MIN(below, STEP));

	if (below > STEP)
		value |= take_step(in, below - STEP) << STEP;
	return value | 1ULL << below;
}

/* More than FOLDED_MAX if there are only zeros. */
static inline unsigned int take_rice(struct odb_entries *in, unsigned int order)
{
	const unsigned int reach = STEP - (1 << ORDER_BITS);

	for (unsigned int zeros = 0; zeros <= FOLDED_MAX; zeros += reach) {
		uint64_t word = peek_bits(in);

		if (low_bits(word, reach)) {
			unsigned int run = __builtin_ctzll(word);

			in->position += run + 1 + order;
			return (zeros + run) << order |
			       low_bits(word >> (run + 1), order);
		}
		in->position += reach;
	}
	return 2 * FOLDED_MAX;
}

struct odb_entries odb_entries_of(struct odb_cursor in)
{
	struct odb_entries entries = { .bytes = in.at,
				       .size = odb_cursor_left(&in) };

	entries.coding.centre = take_step(&entries, CENTRE_BITS);
	entries.coding.gap_order = take_step(&entries, ORDER_BITS);
	entries.coding.count_order = take_step(&entries, ORDER_BITS);
	return entries;
}

static inline bool take_entry(struct odb_entries *in, struct op_count *ret)
{
	unsigned int width =
		unfold(take_rice(in, in->coding.gap_order), in->coding.centre);
	if (width > WIDTH_MAX)
		return false;

	uint64_t gap = width ? take_number(in, width - 1) : 0;
	unsigned int below = take_rice(in, in->coding.count_order);
	if (below >= WIDTH_MAX)
		return false;
	ret->key = in->least_key + gap;
	ret->count = take_number(in, below);
	return ret->key >= gap && in->position <= 8 * (uint64_t)in->size;
}

bool odb_entries_next(struct odb_entries *entries, struct op_count *ret)
{
	if (!take_entry(entries, ret)) {
		entries->size = 0;
		return false;
	}
	entries->least_key = ret->key + 1;
	if (!entries->least_key) /* no key can follow the largest */
		entries->size = 0;
	return true;
}

/* Bits in a register. Past STEP of them, what it gives is nonsense. */
struct window {
	uint64_t word, used;
};

static inline uint64_t shift_out(struct window *window, unsigned int n)
{
	uint64_t value = low_bits(window->word, n % WIDTH_MAX);

	window->word >>= n % WIDTH_MAX;
	window->used += n;
	return value;
}

static inline unsigned int shift_rice(struct window *window, unsigned int order)
{
	unsigned int zeros = __builtin_ctzll(window->word | 1ULL << STEP);

	shift_out(window, zeros + 1);
	return zeros << order | shift_out(window, order);
}

/* Take the next entry if one word holds it, which is nearly always. */
static inline bool take_short_entry(struct odb_entries *in,
				    struct op_count *ret)
{
	if (in->position / 8 + sizeof(uint64_t) > in->size ||
	    in->least_key > INT64_MAX)
		return false;

	struct window window = { .word = peek_bits(in) };
	unsigned int width = unfold(shift_rice(&window, in->coding.gap_order),
				    in->coding.centre);
	uint64_t gap = 1ULL << width % WIDTH_MAX >> 1 |
		       shift_out(&window, width - (width != 0));
	unsigned int below = shift_rice(&window, in->coding.count_order);
	uint64_t count = 1ULL << below % WIDTH_MAX | shift_out(&window, below);
	if (window.used > STEP)
		return false;

	*ret = (struct op_count){ in->least_key + gap, count };
	in->least_key += gap + 1;
	in->position += window.used;
	return true;
}

size_t odb_entries_take(struct odb_entries *entries,
			struct op_count counts[ODB_ENTRIES_BATCH])
{
	for (size_t n = 0;; n++) {
		/* A copy whose address goes nowhere stays in registers. */
		struct odb_entries in = *entries;

		while (n < ODB_ENTRIES_BATCH &&
		       take_short_entry(&in, &counts[n]))
			n++;
		*entries = in;
		if (n == ODB_ENTRIES_BATCH ||
		    !odb_entries_next(entries, &counts[n]))
			return n;
	}
}

bool odb_entries_tally(struct odb_entries entries, struct op_tally *tally)
{
	struct op_count counts[ODB_ENTRIES_BATCH];

	for (size_t n; (n = odb_entries_take(&entries, counts));)
		if (!op_tally_add_many(tally, counts, n))
			return false;
	return true;
}
