/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/daemonrc.h"

#include <inttypes.h>
#include <string.h>

#include "libop/daemonrc_keys.h"
#include "libutil/text.h"

#define MAX_EVENTS 64

struct parser {
	const char *name;
	const struct op_warnings *warnings;
	struct op_daemonrc *rc;
};

static struct op_error *at_line(const struct parser *p,
				const struct op_daemonrc_line *line,
				struct op_error *err)
{
	return op_error_wrap(err, "%s:%zu", p->name, line->number);
}

static void set_fault(const struct parser *p, struct op_daemonrc_line *line,
		      struct op_error *err)
{
	line->fault = at_line(p, line, err);
}

static bool event_index(const char *key, uint64_t *ret)
{
	const char *index = op_skip_prefix(key, KEY_EVENT_PREFIX);

	return index && op_parse_u64(index, 10, ret) && *ret < MAX_EVENTS &&
	       (*index != '0' || !index[1]);
}

/* No present name is longer than its old one. */
static void modernise(char *key)
{
	if (op_skip_prefix(key, "CHOSEN_EVENTS[") && op_has_suffix(key, "]")) {
		*strchr(key, '[') = '_';
		*strrchr(key, ']') = '\0';
	}
	for (size_t i = 0; i < OP_COUNT(separate_keys); i++)
		if (op_text_equal(key, separate_keys[i].old_key))
			key[strlen(separate_keys[i].key)] = '\0';
}

static const struct op_setting *setting_of(const char *key)
{
	uint64_t index;

	if (event_index(key, &index) || strcmp(key, KEY_EVENT_COUNT) == 0)
		return op_setting_find("event");
	for (size_t i = 0; i < OP_COUNT(separate_keys); i++)
		if (strcmp(key, separate_keys[i].key) == 0)
			return op_setting_find("separate");
	op_setting_for_each(setting)
		if (op_text_equal(key, setting->key))
			return setting;
	return NULL;
}

static struct op_error *add_line(const struct parser *p, const char *text,
				 size_t length)
{
	struct op_daemonrc_line line = { .text = strndup(text, length),
					 .number = p->rc->lines.count + 1 };

	if (!line.text || !op_vec_reserve(&p->rc->lines, line.number)) {
		free(line.text);
		return op_error_nomem();
	}
	set_fault(p, &line, op_assignment_parse(line.text, &line.assignment));
	if (line.assignment.key) {
		modernise(line.assignment.key);
		line.setting = setting_of(line.assignment.key);
	}
	p->rc->lines.at[p->rc->lines.count++] = line;
	return NULL;
}

