/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <inttypes.h>

#include "libdb/records.h"
#include "libutil/tally.h"
#include "libutil/text.h"

static const char *const loss_names[ODB_LOSS_COUNT] = {
	[ODB_LOSS_OTHER] = "other causes",
	[ODB_LOSS_OVERFLOW] = "buffer overflow",
	[ODB_LOSS_FILTERED] = "filtered out",
	[ODB_LOSS_WRITE] = "write failure",
	[ODB_LOSS_MEMORY] = "out of memory",
	[ODB_LOSS_INVALID] = "invalid sample",
	[ODB_LOSS_EXPIRED] = "expired",
};

static const char *const loss_keys[] = {
	[ODB_LOSS_OTHER] = "other",	  [ODB_LOSS_OVERFLOW] = "overflow",
	[ODB_LOSS_FILTERED] = "filtered", [ODB_LOSS_WRITE] = "write",
	[ODB_LOSS_MEMORY] = "memory",	  [ODB_LOSS_INVALID] = "invalid",
	[ODB_LOSS_EXPIRED] = "expired",
};
_Static_assert(OP_COUNT(loss_keys) == ODB_LOSS_COUNT, "a cause has no key");

static const char *const cut_names[ODB_CUT_COUNT] = {
	[ODB_CUT_OTHER] = "other causes",
	[ODB_CUT_DEPTH] = "depth limit",
	[ODB_CUT_BYTES] = "stack not copied",
	[ODB_CUT_MAP] = "unknown code",
	[ODB_CUT_RULES] = "no unwind information",
	[ODB_CUT_LIMIT] = "too many stacks",
	[ODB_CUT_KERNEL] = "kernel not followed",
};

static const char *const detail_keys[ODB_DETAIL_COUNT] = {
	[ODB_DETAIL_THREAD] = "thread",
	[ODB_DETAIL_IMAGE] = "image",
	[ODB_DETAIL_ARGUMENTS] = "arguments",
};

static void add_each(uint64_t *sums, const uint64_t *more, int count)
{
	for (int i = 0; i < count; i++)
		sums[i] = op_add_saturating(sums[i], more[i]);
}

void odb_ledger_add(struct odb_ledger *sum, const struct odb_ledger *more)
{
	sum->taken = op_add_saturating(sum->taken, more->taken);
	sum->stored = op_add_saturating(sum->stored, more->stored);
	add_each(sum->lost, more->lost, ODB_LOSS_COUNT);
	sum->throttled_ns =
		op_add_saturating(sum->throttled_ns, more->throttled_ns);
	sum->stacks = op_add_saturating(sum->stacks, more->stacks);
	add_each(sum->cut, more->cut, ODB_CUT_COUNT);
	add_each(sum->without, more->without, ODB_DETAIL_COUNT);
}

static uint64_t total_of(const uint64_t *counts, int count)
{
	uint64_t total = 0;

	for (int i = 0; i < count; i++)
		total = op_add_saturating(total, counts[i]);
	return total;
}

uint64_t odb_ledger_lost(const struct odb_ledger *ledger)
{
	return total_of(ledger->lost, ODB_LOSS_COUNT);
}

uint64_t odb_ledger_missed(const struct odb_ledger *ledger)
{
	struct odb_ledger rest = *ledger;

	rest.lost[ODB_LOSS_FILTERED] = rest.lost[ODB_LOSS_EXPIRED] = 0;
	return odb_ledger_lost(&rest);
}

static uint64_t withdraw(uint64_t *from, uint64_t count)
{
	count = OP_MIN(count, *from);
	*from -= count;
	return count;
}

uint64_t odb_ledger_withdraw(struct odb_ledger *ledger,
			     const struct odb_ledger *part)
{
	withdraw(&ledger->stacks, part->stacks);
	for (int i = 0; i < ODB_CUT_COUNT; i++)
		withdraw(&ledger->cut[i], part->cut[i]);
	for (int i = 0; i < ODB_DETAIL_COUNT; i++)
		withdraw(&ledger->without[i], part->without[i]);
	return withdraw(&ledger->stored, part->stored);
}

uint64_t odb_ledger_cut(const struct odb_ledger *ledger)
{
	return total_of(ledger->cut, ODB_CUT_COUNT);
}

const char *odb_loss_name(enum odb_loss cause)
{
	return loss_names[cause < ODB_LOSS_COUNT ? cause : ODB_LOSS_OTHER];
}

const char *odb_loss_key(enum odb_loss cause)
{
	return loss_keys[cause < ODB_LOSS_COUNT ? cause : ODB_LOSS_OTHER];
}

const char *odb_detail_key(enum odb_detail detail)
{
	return detail_keys[detail];
}

/* "HEAD TOTAL (NAME N, ...)". It frees @head. */
static char *with_causes(char *head, const char *const *names,
			 const uint64_t *counts, int count)
{
	OP_AUTO(free) char *start = head;
	OP_AUTO(free) char *text = NULL;
	size_t size;
	FILE *out = start ? open_memstream(&text, &size) : NULL;
	if (!out)
		return NULL;

	fprintf(out, "%s %" PRIu64, start, total_of(counts, count));

	int causes = 0;
	for (int i = 0; i < count; i++)
		if (counts[i])
			fprintf(out, "%s%s %" PRIu64, causes++ ? ", " : " (",
				names[i], counts[i]);
	if (causes)
		fputc(')', out);
	return fclose(out) == 0 ? OP_MOVE(text) : NULL;
}

char *odb_ledger_describe(const struct odb_ledger *ledger)
{
	return with_causes(op_format("taken %" PRIu64 ", stored %" PRIu64
				     ", lost",
				     ledger->taken, ledger->stored),
			   loss_names, ledger->lost, ODB_LOSS_COUNT);
}

char *odb_ledger_describe_stacks(const struct odb_ledger *ledger)
{
	uint64_t cut = OP_MIN(odb_ledger_cut(ledger), ledger->stacks);

	return with_causes(op_format("whole %" PRIu64 ", short",
				     ledger->stacks - cut),
			   cut_names, ledger->cut, ODB_CUT_COUNT);
}
