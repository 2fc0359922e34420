/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/module-code.h"

#include <errno.h>
#include <string.h>

#include "daemon/images/symbol-file.h"
#include "libutil/file.h"
#include "libutil/text.h"

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* By name, so that a section has the same index whenever it is loaded. */
static struct op_error *list_sections(struct opd_opener *opener,
				      const char *module,
				      struct op_strings *names)
{
	OP_AUTO(close)
	int fd = opd_open_system(opener, "/sys/module/%s/sections", module);
	OP_AUTO(closedir) DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		return op_error_new(fd < 0 ? -fd : errno, NULL,
				    "cannot list its sections");
	op_move_fd(&fd);

	for (const struct dirent *entry; (entry = readdir(dir));)
		if (strstr(entry->d_name, ".text") &&
		    !strchr(entry->d_name, ',') &&
		    !op_strings_add(names, entry->d_name))
			return op_error_nomem();
	op_vec_sort(names, by_name);
	return NULL;
}

static struct op_error *read_sections(struct opd_opener *opener,
				      const char *module,
				      struct opd_module_code *code)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	OP_TRY(list_sections(opener, module, &names));

	op_vec_for_each(name, &names) {
		OP_AUTO(free)
		char *text = opd_read_system(opener, NULL,
					     "/sys/module/%s/sections/%s",
					     module, *name);
		if (!text)
			return op_error_new(0, NULL,
					    "cannot read where its %s lies",
					    *name);

		uint64_t start = strtoull(text, NULL, 16);
		const struct opd_code_section section = {
			start, start, op_skip_prefix(*name, ".init")
		};
		if (!start)
			break;

		OP_AUTO(free) char *before = code->section_names;
		code->section_names =
			before ? op_format("%s,%s", before, *name) :
				 strdup(*name);
		if (!code->section_names ||
		    !op_vec_push(&code->sections, section))
			return op_error_nomem();
	}
	return NULL;
}

/* Its notes appear after its sections and go before them. */
struct op_error *opd_module_code_read(struct opd_opener *opener,
				      const char *name,
				      struct opd_module_code *code)
{
	size_t size;
	OP_AUTO(free)
	char *notes = opd_read_system(
		opener, &size, "/sys/module/%s/notes/.note.gnu.build-id", name);

	if (!notes || !op_identity_of_notes(notes, size, &code->identity))
		return op_error_new(0, NULL, "it is gone, or has no build id");
	return read_sections(opener, name, code);
}

bool opd_module_code_is_there(struct opd_opener *opener, const char *name,
			      const struct opd_module_code *code)
{
	OP_AUTO(opd_module_code_release) struct opd_module_code now = { 0 };
	OP_AUTO(op_error_free)
	struct op_error *err = opd_module_code_read(opener, name, &now);
	if (err || !op_identity_equal(&now.identity, &code->identity) ||
	    now.sections.count != code->sections.count)
		return false;

	for (size_t i = 0; i < now.sections.count; i++)
		if (now.sections.at[i].start != code->sections.at[i].start)
			return false;
	return true;
}

static void set_ends(struct opd_module_code *code,
		     const struct opd_symbol_list *symbols)
{
	op_vec_for_each(symbol, symbols) {
		uint64_t index = symbol->offset >> 32;
		if (index >= code->sections.count)
			continue;

		struct opd_code_section *section = &code->sections.at[index];
		uint64_t start = section->start + (uint32_t)symbol->offset;
		section->end = OP_MAX(section->end, start + symbol->size);
	}
}

/* The kernel has the symbols of init code only while that runs. */
static bool can_learn_init(struct opd_opener *opener, const char *name,
			   const struct opd_module_code *code)
{
	op_vec_for_each(section, &code->sections) {
		if (!section->init || section->end > section->start)
			continue;

		OP_AUTO(free)
		char *state = opd_read_system(opener, NULL,
					      "/sys/module/%s/initstate", name);
		return state && op_skip_prefix(state, "coming");
	}
	return false;
}

/* Add to @symbols what the kernel says, if it spoke of this very module. */
static struct op_error *learn(struct opd_symbol_source *source,
			      const char *name, struct opd_module_code *code,
			      struct opd_symbol_list *symbols)
{
	OP_AUTO(opd_symbol_list_release) struct opd_symbol_list fresh = { 0 };
	OP_TRY(opd_module_symbols_read(source, name, &code->sections, &fresh));
	if (!fresh.count ||
	    !opd_module_code_is_there(source->opener, name, code))
		return op_error_new(0, NULL,
				    "it went before its symbols were read");

	/* The two sources differ in aliases, so a section is from one. */
	op_vec_for_each(symbol, &fresh) {
		const struct opd_code_section *section =
			&code->sections.at[symbol->offset >> 32];

		if (section->end == section->start)
			OP_TRY(opd_symbol_list_add(symbols, symbol));
	}
	set_ends(code, symbols);
	return NULL;
}

struct op_error *opd_module_code_name(struct opd_images *images,
				      struct opd_symbol_source *source,
				      const char *name,
				      struct opd_module_code *code)
{
	struct op_dir *dir = opd_opener_dir(source->opener);
	OP_AUTO(free) char *path = op_format("/%s", name);
	OP_AUTO(free) char *file = opd_symbol_file_name(&code->identity);
	if (!path || !file)
		return op_error_nomem();

	OP_AUTO(opd_symbol_list_release) struct opd_symbol_list symbols = { 0 };
	if (!opd_symbol_list_load(&symbols, dir, file))
		opd_symbol_list_release(&symbols);
	set_ends(code, &symbols);

	size_t kept = symbols.count;
	if (!kept)
		OP_TRY(learn(source, name, code, &symbols));
	else if (can_learn_init(source->opener, name, code))
		op_error_free(learn(source, name, code, &symbols));

	OP_AUTO(op_error_free)
	struct op_error *problem =
		symbols.count > kept ?
			opd_symbol_list_save(&symbols, dir, file) :
			NULL;
	bool named = kept || !problem;
	const struct odb_image record = {
		.kind = ODB_IMAGE_MODULE,
		.path = path,
		.identity = code->identity,
		.sections = code->section_names,
		.symbols = named ? file : NULL,
		.problem = named ? NULL : problem->cause,
	};
	code->image = opd_images_get(images, &record);
	return opd_symbol_file_share(dir, file);
}

void opd_module_code_release(struct opd_module_code *code)
{
	opd_image_put(OP_MOVE(code->image));
	free(OP_MOVE(code->section_names));
	op_vec_release(&code->sections);
}
