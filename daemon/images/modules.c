/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/modules.h"

#include <string.h>

#include "daemon/images/module-code.h"
#include "libutil/clock.h"

#define STILL_LOADED UINT64_MAX

/* One loading of a module. Times are CLOCK_MONOTONIC. */
struct module {
	char *name;
	uint64_t address; /* in /proc/modules; 0 if it was not listed yet */
	uint64_t since_ns, until_ns; /* it was there at least this long */
	uint64_t read_ns; /* when @code had been read; 0 before that */
	/* Every later module was announced, so its init code can be told. */
	bool announced;
	/* It is in the list, but may have been replaced after @sure_ns. */
	uint64_t sure_ns;
	bool listed;
	struct opd_module_code code;
};

struct opd_modules {
	struct opd_images *images;
	struct opd_opener *opener;
	const struct op_warnings *log;
	OP_VEC(struct module) all; /* by since_ns */
	bool unread;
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

static struct module *find_loaded(const struct opd_modules *modules,
				  const char *name)
{
	op_vec_for_each(module, &modules->all)
		if (module->until_ns == STILL_LOADED &&
		    strcmp(module->name, name) == 0)
			return module;
	return NULL;
}

static void end(struct module *module, uint64_t time_ns)
{
	module->until_ns = module->sure_ns ?: time_ns;
	module->sure_ns = 0;
	/* What was read later may be of its successor. */
	if (module->until_ns < module->read_ns)
		opd_module_code_release(&module->code);
}

static void add(struct opd_modules *modules, const char *name,
		struct module module)
{
	module.name = strdup(name);
	module.until_ns = STILL_LOADED;
	if (module.name && op_vec_push(&modules->all, module))
		modules->unread = true;
	else
		free(module.name);
}

void opd_modules_went(struct opd_modules *modules, const char *name,
		      uint64_t time_ns)
{
	struct module *module = find_loaded(modules, name);

	if (module)
		end(module, time_ns);
}

void opd_modules_came(struct opd_modules *modules, const char *name,
		      uint64_t time_ns)
{
	opd_modules_went(modules, name, 0);
	add(modules, name,
	    (struct module){ .since_ns = time_ns, .announced = true });
}

/* "NAME SIZE USES USERS STATE ADDRESS" */
static void take_line(struct opd_modules *modules, char *line)
{
	char *fields[6];

	for (size_t i = 0; i < OP_COUNT(fields); i++)
		if (!(fields[i] = strsep(&line, " ")))
			return;

	uint64_t address = strtoull(fields[5], NULL, 16);
	struct module *known = find_loaded(modules, fields[0]);
	if (known && (known->code.image || !known->read_ns) &&
	    (!known->address || known->address == address)) {
		known->address = address;
		known->listed = true;
		return;
	}
	if (known)
		end(known, 0);
	add(modules, fields[0],
	    (struct module){ .address = address,
			     .since_ns = op_monotonic_ns(),
			     .listed = true });
}

void opd_modules_list(struct opd_modules *modules, uint64_t known_ns)
{
	OP_AUTO(free)
	char *text = opd_read_system(modules->opener, NULL, "/proc/modules");

	op_vec_for_each(module, &modules->all) {
		module->listed = module->announced = false;
		if (module->until_ns == STILL_LOADED && !module->sure_ns)
			module->sure_ns = OP_MAX(known_ns, module->read_ns);
	}
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		take_line(modules, line);
	op_vec_for_each(module, &modules->all)
		if (module->until_ns == STILL_LOADED && !module->listed)
			end(module, 0);
}

static void give_up(struct opd_modules *modules, struct module *module,
		    struct op_error *err)
{
	if (err && !module->code.image)
		opd_module_code_release(&module->code);
	op_warn(modules->log, op_error_wrap(err, "module %s", module->name));
}

/* The sections of all come first, since symbols can take long. */
bool opd_modules_read(struct opd_modules *modules, int device)
{
	if (!modules->unread)
		return false;
	modules->unread = false;

	op_vec_for_each(module, &modules->all) {
		if (module->read_ns || module->until_ns != STILL_LOADED)
			continue;
		give_up(modules, module,
			opd_module_code_read(modules->opener, module->name,
					     &module->code));
		module->read_ns = op_monotonic_ns();
	}

	OP_AUTO(opd_symbol_source_release)
	struct opd_symbol_source source = { modules->opener, .device = device };
	op_vec_for_each(module, &modules->all)
		if (module->code.sections.count && !module->code.image)
			give_up(modules, module,
				opd_module_code_name(modules->images, &source,
						     module->name,
						     &module->code));
	return true;
}

/*
 * A module that is rebuilt and reloaded unheard tends to get its old address,
 * and so looks the same in the list.
 */
static bool held(struct opd_modules *modules, struct module *module,
		 uint64_t time_ns)
{
	if (!module->sure_ns || time_ns <= module->sure_ns)
		return true;
	if (opd_module_code_is_there(modules->opener, module->name,
				     &module->code)) {
		module->sure_ns = 0;
		return true;
	}

	end(module, 0);
	add(modules, module->name,
	    (struct module){ .since_ns = op_monotonic_ns() });
	return false;
}

struct place {
	struct module *module;
	const struct opd_code_section *section;
};

/*
 * Nothing says when init code is freed, but whatever takes its place comes
 * later. So a later module overrules it, even by a section of unknown length.
 */
static void consider(struct module *module, uint64_t address,
		     struct place *best)
{
	bool tentative = best->section && best->section->init;

	if (tentative && !module->code.image)
		*best = (struct place){ 0 };
	op_vec_for_each(section, &module->code.sections) {
		if (address < section->start ||
		    (section->init && !module->announced))
			continue;
		if (address >= section->end) {
			if (tentative && section->init &&
			    section->end == section->start &&
			    best->module != module)
				*best = (struct place){ 0 };
		} else if (!best->section || best->section->init ||
			   section->start > best->section->start) {
			*best = (struct place){ module, section };
		}
	}
}

static bool was_there(const struct module *module, uint64_t time_ns)
{
	return time_ns >= module->since_ns && time_ns < module->until_ns;
}

struct opd_image *opd_modules_resolve(struct opd_modules *modules,
				      uint64_t address, uint64_t time_ns,
				      uint64_t *offset)
{
	struct place best = { 0 };

	op_vec_for_each(module, &modules->all)
		if (was_there(module, time_ns))
			consider(module, address, &best);
	if (!best.module || !held(modules, best.module, time_ns))
		return NULL;

	const struct opd_module_code *code = &best.module->code;
	*offset = ODB_MODULE_OFFSET(best.section - code->sections.at,
				    address - best.section->start);
	return code->image;
}

bool opd_modules_stayed(const struct opd_modules *modules, const char *name,
			uint64_t time_ns)
{
	const struct module *module = find_loaded(modules, name);

	return module && !module->sure_ns && module->since_ns <= time_ns;
}

void opd_modules_retire(struct opd_modules *modules, uint64_t time_ns)
{
	size_t kept = 0;

	op_vec_for_each(module, &modules->all) {
		if (module->until_ns < time_ns)
			release_module(module);
		else
			modules->all.at[kept++] = *module;
	}
	modules->all.count = kept;
}
