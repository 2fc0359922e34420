/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The header is a 32-bit magic, three bytes, the size of a word, and the words
 * of enum word. The index has two 32-bit numbers for each function: its offset
 * in the code, and that of its record from the start of the index. One more
 * offset ends the last function. A record begins with the offset in the code
 * again, and then that of the name among the names.
 */
#include "pp/symbols/go_table.h"

#include <string.h>

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define HEADER_MAX (8 + 8 * WORDS)
#define ENTRY_SIZE 8

enum word {
	COUNT = 0,
	TEXT = 2,
	NAMES = 3,
	INDEX = 7,
	WORDS
};

struct table {
	bfd *object;
	const bfd_byte *bytes;
	uint64_t size, words[WORDS];
};

/* UINT32_MAX beyond the end. */
static uint64_t number_at(const struct table *table, uint64_t at)
{
	return at <= table->size - 4 ?
		       bfd_get_32(table->object, table->bytes + at) :
		       UINT32_MAX;
}

/* False for a form that is not known. */
static bool read_header(struct table *table)
{
	uint64_t magic = number_at(table, 0);
	size_t width = table->bytes[7];

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    (width != 4 && width != 8))
		return false;
	for (size_t i = 0; i < WORDS; i++)
		table->words[i] = bfd_get_bits(table->bytes + 8 + i * width,
					       8 * (int)width,
					       bfd_big_endian(table->object));
	return table->words[TEXT];
}

/* False if it is unsound. */
static bool read_function(const struct table *table, uint64_t i,
			  struct pp_candidate *ret)
{
	uint64_t entry = table->words[INDEX] + i * ENTRY_SIZE;
	uint64_t start = number_at(table, entry);
	uint64_t end = number_at(table, entry + ENTRY_SIZE);
	uint64_t record = table->words[INDEX] + number_at(table, entry + 4);
	uint64_t name = table->words[NAMES] + number_at(table, record + 4);

	if (end < start || end == UINT32_MAX ||
	    number_at(table, record) != start || name >= table->size ||
	    !memchr(table->bytes + name, '\0', table->size - name))
		return false;
	*ret = (struct pp_candidate){ .name = (const char *)table->bytes + name,
				      .address = table->words[TEXT] + start,
				      .size = end - start,
				      .binding = PP_LOCAL };
	return !ret->size ||
	       pp_object_section_at(table->object, ret->address + ret->size - 1,
				    SEC_CODE);
}

static bool is_sound(const struct table *table)
{
	struct pp_candidate function;
	bool sound = table->words[INDEX] < table->size &&
		     table->words[NAMES] < table->size;

	for (uint64_t i = 0; sound && i < table->words[COUNT]; i++)
		sound = read_function(table, i, &function);
	return sound;
}

static struct op_error *offer_all(const struct table *table,
				  struct pp_cover *cover)
{
	struct pp_candidate function;

	if (!is_sound(table))
		return op_error_new(
			0, "build it again",
			"passed over the damaged table of Go functions in %s",
			bfd_get_filename(table->object));
	for (uint64_t i = 0; i < table->words[COUNT]; i++)
		if (read_function(table, i, &function) && function.size &&
		    function.name[0] && !pp_cover_offer(cover, &function))
			return op_error_nomem();
	return NULL;
}

struct op_error *pp_go_table_offer(bfd *object, struct pp_cover *cover)
{
	asection *section = bfd_get_section_by_name(object, ".gopclntab") ?:
				    bfd_get_section_by_name(
					    object, ".data.rel.ro.gopclntab");
	OP_AUTO(free) bfd_byte *bytes = NULL;
	if (!section || section->size < HEADER_MAX ||
	    !bfd_malloc_and_get_section(object, section, &bytes))
		return NULL;

	struct table table = { .object = object,
			       .bytes = bytes,
			       .size = section->size };
	return read_header(&table) ? offer_all(&table, cover) : NULL;
}
