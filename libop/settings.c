/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "libop/event.h"
#include "libop/kernel_identity.h"
#include "libop/settings_types.h"
#include "libutil/file.h"
#include "libutil/path.h"
#include "libutil/text.h"

#define MAX_BUFFER_SAMPLES UINT32_MAX

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

static struct op_error *set_number(struct op_settings *settings,
				   const struct op_setting *setting,
				   const char *value)
{
	uint64_t number;

	if (!op_parse_u64(value, 0, &number) || number < setting->min ||
	    number > setting->max)
		return op_error_advise(
			op_error_new(0, NULL, "bad value '%s' for --%s", value,
				     setting->option),
			"give a whole number from %" PRIu64 " to %" PRIu64,
			setting->min, setting->max);
	*MEMBER(uint64_t, settings, setting) = number;
	return NULL;
}

static bool get_number(const struct op_settings *settings,
		       const struct op_setting *setting,
		       struct op_strings *values)
{
	uint64_t number = *MEMBER(const uint64_t, settings, setting);
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, number);
	return !number || op_strings_add(values, text);
}

static struct op_error *set_path(struct op_settings *settings,
				 const struct op_setting *setting,
				 const char *value)
{
	char *path = NULL;

	OP_TRY(op_path_absolute(value, &path));
	replace(MEMBER(char *, settings, setting), path);
	return NULL;
}

static bool get_text(const struct op_settings *settings,
		     const struct op_setting *setting,
		     struct op_strings *values)
{
	const char *text = *MEMBER(char *const, settings, setting);

	return !text || op_strings_add(values, text);
}

/* The range belongs to one vmlinux, so it goes when that does. */
static void forget_vmlinux(struct op_settings *settings)
{
	if (settings->vmlinux)
		replace(&settings->kernel_range, NULL);
	replace(&settings->vmlinux, NULL);
}

static struct op_error *set_vmlinux(struct op_settings *settings,
				    const struct op_setting *setting,
				    const char *value)
{
	char *path = NULL;

	(void)setting;
	if (strcmp(value, "auto") != 0)
		OP_TRY(op_path_absolute(value, &path));
	if (!op_text_equal(path, settings->vmlinux))
		forget_vmlinux(settings);
	replace(&settings->vmlinux, path);
	settings->no_vmlinux = false;
	return NULL;
}

static struct op_error *check_vmlinux(const char *value)
{
	return strcmp(value, "auto") == 0 ? NULL :
					    op_kernel_check_running(value);
}

static struct op_error *set_no_vmlinux(struct op_settings *settings,
				       const struct op_setting *setting,
				       const char *value)
{
	(void)setting, (void)value;
	forget_vmlinux(settings);
	settings->no_vmlinux = true;
	return NULL;
}

static struct op_error *set_on(struct op_settings *settings,
			       const struct op_setting *setting,
			       const char *value)
{
	(void)value;
	*MEMBER(bool, settings, setting) = true;
	return NULL;
}

static struct op_error *set_off(struct op_settings *settings,
				const struct op_setting *setting,
				const char *value)
{
	(void)value;
	*MEMBER(bool, settings, setting) = false;
	return NULL;
}

static bool get_flag(const struct op_settings *settings,
		     const struct op_setting *setting,
		     struct op_strings *values)
{
	return !*MEMBER(const bool, settings, setting) ||
	       op_strings_add(values, "");
}

static struct op_error *set_range(struct op_settings *settings,
				  const struct op_setting *setting,
				  const char *value)
{
	OP_AUTO(free) char *range = strdup(value);
	if (!range)
		return op_error_nomem();

	char *comma = strchr(range, ',');
	uint64_t start, end;
	if (comma)
		*comma = '\0';
	if (!comma || !op_parse_u64(range, 16, &start) ||
	    !op_parse_u64(comma + 1, 16, &end) || start >= end)
		return op_error_new(
			0, "give START,END in hexadecimal, the lower first",
			"bad value '%s' for --%s", value, setting->option);
	*comma = ',';
	replace(&settings->kernel_range, OP_MOVE(range));
	return NULL;
}

