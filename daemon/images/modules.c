/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/modules.h"

#include <string.h>

#include "daemon/images/module-code.h"
#include "libutil/clock.h"

#define STILL_LOADED UINT64_MAX

struct module {
	char *name;
	uint64_t address;
	bool loading, listed, read;
	bool checked; /* for another build, since the last refresh */
	/* It was there for no longer than this, by CLOCK_MONOTONIC. */
	uint64_t since_ns, until_ns;
	struct opd_module_code code;
};

struct opd_modules {
	struct opd_images *images;
	struct opd_opener *opener;
	const struct op_warnings *log;
	OP_VEC(struct module) all;
	uint64_t refreshed_ns;
	bool unread;
	bool recalled; /* some are known only from images/, and so not to their
			  ends */
};

struct opd_modules *opd_modules_new(struct opd_images *images,
				    struct opd_opener *opener,
				    const struct op_warnings *log)
{
	struct opd_modules *modules = malloc(sizeof(*modules));

	if (modules)
		*modules = (struct opd_modules){ .images = images,
						 .opener = opener,
						 .log = log };
	return modules;
}

static void release_module(struct module *module)
{
	free(module->name);
	opd_module_code_release(&module->code);
}

void opd_modules_free(struct opd_modules *modules)
{
	if (!modules)
		return;
	op_vec_for_each(module, &modules->all)
		release_module(module);
	op_vec_release(&modules->all);
	free(modules);
}

/* "NAME SIZE USES USERS STATE ADDRESS" */
static void take_line(struct opd_modules *modules, char *line)
{
	char *fields[6];

	for (size_t i = 0; i < OP_COUNT(fields); i++)
		if (!(fields[i] = strsep(&line, " ")))
			return;

	struct module found = { .address = strtoull(fields[5], NULL, 16),
				.loading = strcmp(fields[4], "Loading") == 0,
				.listed = true,
				.since_ns = modules->refreshed_ns,
				.until_ns = STILL_LOADED };
	op_vec_for_each(module, &modules->all) {
		if (module->until_ns == STILL_LOADED &&
		    module->address == found.address &&
		    module->loading == found.loading &&
		    strcmp(module->name, fields[0]) == 0) {
			module->listed = true;
			return;
		}
	}
	found.name = strdup(fields[0]);
	if (found.name && op_vec_push(&modules->all, found))
		modules->unread = true;
	else
		free(found.name);
}

void opd_modules_refresh(struct opd_modules *modules)
{
	uint64_t before_ns = op_monotonic_ns();
	OP_AUTO(free)
	char *text = opd_read_system(modules->opener, NULL, "/proc/modules");

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		take_line(modules, line);

	/* One that was gone at the last refresh has had its samples drained. */
	size_t kept = 0;
	op_vec_for_each(module, &modules->all) {
		if (module->until_ns != STILL_LOADED) {
			release_module(module);
			continue;
		}
		if (!module->listed)
			module->until_ns = op_monotonic_ns();
		module->listed = module->checked = false;
		modules->all.at[kept++] = *module;
	}
	modules->all.count = kept;
	modules->refreshed_ns = before_ns;
}

static struct op_error *read_module(struct opd_modules *modules,
				    const struct opd_outer_symbols *symbols,
				    struct module *module)
{
	struct opd_module_code code = { 0 };
	struct op_error *err =
		opd_module_code_read(modules->images, modules->opener, symbols,
				     module->name, module->loading, &code);

	opd_module_code_release(err ? &code : &module->code);
	if (!err)
		module->code = code;
	return op_error_wrap(err, "cannot name module %s", module->name);
}

static bool is_unread(const struct module *module)
{
	return !module->read && module->until_ns == STILL_LOADED;
}

/* Slow: the kernel lists all its own symbols before those of the modules. */
static void read_from_kernel(struct opd_modules *modules)
{
	modules->recalled = false;

	OP_AUTO(opd_outer_symbols_release)
	struct opd_outer_symbols symbols = { 0 };
	struct op_error *err =
		opd_outer_symbols_read(modules->opener, &symbols);
	if (err) {
		op_warn(modules->log, err);
		return;
	}
	op_vec_for_each(module, &modules->all) {
		if (!is_unread(module) ||
		    (module->code.image &&
		     opd_module_code_replaced(modules->opener, module->name,
					      &module->code)))
			continue;
		module->read = true;
		op_warn(modules->log, read_module(modules, &symbols, module));
	}
}

/* Whether images/ had the symbols of every new module. */
static bool recall(struct opd_modules *modules)
{
	op_vec_for_each(module, &modules->all) {
		if (!is_unread(module) || module->code.image)
			continue;
		/* The kept symbols may lack those of its init code. */
		if (module->loading)
			return false;

		OP_AUTO(op_error_free)
		struct op_error *err = read_module(modules, NULL, module);
		if (err)
			return false;
	}
	return true;
}

void opd_modules_prepare(struct opd_modules *modules)
{
	if (!modules->unread)
		return;
	modules->unread = false;
	modules->recalled = recall(modules);
	if (!modules->recalled)
		read_from_kernel(modules);
}

static bool place(const struct module *module, uint64_t address,
		  uint64_t *offset)
{
	op_vec_for_each(section, &module->code.sections) {
		if (address >= section->start && address < section->end) {
			*offset = ODB_MODULE_OFFSET(
				section - module->code.sections.at,
				address - section->start);
			return true;
		}
	}
	return false;
}

/*
 * A module that is rebuilt and reloaded between two refreshes tends to get its
 * old address, and so looks the same in the list. No one can tell which build
 * had the samples since then; the next refresh takes the new one up.
 */
static bool retire_if_replaced(struct opd_modules *modules,
			       struct module *module)
{
	if (module->checked || module->until_ns != STILL_LOADED)
		return false;
	module->checked = true;
	if (!opd_module_code_replaced(modules->opener, module->name,
				      &module->code))
		return false;
	module->until_ns = 0;
	return true;
}

static struct opd_image *find(struct opd_modules *modules, uint64_t address,
			      uint64_t time_ns, uint64_t *offset)
{
	struct opd_image *found = NULL;

	op_vec_for_each(module, &modules->all) {
		uint64_t here;

		if (time_ns < module->since_ns || time_ns > module->until_ns ||
		    !place(module, address, &here) ||
		    retire_if_replaced(modules, module))
			continue;
		if (found && (found != module->code.image || here != *offset))
			return NULL;
		found = module->code.image;
		*offset = here;
	}
	return found;
}

struct opd_image *opd_modules_resolve(struct opd_modules *modules,
				      uint64_t address, uint64_t time_ns,
				      uint64_t *offset)
{
	opd_modules_prepare(modules);

	struct opd_image *found = find(modules, address, time_ns, offset);
	if (found || !modules->recalled)
		return found;
	read_from_kernel(modules);
	return find(modules, address, time_ns, offset);
}
