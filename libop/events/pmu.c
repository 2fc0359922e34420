/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/pmu.h"

#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define FILE_MAX 4096

/* The first line of a file, for the caller to free; or NULL. */
static char *read_line(const struct op_pmu *pmu, const char *folder,
		       const char *name)
{
	OP_AUTO(free)
	char *path =
		op_format("%s/%s/%s%s", pmu->root, pmu->name, folder, name);
	char *text = NULL;

	if (path)
		op_error_free(op_file_read(path, FILE_MAX, &text, NULL));
	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}

static void set_cpus(struct op_counter *counter, const char *list)
{
	uint64_t cpu, last;

	counter->everywhere = !list;
	while (list && op_next_range(&list, &cpu, &last))
		for (; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, &counter->cpus);
}

bool op_pmu_read(const char *root, const char *name, struct op_pmu *ret)
{
	uint64_t number;

	*ret = (struct op_pmu){ .root = root };
	snprintf(ret->name, sizeof(ret->name), "%s", name);

	OP_AUTO(free) char *type = read_line(ret, "", "type");
	if (!type || !op_parse_u64(type, 10, &number))
		return false;
	ret->blank.type = number;

	OP_AUTO(free) char *cpus = read_line(ret, "", "cpus");
	ret->core = cpus || strcmp(name, "cpu") == 0;
	if (!ret->core)
		cpus = read_line(ret, "", "cpumask");
	set_cpus(&ret->blank, cpus);
	return true;
}

void op_pmu_list(const char *path, struct op_strings *names)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, alphasort);
	bool room = true;

	for (int i = 0; i < count; i++) {
		/* Such as NAME.scale and NAME.unit. */
		if (room && !strchr(entries[i]->d_name, '.'))
			room = op_strings_add(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

void op_pmus_read(const char *root, struct op_pmus *ret)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };

	*ret = (struct op_pmus){ .root = root };
	op_pmu_list(root, &names);
	op_vec_for_each(name, &names)
		if (ret->count < OP_EVENT_PMUS_MAX &&
		    op_pmu_read(root, *name, &ret->at[ret->count]) &&
		    ret->at[ret->count].core)
			ret->count++;
	/* Its list lacks the CPUs that come online later. */
	if (ret->count == 1)
		ret->at[0].blank.everywhere = true;
}

void op_pmu_events(const struct op_pmu *pmu, struct op_strings *names)
{
	OP_AUTO(free)
	char *path = op_format("%s/%s/events", pmu->root, pmu->name);

	if (path)
		op_pmu_list(path, names);
}

char *op_pmu_terms(const struct op_pmu *pmu, const char *name)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };

	op_pmu_events(pmu, &names);
	op_vec_for_each(known, &names)
		if (op_event_names_match(*known, name))
			return read_line(pmu, "events/", *known);
	return NULL;
}

static uint64_t *config_word(struct op_counter *counter, const char *name)
{
	if (strcmp(name, "config") == 0)
		return &counter->config;
	if (strcmp(name, "config1") == 0)
		return &counter->config1;
	return strcmp(name, "config2") == 0 ? &counter->config2 : NULL;
}

/* Spread @value over the bits of @format, such as "config:0-7,32-35". */
static bool deposit(struct op_counter *counter, char *format, uint64_t value)
{
	uint64_t *word = config_word(counter, strsep(&format, ":"));
	const char *bits = format;
	uint64_t bit, last;

	while (word && bits && op_next_range(&bits, &bit, &last))
		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
	return !value;
}

static struct op_error *encode_term(const struct op_pmu *pmu, char *term,
				    struct op_counter *counter)
{
	const char *field = strsep(&term, "=");
	uint64_t value = 1, *word = config_word(counter, field);

	if (term && !op_parse_u64(term, 0, &value))
		return op_error_new(0, NULL, "%s must be a number, not '%s'",
				    field, term);
	if (word) {
		*word = value;
		return NULL;
	}

	OP_AUTO(free) char *format = read_line(pmu, "format/", field);
	if (!format)
		return op_error_new(0, NULL, "PMU %s has no field '%s'",
				    pmu->name, field);
	if (!deposit(counter, format, value))
		return op_error_new(0, NULL, "%s does not fit in the field %s",
				    term ?: "1", field);
	return NULL;
}

struct op_error *op_pmu_encode(const struct op_pmu *pmu, const char *terms,
			       struct op_counter *counter)
{
	OP_AUTO(free) char *copy = strdup(terms);
	if (!copy)
		return op_error_nomem();

	for (char *rest = copy; rest;)
		OP_TRY(op_error_advise(encode_term(pmu, strsep(&rest, ","),
						   counter),
				       "its fields are in %s/%s/format",
				       pmu->root, pmu->name));
	return NULL;
}