/* The first four are the flags themselves, in the order of their bits. */
static const struct separation {
	const char *name;
	unsigned int flags;
} separations[] = {
	{ "library", OP_SEPARATE_LIB },
	{ "kernel", OP_SEPARATE_KERNEL | OP_SEPARATE_LIB },
	{ "thread", OP_SEPARATE_THREAD },
	{ "cpu", OP_SEPARATE_CPU },
	{ "lib", OP_SEPARATE_LIB },
	{ "none", 0 },
	{ "all", OP_SEPARATE_LIB | OP_SEPARATE_KERNEL | OP_SEPARATE_THREAD |
			 OP_SEPARATE_CPU },
};

static const struct separation *find_separation(const char *name)
{
	for (size_t i = 0; i < OP_COUNT(separations); i++)
		if (strcmp(separations[i].name, name) == 0)
			return &separations[i];
	return NULL;
}

static struct op_error *bad_separation(const char *value)
{
	return op_error_new(
		0, "give none, all, or a list of lib, kernel, thread and cpu",
		"bad value '%s' for --separate", value);
}

static struct op_error *set_separate(struct op_settings *settings,
				     const struct op_setting *setting,
				     const char *value)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	unsigned int flags = 0;

	(void)setting;
	if (!op_strings_split(&names, value))
		return op_error_nomem();
	if (!names.count)
		return bad_separation(value);
	op_vec_for_each(name, &names) {
		const struct separation *found = find_separation(*name);

		if (!found)
			return bad_separation(*name);
		flags = found->flags ? flags | found->flags : 0;
	}
	settings->separate = flags;
	return NULL;
}

static bool get_separate(const struct op_settings *settings,
			 const struct op_setting *setting,
			 struct op_strings *values)
{
	char list[sizeof(",library,kernel,thread,cpu")] = "";
	size_t length = 0;

	(void)setting;
	for (size_t bit = 0; 1U << bit <= OP_SEPARATE_CPU; bit++)
		if (settings->separate & 1U << bit)
			length += snprintf(list + length, sizeof(list) - length,
					   ",%s", separations[bit].name);
	return op_strings_add(values, length ? list + 1 : "none");
}

static struct op_error *set_images(struct op_settings *settings,
				   const struct op_setting *setting,
				   const char *value)
{
	OP_AUTO(op_strings_release) struct op_strings paths = { 0 };

	if (!op_strings_split(&paths, value))
		return op_error_nomem();
	if (!paths.count)
		return op_error_new(0, "give a list of paths, or all",
				    "bad value '%s' for --%s", value,
				    setting->option);
	if (strcmp(value, "all") == 0)
		op_strings_release(&paths);
	op_vec_for_each(path, &paths) {
		char *absolute = NULL;

		OP_TRY(op_path_absolute(*path, &absolute));
		replace(path, absolute);
	}
	op_strings_release(&settings->images);
	settings->images = paths;
	paths = (struct op_strings){ 0 };
	return NULL;
}

static bool get_images(const struct op_settings *settings,
		       const struct op_setting *setting,
		       struct op_strings *values)
{
	OP_AUTO(op_vec_release) OP_VEC(char) list = { 0 };

	(void)setting;
	op_vec_for_each(path, &settings->images) {
		for (const char *at = *path; *at; at++)
			if ((*at == ',' && !op_vec_push(&list, '\\')) ||
			    !op_vec_push(&list, *at))
				return false;
		if (!op_vec_push(&list, ','))
			return false;
	}
	if (!list.count)
		return true;
	list.at[list.count - 1] = '\0';
	return op_strings_add(values, list.at);
}

static struct op_error *set_event(struct op_settings *settings,
				  const struct op_setting *setting,
				  const char *value)
{
	struct op_event_spec spec;

	(void)setting;
	if (strcmp(value, "default") == 0) {
		op_strings_release(&settings->events);
		return NULL;
	}
	OP_TRY(op_event_parse(value, &spec));
	if (op_strings_contain(&settings->events, value) ||
	    op_strings_add(&settings->events, value))
		return NULL;
	return op_error_nomem();
}

static bool get_events(const struct op_settings *settings,
		       const struct op_setting *setting,
		       struct op_strings *values)
{
	(void)setting;
	op_vec_for_each(event, &settings->events)
		if (!op_strings_add(values, *event))
			return false;
	return true;
}

