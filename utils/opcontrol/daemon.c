/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/daemon.h"

#include <errno.h>
#include <string.h>

#include "libop/control.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "utils/opcontrol/program.h"

#define MAX_COMMAND_LINE_BYTES (1 << 22)
#define QUERY_ATTEMPTS 4

bool daemon_is_present(const char *dir)
{
	OP_AUTO(close) int fd = -1;

	op_error_free(op_control_connect(dir, &fd));
	return fd >= 0;
}

struct op_error *daemon_ask(const char *dir, const char *verb)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(dir, &fd));
	if (fd < 0)
		return op_error_new(
			0,
			"start one with opcontrol --start, or name its --session-dir",
			"no daemon is running in %s", dir);
	return op_control_ask(fd, verb, NULL);
}

static uint64_t number_in(const char *body, const char *key)
{
	OP_AUTO(free) char *text = op_control_value(body, key);
	uint64_t number;

	return text && op_parse_u64(text, 10, &number) ? number : 0;
}

/* A daemon of another release may have other causes, or give none. */
static struct odb_ledger ledger_in(const char *body)
{
	struct odb_ledger ledger = {
		.taken = number_in(body, "taken"),
		.stored = number_in(body, "stored"),
		.throttled_ns = number_in(body, "throttled_ns"),
	};
	uint64_t lost = number_in(body, "lost");

	for (int i = ODB_LOSS_OTHER + 1; i < ODB_LOSS_COUNT; i++) {
		char key[32];

		snprintf(key, sizeof(key), "lost_%s", odb_loss_key(i));
		ledger.lost[i] = number_in(body, key);
		lost -= OP_MIN(lost, ledger.lost[i]);
	}
	ledger.lost[ODB_LOSS_OTHER] = lost;
	for (int i = 0; i < ODB_DETAIL_COUNT; i++) {
		char key[32];

		snprintf(key, sizeof(key), "without_%s", odb_detail_key(i));
		ledger.without[i] = number_in(body, key);
	}
	return ledger;
}

static bool says(const char *body, const char *key, const char *value)
{
	OP_AUTO(free) char *text = op_control_value(body, key);

	return op_text_equal(text, value);
}

static void copy_text(const char *body, const char *key,
		      char out[DAEMON_TEXT_MAX])
{
	OP_AUTO(free) char *text = op_control_value(body, key);

	snprintf(out, DAEMON_TEXT_MAX, "%s", text ?: "");
}

static struct op_error *
check_target(const char *dir, const struct daemon_state *state, pid_t target)
{
	const char *remedy =
		"leave out --pid to mean that daemon, or give another --session-dir";

	if (!target || target == state->target)
		return NULL;
	if (!state->target)
		return op_error_new(
			0, remedy,
			"the daemon in %s records the whole system, not process %d",
			dir, target);
	return op_error_new(0, remedy,
			    "the daemon in %s records process %d, not %d", dir,
			    state->target, target);
}

/* *@body stays NULL if there is no daemon. */
static struct op_error *ask_status(const char *dir, unsigned int patience_s,
				   char **body)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(dir, &fd));
	if (fd < 0)
		return NULL;
	op_control_set_patience(fd, patience_s);
	return op_control_ask(fd, OP_VERB_STATUS, body);
}

/* Each process of a dying daemon may take a connection with it. */
static struct op_error *read_status(const char *dir, unsigned int patience_s,
				    char **body)
{
	for (int attempt = 1;; attempt++) {
		struct op_error *err = ask_status(dir, patience_s, body);

		if (!err || attempt == QUERY_ATTEMPTS ||
		    (err->code != ECONNRESET && err->code != EPIPE))
			return err;
		op_error_free(err);
	}
}