static struct op_error *split_lines(const struct parser *p, const char *text,
				    const char *end)
{
	if (end - text >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
		text += 3;
	while (text < end) {
		const char *at = text;

		while (at < end && *at != '\r' && *at != '\n')
			at++;
		OP_TRY(add_line(p, text, at - text));
		if (end - at > 1 && at[0] == '\r' && at[1] == '\n')
			at++;
		text = at < end ? at + 1 : end;
	}
	return NULL;
}

/* The line that gives @key a value. As in a shell, the last one counts. */
static struct op_daemonrc_line *find(const struct parser *p, const char *key)
{
	struct op_daemonrc_line *last = NULL;

	op_vec_for_each(line, &p->rc->lines)
		if (op_text_equal(line->assignment.key, key))
			last = line;
	return last && !last->fault && *last->assignment.value ? last : NULL;
}

static struct op_error *bad_value(const struct op_assignment *assignment,
				  const char *remedy)
{
	return op_error_new(0, remedy, "bad value '%s' for %s",
			    assignment->value, assignment->key);
}

/* Options that share a key are told apart by its value. */
static struct op_error *apply_key(struct op_settings *settings,
				  const struct op_daemonrc_line *line)
{
	const struct op_assignment *assignment = &line->assignment;

	op_setting_for_each(setting)
		if (op_text_equal(setting->key, assignment->key) &&
		    op_text_equal(setting->word, assignment->value))
			return op_setting_apply(setting, settings, NULL);
	if (!line->setting->argument)
		return bad_value(assignment, "give 0 or 1");
	return op_setting_apply(line->setting, settings, assignment->value);
}

static void read_plain_keys(const struct parser *p)
{
	op_setting_for_each(setting) {
		struct op_daemonrc_line *line =
			setting->key ? find(p, setting->key) : NULL;

		if (line && line->setting == setting)
			set_fault(p, line, apply_key(&p->rc->settings, line));
	}
}

/* The four keys are one setting: once any is there, the missing ones are 0. */
static struct op_error *read_separate(const struct parser *p)
{
	char list[sizeof("none,lib,kernel,thread,cpu")] = "none";
	size_t length = strlen(list);
	bool given = false;

	for (size_t i = 0; i < OP_COUNT(separate_keys); i++) {
		struct op_daemonrc_line *line = find(p, separate_keys[i].key);

		if (!line)
			continue;
		given = true;
		if (strcmp(line->assignment.value, "1") == 0)
			length += snprintf(list + length, sizeof(list) - length,
					   ",%s", separate_keys[i].name);
		else if (strcmp(line->assignment.value, "0") != 0)
			set_fault(p, line,
				  bad_value(&line->assignment, "give 0 or 1"));
	}
	return given ? op_settings_set(&p->rc->settings, "separate", list) :
		       NULL;
}

/* False if the event was left out. */
static bool read_event(const struct parser *p, struct op_daemonrc_line *line,
		       bool counted)
{
	line->surplus = !counted;
	if (counted)
		set_fault(p, line, apply_key(&p->rc->settings, line));
	else
		op_warn(p->warnings,
			at_line(p, line,
				op_error_new(
					0, "raise that, or remove the line",
					"event %s is not used: it is beyond " KEY_EVENT_COUNT,
					line->assignment.value)));
	return counted;
}

static void read_events(const struct parser *p)
{
	struct op_daemonrc_line *counter = find(p, KEY_EVENT_COUNT);
	uint64_t count = MAX_EVENTS, found = 0;

	if (counter && !op_parse_u64(counter->assignment.value, 10, &count))
		set_fault(p, counter,
			  bad_value(&counter->assignment,
				    "give the number of events"));
	for (unsigned int i = 0; i < MAX_EVENTS; i++) {
		char key[32];
		snprintf(key, sizeof(key), KEY_EVENT_PREFIX "%u", i);

		struct op_daemonrc_line *line = find(p, key);
		found += line && read_event(p, line, i < count);
	}
	if (counter && !counter->fault && found < count)
		op_warn(p->warnings,
			at_line(p, counter,
				op_error_new(
					0,
					"correct it, or choose them again with --event",
					KEY_EVENT_COUNT
					" is %" PRIu64
					", but the file gives %" PRIu64
					" of those events",
					count, found)));
}

/* The classic opcontrol wrote these whether or not they were in use. */
static bool is_idle_classic_key(const struct op_assignment *assignment)
{
	static const char *const keys[] = { "ACTIVE_DOMAINS", "NOTE_SIZE",
					    "S390_HW_SAMPLER_BUFSIZE",
					    "XENIMAGE", "XEN_RANGE" };
	const char *value = assignment->value;

	for (size_t i = 0; i < OP_COUNT(keys); i++)
		if (strcmp(assignment->key, keys[i]) == 0)
			return !*value || strcmp(value, "0") == 0 ||
			       strcmp(value, "none") == 0;
	return false;
}

static void warn_of_other_keys(const struct parser *p)
{
	op_vec_for_each(line, &p->rc->lines) {
		const char *key = line->assignment.key;

		if (!key || line->setting || line->fault ||
		    strcmp(key, KEY_DAEMON_DIR) == 0 ||
		    is_idle_classic_key(&line->assignment))
			continue;
		op_warn(p->warnings,
			at_line(p, line,
				op_error_new(
					0,
					"correct or remove the line (opcontrol(1) lists the keys)",
					"%s is not a setting, and has no effect",
					key)));
	}
}

struct op_error *op_daemonrc_parse(const char *name, const char *text,
				   size_t size,
				   const struct op_warnings *warnings,
				   struct op_daemonrc *ret)
{
	const struct parser p = { name, warnings, ret };

	*ret = (struct op_daemonrc){ 0 };
	op_settings_init(&ret->settings);
	if (memchr(text, '\0', size))
		return op_error_new(0, "save it as UTF-8, or remove it",
				    "%s is UTF-16, or is not text", name);
	OP_TRY(split_lines(&p, text, text + size));
	read_plain_keys(&p);
	read_events(&p);
	warn_of_other_keys(&p);

	const struct op_daemonrc_line *dir = find(&p, KEY_DAEMON_DIR);
	if (dir && !(ret->daemon_dir = strdup(dir->assignment.value)))
		return op_error_nomem();
	return read_separate(&p);
}

void op_daemonrc_release(struct op_daemonrc *rc)
{
	op_vec_for_each(line, &rc->lines) {
		free(line->text);
		op_assignment_release(&line->assignment);
		op_error_free(line->fault);
	}
	op_vec_release(&rc->lines);
	op_settings_release(&rc->settings);
	free(OP_MOVE(rc->daemon_dir));
}
