// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/debug_parts.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/debuginfod.h"

static bool note(struct pp_part_hunt *hunt, const char *path)
{
	struct pp_reading *reading = hunt->reading;
	struct pp_part part = { pp_lines_keep(&reading->lines, path),
				pp_lines_keep(&reading->lines,
					      hunt->kept_name) };

	return part.path && part.name &&
	       op_vec_push(&reading->image->parts, part);
}

static struct op_error *take(struct pp_part_hunt *hunt, int fd,
			     const char *path)
{
	OP_TRY(op_error_wrap(pp_debug_elf_open(fd, hunt->found),
			     "passed over %s", path));
	if (!hunt->matches(hunt))
		return op_error_new(0, NULL,
				    "passed over %s, which does not match %s",
				    path, hunt->reading->image->record->path);
	return note(hunt, path) ? NULL : op_error_nomem();
}

bool pp_part_try(struct pp_part_hunt *hunt, char *candidate)
{
	OP_AUTO(free) char *path = candidate;
	OP_AUTO(close) int fd = path ? op_open_regular(AT_FDCWD, path) : -1;
	if (fd < 0)
		return false;

	OP_AUTO(op_error_free) struct op_error *err = take(hunt, fd, path);
	if (!err)
		return true;
	pp_debug_elf_close(hunt->found);
	hunt->refusal = hunt->refusal ?: OP_MOVE(err);
	return false;
}

bool pp_part_try_beside(struct pp_part_hunt *hunt, const char *file,
			const char *name)
{
	if (!file || !name || name[0] == '/')
		return false;
	return pp_part_try(hunt,
			   op_format("%.*s%s", (int)(op_base_name(file) - file),
				     file, name));
}

bool pp_part_try_kept(struct pp_part_hunt *hunt)
{
	OP_AUTO(free) char *name = op_format(".debug/%s", hunt->kept_name);

	return pp_part_try_beside(hunt, hunt->reading->file, name);
}

bool pp_part_try_rooted(struct pp_part_hunt *hunt, const char *path)
{
	if (!path || path[0] != '/')
		return false;
	return pp_part_try(hunt,
			   pp_path_below(hunt->reading->search->root, path)) ||
	       pp_part_try(hunt, strdup(path));
}

struct dwz_hunt {
	struct pp_part_hunt hunt;
	struct op_identity id;
};

static bool has_build_id(struct pp_part_hunt *hunt)
{
	const struct op_identity *id =
		&OP_CONTAINER_OF(hunt, struct dwz_hunt, hunt)->id;
	const void *own;

	return dwelf_elf_gnu_build_id(hunt->found->elf, &own) ==
		       id->build_id_size &&
	       memcmp(own, id->build_id, id->build_id_size) == 0;
}

static bool find_dwz(struct dwz_hunt *dwz, const char *name)
{
	struct pp_part_hunt *hunt = &dwz->hunt;
	const struct pp_reading *reading = hunt->reading;
	OP_AUTO(free)
	char *usual =
		pp_debug_path("", dwz->id.build_id, dwz->id.build_id_size);
	/* A relative name counts from where the links of .build-id lead. */
	OP_AUTO(free) char *holder = realpath(reading->lines.path, NULL);
	if (!usual)
		return false;

	hunt->kept_name = op_base_name(usual);
	return pp_part_try_kept(hunt) ||
	       pp_part_try_beside(hunt, holder, name) ||
	       pp_part_try_beside(hunt, reading->image->record->path, name) ||
	       pp_part_try_rooted(hunt, name) ||
	       pp_part_try_rooted(hunt, usual) ||
	       pp_part_try(hunt, pp_debuginfod_debug_file(&dwz->id,
							  reading->warnings));
}

/*
 * libdw refuses a file that has only strings, so those get a stand-in. So does
 * a missing file, or libdw would take any of that name.
 */
static void attach(struct pp_dwz *dwz, Dwarf *dwarf)
{
	const struct pp_section sections[] = {
		{ ".debug_line", (const uint8_t *)"", 1 },
		pp_debug_elf_section(dwz->file.elf, ".debug_str"),
	};

	if (dwz->file.dwarf ||
	    pp_debug_elf_compose(dwarf_getelf(dwarf), sections,
				 OP_COUNT(sections), &dwz->stand_in))
		dwarf_setalt(dwarf, dwz->file.dwarf ?: dwz->stand_in.dwarf);
}

struct op_error *pp_dwz_attach(struct pp_dwz *dwz, struct pp_reading *reading,
			       Dwarf *dwarf)
{
	struct dwz_hunt search = { .hunt = { .reading = reading,
					     .found = &dwz->file,
					     .matches = has_build_id } };
	const char *name;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id);
	if (size <= 0)
		return NULL;

	search.id.build_id_size = OP_MIN(size, OP_BUILD_ID_MAX);
	memcpy(search.id.build_id, id, search.id.build_id_size);

	bool found = find_dwz(&search, name);
	attach(dwz, dwarf);
	if (found)
		return search.hunt.refusal;
	return op_error_advise(
		search.hunt.refusal ?:
				      op_error_new(0, NULL,
						   "cannot find %s, the dwz file of %s", name,
						   reading->lines.path),
		"install that build's whole debug package, for the names of directories and inlined functions");
}

void pp_dwz_release(struct pp_dwz *dwz)
{
	pp_debug_elf_close(&dwz->stand_in);
	pp_debug_elf_close(&dwz->file);
}
