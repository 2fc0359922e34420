/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Labels and marks as users give them and see them. */
#ifndef LIBDB_NOTES_H
#define LIBDB_NOTES_H

#include "libdb/session.h"
#include "libdb/writer.h"

/** Check that @text is a KEY=VALUE that can label a session. */
OP_MUST_CHECK struct op_error *odb_label_check(const char *text);
OP_MUST_CHECK struct op_error *odb_mark_check(const char *name);

/** Check and commit the label @text. @writer has no counts waiting. */
OP_MUST_CHECK struct op_error *odb_label_commit(struct odb_writer *writer,
						const char *text);
/** Likewise for a mark. */
OP_MUST_CHECK struct op_error *
odb_mark_commit(struct odb_writer *writer, const char *name, uint64_t time_ms);

/** Whether a user gave @label, and not one of our tools. */
bool odb_label_is_users(const struct odb_label *label);

/** Write a line for each label that a user gave: @title, and KEY=VALUE. */
void odb_labels_print(FILE *out, const char *title,
		      const struct odb_tables *tables);

#endif
