/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Showing the settings, and how a running daemon's differ from them. */
#include "libop/events/choice.h"
#include "libutil/text.h"
#include "utils/opcontrol/figures.h"
#include "utils/opcontrol/verbs.h"

/* The lines that show the saved settings, and those of a daemon. */
struct shown {
	struct op_strings saved, daemon;
};

static void shown_release(struct shown *shown)
{
	op_strings_release(&shown->saved);
	op_strings_release(&shown->daemon);
}
OP_DEFINE_AUTO_VALUE(struct shown, shown_release)

static struct op_error *add_line(struct op_strings *lines,
				 const struct op_setting *setting, size_t index,
				 const char *value)
{
	OP_AUTO(free)
	char *line =
		setting->repeats ?
			op_format("%s %zu: %s", setting->label, index, value) :
			op_format("%s: %s%s", setting->label,
				  setting->argument ? value : "yes",
				  setting->unit ?: "");

	if (!line)
		return op_error_nomem();
	if (setting == op_setting_find("separate"))
		for (char *at = line; *at; at++)
			if (*at == ',')
				*at = ' ';
	return op_strings_add(lines, line) ? NULL : op_error_nomem();
}

static struct op_error *describe_setting(const struct op_setting *setting,
					 const struct op_settings *settings,
					 struct op_strings *lines)
{
	OP_AUTO(op_strings_release) struct op_strings values = { 0 };
	const char *unset = setting->unset;

	if (setting == op_setting_find("vmlinux") && settings->no_vmlinux)
		unset = "none";
	OP_TRY(op_setting_values(setting, settings, &values));
	for (size_t i = 0; i < values.count; i++)
		OP_TRY(add_line(lines, setting, i, values.at[i]));
	return !values.count && unset ? add_line(lines, setting, 0, unset) :
					NULL;
}

static struct op_error *describe(const struct op_settings *settings,
				 struct op_strings *lines)
{
	op_setting_for_each(setting)
		if (setting->label)
			OP_TRY(describe_setting(setting, settings, lines));
	return NULL;
}

/* The daemon's lines stay empty if there is none, or its settings are unknown.
 */
static struct op_error *describe_both(const struct call *call, pid_t pid,
				      struct shown *shown)
{
	struct op_settings saved = *call_settings(call); /* borrows */
	OP_AUTO(op_settings_release) struct op_settings daemon = { 0 };

	saved.session_dir = call->next_dir;
	OP_TRY(describe(&saved, &shown->saved));
	op_settings_init(&daemon);
	if (!pid || !daemon_settings(pid, &daemon))
		return NULL;
	if (saved.collector == OP_COLLECTOR_AUTO) /* either one fulfils that */
		daemon.collector = OP_COLLECTOR_AUTO;
	return describe(&daemon, &shown->daemon);
}

static bool differ(const struct shown *shown)
{
	op_vec_for_each(line, &shown->daemon)
		if (!op_strings_contain(&shown->saved, *line))
			return true;
	return shown->daemon.count && shown->daemon.count != shown->saved.count;
}

void warn_of_pending_settings(const struct call *call, pid_t pid)
{
	OP_AUTO(shown_release) struct shown shown = { 0 };

	op_warn(call->warnings, describe_both(call, pid, &shown));
	if (differ(&shown) || (!shown.daemon.count && call->config.target))
		op_warn(call->warnings,
			op_error_new(
				0, "run opcontrol --shutdown, then --start",
				"the daemon is running, so changed settings apply at its next start"));
}

static void print_lines(const char *indent, const struct op_strings *lines)
{
	op_vec_for_each(line, lines) {
		fputs(indent, stdout);
		op_print_text(stdout, *line);
		putchar('\n');
	}
}

static void print_recording(const struct daemon_state *state)
{
	const char *collector = state->collector == OP_COLLECTOR_MODULE ?
					"the module" :
					"perf_event";

	if (state->target)
		printf("Recording: process %d and its descendants, with %s\n",
		       state->target, collector);
	else
		printf("Recording: the whole system, with %s\n", collector);
}

static void print_fact(const char *label, const char *text)
{
	if (!*text)
		return;
	printf("%s: ", label);
	op_print_text(stdout, text);
	putchar('\n');
}

static void print_daemon_events(const struct daemon_state *state)
{
	print_fact("Stacks", state->stacks);
	print_fact("Recorded events", state->events);
	for (size_t i = 0; i < OP_COUNT(state->warnings); i++)
		print_fact("Warning", state->warnings[i]);
}

/* What the saved events come to on this machine, if a daemon starts now. */
static void print_next_events(const struct op_settings *settings)
{
	OP_AUTO(op_error_free) struct op_error *why_timer = NULL;
	struct op_event_choice choice;
	OP_AUTO(op_error_free)
	struct op_error *refusal = op_events_choose(
		&settings->events, settings->frequency_hz, &choice, &why_timer);

	if (refusal) {
		op_error_print(stdout, "A new daemon will be refused", refusal);
		return;
	}
	fputs("A new daemon will record: ", stdout);
	op_events_print(stdout, &choice);
	if (why_timer)
		printf(" (%s)", why_timer->cause);
	putchar('\n');
}

static void print_daemon_settings(const struct call *call,
				  const struct shown *shown)
{
	if (call->system_daemon)
		printf("This is the system's daemon, in %s; the settings above are your own.\n",
		       call->dir);
	else if (differ(shown))
		puts("The settings above apply at the daemon's next start.");
	if (differ(shown)) {
		puts("It is running with:");
		print_lines("  ", &shown->daemon);
	}
}

struct op_error *verb_status(struct call *call)
{
	OP_AUTO(shown_release) struct shown shown = { 0 };
	OP_AUTO(figures_release) struct figures figures = { 0 };
	const struct daemon_state *state = &figures.daemon;

	OP_TRY(figures_gather(call, &figures));
	if (op_text_equal(call->command->format, "json"))
		return figures_print_json(&figures);
	OP_TRY(describe_both(call, state->pid, &shown));
	if (state->pid)
		printf("Daemon %s: pid %d\n",
		       state->running ? "running" : "paused", state->pid);
	else
		puts("Daemon not running");
	print_lines("", &shown.saved);
	if (!state->pid || differ(&shown))
		print_next_events(call_settings(call));
	if (state->pid)
		print_recording(state);
	figures_print(&figures);
	if (state->pid) {
		print_daemon_events(state);
		print_daemon_settings(call, &shown);
	}
	if (figures.session)
		print_notes(figures.session);
	return NULL;
}