struct op_error *daemon_query(const char *dir, pid_t target,
			      unsigned int patience_s, struct daemon_state *ret)
{
	OP_AUTO(free) char *body = NULL;

	*ret = (struct daemon_state){ 0 };
	OP_TRY(read_status(dir, patience_s, &body));
	if (!body)
		return NULL;
	*ret = (struct daemon_state){
		.pid = (pid_t)number_in(body, "pid"),
		.target = (pid_t)number_in(body, "target"),
		.running = says(body, "state", "running"),
		.collector = says(body, "collector", "module") ?
				     OP_COLLECTOR_MODULE :
				     OP_COLLECTOR_PERF,
		.ledger = ledger_in(body),
		.recent_ns = number_in(body, "recent_ns"),
		.recent_taken = number_in(body, "recent_taken"),
		.recent_cpu_ns = number_in(body, "recent_cpu_ns"),
		.cpu_ns = number_in(body, "cpu_ns"),
		.memory_bytes = number_in(body, "memory_bytes"),
		.max_size = number_in(body, "max_size"),
		.max_age_ms = number_in(body, "max_age_ms"),
	};
	copy_text(body, "stacks", ret->stacks);
	copy_text(body, "events", ret->events);
	for (size_t i = 0; i < OP_COUNT(ret->warnings); i++) {
		char key[32];

		snprintf(key, sizeof(key), "warning%zu", i);
		copy_text(body, key, ret->warnings[i]);
	}
	return check_target(dir, ret, target);
}

/* Takes @word, which may be NULL for want of memory. */
static struct op_error *add_word(struct op_strings *argv, char *word)
{
	if (word && op_vec_push(argv, word))
		return NULL;
	free(word);
	return op_error_nomem();
}

static struct op_error *add_setting(struct op_strings *argv,
				    const struct op_setting *setting,
				    const struct op_settings *settings)
{
	OP_AUTO(op_strings_release) struct op_strings values = { 0 };

	OP_TRY(op_setting_values(setting, settings, &values));
	op_vec_for_each(value, &values)
		OP_TRY(add_word(argv, op_format("--%s%s%s", setting->option,
						setting->argument ? "=" : "",
						*value)));
	return NULL;
}

struct op_error *daemon_launch(const struct op_settings *settings,
			       const struct command *command)
{
	OP_AUTO(op_strings_release) struct op_strings argv = { 0 };

	OP_TRY(add_word(&argv, program_find(DAEMON_NAME, "../../daemon/")));
	op_setting_for_each(setting)
		if (!setting->inert)
			OP_TRY(add_setting(&argv, setting, settings));
	if (command->target)
		OP_TRY(add_word(&argv, op_format("--pid=%d", command->target)));
	if (command->verbose)
		OP_TRY(add_word(&argv,
				op_format("--verbose=%s", command->verbose)));
	if (!op_vec_push(&argv, NULL))
		return op_error_nomem();

	struct op_error *err = program_run(argv.at);
	if (err && err->code)
		return op_error_advise(err, "install it beside opcontrol");
	return err;
}

static bool apply_word(char *word, struct op_settings *settings)
{
	char *value = word;
	const char *option = op_skip_prefix(strsep(&value, "="), "--");

	if (op_text_equal(option, "pid") || op_text_equal(option, "verbose"))
		return true;

	const struct op_setting *setting = option ? op_setting_find(option) :
						    NULL;
	if (!setting)
		return false;

	OP_AUTO(op_error_free)
	struct op_error *err = op_setting_apply(setting, settings, value);
	return !err;
}

bool daemon_settings(pid_t pid, struct op_settings *settings)
{
	OP_AUTO(free) char *words = NULL;
	char path[32];
	size_t size = 0;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	op_error_free(
		op_file_read(path, MAX_COMMAND_LINE_BYTES, &words, &size));
	if (!words || strcmp(op_base_name(words), DAEMON_NAME) != 0)
		return false;
	for (size_t at = strlen(words) + 1, next; at < size; at = next) {
		next = at + strlen(words + at) + 1;
		if (!apply_word(words + at, settings))
			return false;
	}
	return true;
}
