/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/daemonrc.h"

#include <string.h>

#include "libop/daemonrc_keys.h"
#include "libutil/text.h"

/* What the file must say. A key is emptied once it is written. */
struct pairs {
	struct op_strings keys, values;
};

static void pairs_release(struct pairs *pairs)
{
	op_strings_release(&pairs->keys);
	op_strings_release(&pairs->values);
}
OP_DEFINE_AUTO_VALUE(struct pairs, pairs_release)

static struct op_error *add(struct pairs *pairs, const char *key,
			    const char *value)
{
	if (op_strings_add(&pairs->keys, key) &&
	    op_strings_add(&pairs->values, value))
		return NULL;
	return op_error_nomem();
}

static struct op_error *add_plain_keys(struct pairs *pairs,
				       const struct op_settings *settings)
{
	op_setting_for_each(setting) {
		OP_AUTO(op_strings_release) struct op_strings values = { 0 };

		OP_TRY(op_setting_values(setting, settings, &values));
		if (setting->key && values.count)
			OP_TRY(add(pairs, setting->key,
				   setting->word ?: values.at[0]));
	}
	return NULL;
}

static struct op_error *add_events(struct pairs *pairs,
				   const struct op_strings *events)
{
	char text[48];

	for (size_t i = 0; i < events->count; i++) {
		snprintf(text, sizeof(text), KEY_EVENT_PREFIX "%zu", i);
		OP_TRY(add(pairs, text, events->at[i]));
	}
	snprintf(text, sizeof(text), "%zu", events->count);
	return add(pairs, KEY_EVENT_COUNT, text);
}

static struct op_error *add_all(struct pairs *pairs,
				const struct op_daemonrc *rc)
{
	OP_TRY(add_plain_keys(pairs, &rc->settings));
	OP_TRY(add_events(pairs, &rc->settings.events));
	for (size_t bit = 0; bit < OP_COUNT(separate_keys); bit++)
		OP_TRY(add(pairs, separate_keys[bit].key,
			   rc->settings.separate & 1U << bit ? "1" : "0"));
	return rc->daemon_dir ? add(pairs, KEY_DAEMON_DIR, rc->daemon_dir) :
				NULL;
}

static void print_pair(FILE *out, struct pairs *pairs, size_t i,
		       const char *comment)
{
	op_assignment_print(out, pairs->keys.at[i], pairs->values.at[i]);
	fprintf(out, "%s%s\n", comment ? " " : "", comment ?: "");
	pairs->keys.at[i][0] = '\0';
}

static void rewrite_line(FILE *out, struct pairs *pairs,
			 const struct op_daemonrc_line *line)
{
	const struct op_assignment *old = &line->assignment;

	if (line->surplus ||
	    (!line->setting && !op_text_equal(old->key, KEY_DAEMON_DIR))) {
		fprintf(out, "%s%s\n", line->surplus ? "# " : "", line->text);
		return;
	}
	for (size_t i = 0; i < pairs->keys.count; i++) {
		if (op_text_equal(pairs->keys.at[i], old->key)) {
			print_pair(out, pairs, i, old->comment);
			return;
		}
	}
	if (old->comment)
		fprintf(out, "%s\n", old->comment);
}

struct op_error *op_daemonrc_format(const struct op_daemonrc *rc, char **ret)
{
	OP_AUTO(pairs_release) struct pairs pairs = { 0 };
	OP_TRY(add_all(&pairs, rc));

	OP_AUTO(free) char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return op_error_nomem();
	op_vec_for_each(line, &rc->lines)
		rewrite_line(out, &pairs, line);
	for (size_t i = 0; i < pairs.keys.count; i++)
		if (pairs.keys.at[i][0])
			print_pair(out, &pairs, i, NULL);

	bool failed = ferror(out);
	if (fclose(out) != 0 || failed)
		return op_error_nomem();
	*ret = OP_MOVE(text);
	return NULL;
}
