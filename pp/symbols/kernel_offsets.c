// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/kernel_offsets.h"

#include <fcntl.h>
#include <string.h>

#include "libdb/symbols.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/locate.h"

/* The section of @file that has the name of item @index of the list @names. */
static asection *listed_section(bfd *file, const char *names, uint64_t index)
{
	for (; names && index; index--) {
		names = strchr(names, ',');
		names = names ? names + 1 : NULL;
	}
	if (!names)
		return NULL;

	OP_AUTO(free) char *name = strndup(names, strcspn(names, ","));
	return name ? bfd_get_section_by_name(file, name) : NULL;
}

asection *pp_kernel_file_section(bfd *file, const struct odb_image *record,
				 uint64_t offset, uint64_t *address)
{
	if (record->kind == ODB_IMAGE_MODULE) {
		asection *section =
			listed_section(file, record->sections, offset >> 32);

		if (!section || (uint32_t)offset >= section->size)
			return NULL;
		*address = section->vma + (uint32_t)offset;
		return section;
	}

	const asection *text = bfd_get_section_by_name(file, ".text");
	if (!text)
		return NULL;
	*address = text->vma + offset;
	return pp_object_section_at(file, *address, SEC_CODE);
}

/* The offset in @record at which @section begins. False if it has none. */
static bool offset_of(const asection *section, const struct odb_image *record,
		      uint64_t *ret)
{
	if (!(section->flags & SEC_CODE))
		return false;
	if (record->kind != ODB_IMAGE_MODULE) {
		const asection *text =
			bfd_get_section_by_name(section->owner, ".text");

		*ret = text ? section->vma - text->vma : 0;
		return text;
	}

	const char *rest = record->sections;
	for (uint64_t index = 0; rest; index++) {
		const char *end = op_skip_prefix(rest, section->name);

		*ret = ODB_MODULE_OFFSET(index, 0);
		if (end && (!*end || *end == ','))
			return true;
		rest = strchr(rest, ',');
		rest = rest ? rest + 1 : NULL;
	}
	return false;
}

struct op_error *pp_kernel_file_offer(bfd *file, struct pp_cover *cover)
{
	long size = bfd_get_symtab_upper_bound(file);
	OP_AUTO(free) asymbol **table = size > 0 ? malloc(size) : NULL;
	long count = table ? pp_object_read_table(file, false, table) : -1;
	if (count < 0)
		return op_error_new(0, "check the file with readelf",
				    "cannot read the symbols of %s",
				    bfd_get_filename(file));

	for (long i = 0; i < count; i++) {
		const asymbol *symbol = table[i];
		uint64_t start;
		if (symbol->flags & (BSF_SECTION_SYM | BSF_FILE) ||
		    !offset_of(symbol->section, cover->image->record, &start))
			continue;

		struct pp_candidate candidate = {
			.name = symbol->name,
			.address = start + symbol->value,
			.size = pp_object_symbol_size(symbol),
			.binding = pp_binding_of_letter(
				(char)bfd_decode_symclass(table[i])),
		};
		if (!pp_cover_offer(cover, &candidate))
			return op_error_nomem();
	}
	return NULL;
}

static struct op_error *lend(void *context, const struct odb_symbol *kept)
{
	struct pp_names *names = context;
	asymbol *symbol = pp_object_make_function(
		bfd_get_section_by_name(names->object, ".text"), kept->name,
		kept->offset, kept->size);

	return symbol && op_vec_push(&names->sorted, symbol) ? NULL :
							       op_error_nomem();
}

void pp_kernel_lend_names(const struct pp_image *image, struct pp_names *names)
{
	const struct odb_image *record = image->record;
	if (record->kind != ODB_IMAGE_KERNEL || !record->symbols ||
	    names->debug || pp_object_has_symtab(names->object) ||
	    !bfd_get_section_by_name(names->object, ".text"))
		return;

	OP_AUTO(free)
	char *path = pp_kept_path(image->store, record->symbols);
	OP_AUTO(close) int fd = path ? op_open_regular(AT_FDCWD, path) : -1;
	/* Naming has warned of whatever is wrong with them. */
	if (fd >= 0)
		op_error_free(odb_symbols_read(fd, lend, names));
}
