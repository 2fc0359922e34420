/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/kernel-text.h"

#include <string.h>

#include "daemon/images/kallsyms.h"
#include "daemon/images/lookup.h"
#include "daemon/images/symbol-file.h"
#include "libutil/text.h"

static bool find_start(void *text, const struct opd_ksym *symbol)
{
	if (strcmp(symbol->name, "_stext") != 0)
		return true;
	((struct opd_kernel_text *)text)->start = symbol->address;
	return false;
}

struct copying {
	struct opd_kernel_text *text;
	struct opd_symbol_file *file;
};

static bool copy_symbol(void *context, const struct opd_ksym *symbol)
{
	struct copying *copying = context;
	struct opd_kernel_text *text = copying->text;
	if (symbol->address < text->start)
		return true;

	uint64_t offset = symbol->address - text->start;
	if (symbol->owner || strcmp(symbol->name, "_etext") == 0) {
		if (!symbol->owner)
			text->size = offset;
		opd_symbol_file_bound(copying->file, text->size);
		return false;
	}
	if (opd_ksym_is_code(symbol->type, symbol->name))
		opd_symbol_file_add(copying->file, offset, symbol->type,
				    symbol->name);
	text->size = offset;
	return true;
}

/* Where _etext has an alias this goes on into the data, which does no harm. */
static void copy_from_device(struct copying *copying, int device)
{
	struct opd_kernel_text *text = copying->text;
	struct opd_lookup found;

	while (opd_lookup(device, text->start + text->size, &found) &&
	       !found.module && strcmp(found.name, "_etext") != 0) {
		const struct odb_symbol symbol = { found.start - text->start,
						   found.size, 't',
						   found.name };

		opd_symbol_file_put(copying->file, &symbol);
		text->size = symbol.offset + symbol.size;
	}
}

struct op_error *opd_kernel_text_read(struct opd_opener *opener, int device,
				      const char *file,
				      struct opd_kernel_text *text)
{
	struct op_dir *dir = opd_opener_dir(opener);
	OP_TRY(opd_kallsyms_scan(opener, find_start, text));

	bool hidden = !text->start;
	if (hidden)
		text->start = opd_lookup_text_start(device);
	if (!text->start)
		return op_error_new(
			0, NULL,
			"kernel.kptr_restrict hid the kernel's addresses; at 2 only opcontrol --collector=module sees them, and below that root does");

	text->size = opd_symbol_file_extent(dir, file);
	if (text->size)
		return opd_symbol_file_share(dir, file);

	struct copying copying = { text, opd_symbol_file_begin(dir, file) };
	if (!copying.file)
		return op_error_nomem();
	if (hidden)
		copy_from_device(&copying, device);
	return opd_symbol_file_finish(
		copying.file,
		hidden ? NULL :
			 opd_kallsyms_scan(opener, copy_symbol, &copying));
}

static bool names_entry(const char *name)
{
	static const char *const prefixes[] = {
		"asm_exc_",
		"asm_sysvec_",
		"asm_common_interrupt",
		"el1h_64_",
		"asm_spurious_interrupt",
		"xen_asm_exc_",
		"end_repeat_nmi",
	};

	for (size_t i = 0; i < OP_COUNT(prefixes); i++)
		if (op_skip_prefix(name, prefixes[i]))
			return !strstr(name, "_handler");
	return false;
}

static struct op_error *note_entry(void *context,
				   const struct odb_symbol *symbol)
{
	struct opd_kernel_text *text = context;
	const struct opd_kernel_range range = { symbol->offset,
						symbol->offset + symbol->size };

	if (names_entry(symbol->name) && !op_vec_push(&text->entries, range))
		return op_error_nomem();
	return NULL;
}

bool opd_kernel_text_is_entry(struct opd_kernel_text *text, struct op_dir *dir,
			      const char *file, uint64_t offset)
{
	if (!text->has_entries)
		opd_symbol_file_read(dir, file, note_entry, text);
	text->has_entries = true;

	size_t count = text->entries.count;
	if (!count || offset < text->entries.at[0].start ||
	    offset >= text->entries.at[count - 1].end)
		return false;
	op_vec_for_each(range, &text->entries)
		if (offset < range->end)
			return offset >= range->start;
	return false;
}
