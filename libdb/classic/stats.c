/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/stats.h"

#include <fcntl.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/tally.h"
#include "libutil/text.h"

#define NUMBER_SIZE_MAX 64

/* A lost backtrace is no lost sample. */
static const struct {
	const char *name;
	enum odb_loss cause;
} losses[] = {
	{ "event_lost_overflow", ODB_LOSS_OVERFLOW },
	{ "sample_lost_overflow", ODB_LOSS_OVERFLOW },
	{ "lost_records_by_kernel", ODB_LOSS_OVERFLOW },
	{ "lost_samplefile", ODB_LOSS_WRITE },
	{ "sample_invalid_eip", ODB_LOSS_INVALID },
	{ "sample_lost_no_mapping", ODB_LOSS_INVALID },
	{ "sample_lost_no_mm", ODB_LOSS_INVALID },
	{ "lost_no_mapping", ODB_LOSS_INVALID },
	{ "lost_invalid_domain", ODB_LOSS_INVALID },
	{ "lost_invalid_hypervisor_addr", ODB_LOSS_INVALID },
	{ "lost_kernel", ODB_LOSS_OTHER },
	{ "lost_no_app_for_kernel_sample", ODB_LOSS_OTHER },
	{ "lost_no_app_for_user_sample", ODB_LOSS_OTHER },
};

static struct op_error *add_loss(const char *path, enum odb_loss cause,
				 struct odb_ledger *ledger)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	OP_AUTO(free) char *text = NULL;
	struct odb_ledger loss = { 0 };

	if (fd >= 0 && op_read_all(fd, NUMBER_SIZE_MAX, &text, NULL) == 0)
		text[strcspn(text, "\n")] = '\0';
	if (!text || !op_parse_u64(text, 10, &loss.taken))
		return op_error_new(0, "lost samples may go unreported",
				    "cannot read a number from %s", path);
	loss.lost[cause] = loss.taken;
	odb_ledger_add(ledger, &loss);
	return NULL;
}

bool odb_classic_stats_read(const char *path, struct odb_ledger *ledger,
			    const struct op_warnings *warnings)
{
	OP_AUTO(free) char *top = op_format("%s/stats", path);
	OP_AUTO(fts_close) FTS *tree = top ? op_tree_open(top) : NULL;
	bool throttled = false;

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_F)
			continue;
		throttled |= strcmp(entry->fts_parent->fts_name, "throttled") ==
			     0;
		for (size_t i = 0; i < OP_COUNT(losses); i++)
			if (strcmp(entry->fts_name, losses[i].name) == 0)
				op_warn(warnings,
					add_loss(entry->fts_path,
						 losses[i].cause, ledger));
	}
	return throttled;
}
