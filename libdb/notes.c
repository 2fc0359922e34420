/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/notes.h"

#include <string.h>

#include "libutil/text.h"

#define NOTE_MAX 4096

static struct op_error *check_length(const char *what, const char *text)
{
	if (strlen(text) <= NOTE_MAX)
		return NULL;
	return op_error_new(0, "shorten it", "a %s has at most %d bytes", what,
			    NOTE_MAX);
}

struct op_error *odb_label_check(const char *text)
{
	const char *equals = strchr(text, '=');

	OP_TRY(check_length("label", text));
	if (!equals || equals == text || !equals[1])
		return op_error_new(
			0, "give KEY=VALUE, as in --label queries=5000",
			"'%s' is not a label", text);
	if (op_skip_prefix(text, ODB_LABEL_THROTTLED "="))
		return op_error_new(0, "choose another key",
				    "the label " ODB_LABEL_THROTTLED
				    " is reserved");
	return NULL;
}

struct op_error *odb_mark_check(const char *name)
{
	if (!*name)
		return op_error_new(0, "write --mark=NAME",
				    "a mark needs a name");
	return check_length("mark's name", name);
}

struct op_error *odb_label_commit(struct odb_writer *writer, const char *text)
{
	OP_TRY(odb_label_check(text));

	size_t length = strcspn(text, "=");
	OP_AUTO(free) char *key = strndup(text, length);
	if (!key)
		return op_error_nomem();
	OP_TRY(odb_put_label(writer,
			     &(struct odb_label){ key, text + length + 1 }));
	return odb_writer_commit(writer, &(struct odb_ledger){ 0 });
}

struct op_error *odb_mark_commit(struct odb_writer *writer, const char *name,
				 uint64_t time_ms)
{
	OP_TRY(odb_mark_check(name));
	OP_TRY(odb_put_mark(writer, &(struct odb_mark){ name, time_ms }));
	return odb_writer_commit(writer, &(struct odb_ledger){ 0 });
}

bool odb_label_is_users(const struct odb_label *label)
{
	return strcmp(label->key, ODB_LABEL_THROTTLED) != 0;
}

void odb_labels_print(FILE *out, const char *title,
		      const struct odb_tables *tables)
{
	op_vec_for_each(label, &tables->labels) {
		if (!odb_label_is_users(*label))
			continue;
		fputs(title, out);
		op_print_text(out, (*label)->key);
		fputc('=', out);
		op_print_text(out, (*label)->value ?: "");
		fputc('\n', out);
	}
}