static const char *const collectors[] = {
	[OP_COLLECTOR_AUTO] = "auto",
	[OP_COLLECTOR_MODULE] = "module",
	[OP_COLLECTOR_PERF] = "perf",
};

static struct op_error *set_collector(struct op_settings *settings,
				      const struct op_setting *setting,
				      const char *value)
{
	for (size_t i = 0; i < OP_COUNT(collectors); i++) {
		if (strcmp(collectors[i], value) == 0) {
			settings->collector = (enum op_collector)i;
			return NULL;
		}
	}
	return op_error_new(0, "give module, perf or auto",
			    "bad value '%s' for --%s", value, setting->option);
}

static bool get_collector(const struct op_settings *settings,
			  const struct op_setting *setting,
			  struct op_strings *values)
{
	(void)setting;
	return settings->collector == OP_COLLECTOR_AUTO ||
	       op_strings_add(values, collectors[settings->collector]);
}

#define TYPE(...)                               \
	.type = &(const struct op_setting_type) \
	{                                       \
		.set = __VA_ARGS__              \
	}
#define AT(member) .offset = offsetof(struct op_settings, member)
#define NUMBER(member, low, high)                                      \
	TYPE(set_number, .get = get_number), AT(member), .min = (low), \
							 .max = (high)

/* clang-format off */
const struct op_setting op_setting_table[] = {
	{ .option = "session-dir", .argument = "DIR",
	  .help = "keep the samples in DIR",
	  .key = "SESSION_DIR", .label = "Session-dir",
	  TYPE(set_path, .get = get_text), AT(session_dir) },
	{ .option = "event", .letter = 'e', .argument = "SPEC",
	  .help = "sample on this event, or 'default'; repeatable",
	  .label = "Event", .repeats = true,
	  TYPE(set_event, .get = get_events) },
	{ .option = "separate", .letter = 'p', .argument = "LIST",
	  .help = "none, all, or some of lib,kernel,thread,cpu",
	  .label = "Separate options",
	  TYPE(set_separate, .get = get_separate) },
	{ .option = "vmlinux", .argument = "FILE",
	  .help = "the running kernel's vmlinux or vmlinuz, or 'auto'",
	  .key = "VMLINUX", .label = "vmlinux file", .unset = "auto",
	  TYPE(set_vmlinux, .get = get_text, .check = check_vmlinux),
	  AT(vmlinux) },
	{ .option = "no-vmlinux",
	  .help = "call the kernel's image no-vmlinux",
	  .key = "VMLINUX", .word = "none",
	  TYPE(set_no_vmlinux, .get = get_flag), AT(no_vmlinux) },
	{ .option = "kernel-range", .argument = "START,END",
	  .help = "saved for scripts; it has no effect",
	  .key = "KERNEL_RANGE", .inert = true,
	  TYPE(set_range, .get = get_text), AT(kernel_range) },
	{ .option = "image", .letter = 'i', .argument = "LIST",
	  .help = "record only these binaries, or 'all'",
	  .key = "IMAGE_FILTER", .label = "Image filter", .unset = "none",
	  TYPE(set_images, .get = get_images) },
	{ .option = "callgraph", .letter = 'c', .argument = "DEPTH",
	  .help = "record call stacks of up to DEPTH frames; 0 for none",
	  .key = "CALLGRAPH", .label = "Call-graph depth", .unset = "0",
	  NUMBER(callgraph_depth, 0, OP_MAX_STACK_DEPTH) },
	{ .option = "off-cpu",
	  .help = "record where threads wait too, with call stacks",
	  .key = "OFF_CPU", .word = "1", .label = "Off-CPU time",
	  TYPE(set_on, .get = get_flag), AT(off_cpu) },
	{ .option = "no-off-cpu",
	  .help = "record only where they run",
	  .key = "OFF_CPU", .word = "0",
	  TYPE(set_off), AT(off_cpu) },
	{ .option = "buffer-size", .argument = "N",
	  .help = "samples buffered in all; 0 is the default",
	  .key = "BUF_SIZE", .label = "Buffer size",
	  NUMBER(buffer_size, 0, MAX_BUFFER_SAMPLES) },
	{ .option = "buffer-watershed", .argument = "N",
	  .help = "wake the daemon with room for N samples left",
	  .key = "BUF_WATERSHED", .label = "CPU buffer watershed",
	  NUMBER(buffer_watershed, 0, MAX_BUFFER_SAMPLES) },
	{ .option = "cpu-buffer-size", .argument = "N",
	  .help = "samples buffered for each CPU",
	  .key = "CPU_BUF_SIZE", .label = "CPU buffer size",
	  NUMBER(cpu_buffer_size, 0, MAX_BUFFER_SAMPLES) },
	{ .option = "frequency", .argument = "HZ",
	  .help = "samples a second on each CPU",
	  .key = "FREQUENCY", .label = "Frequency", .unit = " Hz",
	  NUMBER(frequency_hz, 1, OP_MAX_FREQUENCY_HZ) },
	{ .option = "collector", .argument = "NAME",
	  .help = "module, perf or auto",
	  .key = "COLLECTOR", .label = "Collector", .unset = "auto",
	  TYPE(set_collector, .get = get_collector) },
	{ .option = "max-size", .argument = "SIZE",
	  .help = "drop the oldest samples beyond SIZE on disk, or 'none'",
	  .key = "MAX_SIZE", .label = "Max size", .unset = "1G",
	  .type = &op_setting_size, AT(max_size) },
	{ .option = "max-age", .argument = "TIME",
	  .help = "drop samples older than TIME, such as 30d, or 'none'",
	  .key = "MAX_AGE", .label = "Max age", .unset = "none",
	  .type = &op_setting_age, AT(max_age_ms) },
	{ .option = "private",
	  .help = "let only the owner read the samples",
	  .key = "PRIVATE", .word = "1", .label = "Private",
	  TYPE(set_on, .get = get_flag), AT(private) },
	{ .option = "no-private",
	  .help = "let any user read them",
	  .key = "PRIVATE", .word = "0",
	  TYPE(set_off), AT(private) },
	{ 0 },
};
/* clang-format on */

