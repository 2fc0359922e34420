/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <inttypes.h>

#include "libdb/records.h"
#include "libutil/tally.h"

static const char *const loss_names[ODB_LOSS_COUNT] = {
	[ODB_LOSS_OTHER] = "other causes",
	[ODB_LOSS_OVERFLOW] = "buffer overflow",
	[ODB_LOSS_FILTERED] = "filtered out",
	[ODB_LOSS_WRITE] = "write failure",
	[ODB_LOSS_MEMORY] = "out of memory",
	[ODB_LOSS_INVALID] = "invalid sample",
	[ODB_LOSS_EXPIRED] = "expired",
};

void odb_ledger_add(struct odb_ledger *sum, const struct odb_ledger *more)
{
	sum->taken = op_add_saturating(sum->taken, more->taken);
	sum->stored = op_add_saturating(sum->stored, more->stored);
	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		sum->lost[i] = op_add_saturating(sum->lost[i], more->lost[i]);
	sum->throttled_ns =
		op_add_saturating(sum->throttled_ns, more->throttled_ns);
}

uint64_t odb_ledger_lost(const struct odb_ledger *ledger)
{
	uint64_t lost = 0;

	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		lost = op_add_saturating(lost, ledger->lost[i]);
	return lost;
}

const char *odb_loss_name(enum odb_loss cause)
{
	return loss_names[cause < ODB_LOSS_COUNT ? cause : ODB_LOSS_OTHER];
}

char *odb_ledger_describe(const struct odb_ledger *ledger)
{
	OP_AUTO(free) char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;

	fprintf(out, "taken %" PRIu64 ", stored %" PRIu64 ", lost %" PRIu64,
		ledger->taken, ledger->stored, odb_ledger_lost(ledger));

	int causes = 0;
	for (int i = 0; i < ODB_LOSS_COUNT; i++)
		if (ledger->lost[i])
			fprintf(out, "%s%s %" PRIu64, causes++ ? ", " : " (",
				loss_names[i], ledger->lost[i]);
	if (causes)
		fputc(')', out);
	return fclose(out) == 0 ? OP_MOVE(text) : NULL;
}