const struct op_setting *op_setting_find(const char *option)
{
	op_setting_for_each(setting)
		if (strcmp(setting->option, option) == 0)
			return setting;
	return NULL;
}

struct op_error *op_setting_apply(const struct op_setting *setting,
				  struct op_settings *settings,
				  const char *value)
{
	if (setting->argument && (!value || !*value))
		return op_error_advise(
			op_error_new(0, NULL, "--%s needs a value",
				     setting->option),
			"write --%s=%s", setting->option, setting->argument);
	return setting->type->set(settings, setting, value);
}

struct op_error *op_setting_values(const struct op_setting *setting,
				   const struct op_settings *settings,
				   struct op_strings *values)
{
	if (setting->type->get &&
	    !setting->type->get(settings, setting, values))
		return op_error_nomem();
	return NULL;
}

void op_settings_init(struct op_settings *settings)
{
	*settings = (struct op_settings){
		.separate = OP_SEPARATE_LIB | OP_SEPARATE_KERNEL,
		.frequency_hz = OP_DEFAULT_FREQUENCY_HZ,
		.max_size = OP_DEFAULT_MAX_SIZE,
	};
}

struct op_error *op_settings_set(struct op_settings *settings,
				 const char *option, const char *value)
{
	const struct op_setting *setting = op_setting_find(option);

	if (!setting)
		return op_error_new(0, "see --help", "Unknown option \"--%s\"",
				    option);
	if (setting->type->check && value && *value)
		OP_TRY(setting->type->check(value));
	return op_setting_apply(setting, settings, value);
}

uint64_t op_settings_stack_depth(const struct op_settings *settings)
{
	if (settings->off_cpu && !settings->callgraph_depth)
		return OP_MAX_STACK_DEPTH;
	return settings->callgraph_depth;
}

void op_settings_release(struct op_settings *settings)
{
	replace(&settings->session_dir, NULL);
	replace(&settings->vmlinux, NULL);
	replace(&settings->kernel_range, NULL);
	op_strings_release(&settings->images);
	op_strings_release(&settings->events);
}
