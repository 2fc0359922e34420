/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/debug_file.h"

#include <fcntl.h>
#include <string.h>

#include "libutil/decompress.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_elf.h"
#include "pp/symbols/debuginfod.h"

/* Whole files of this size would take minutes to sum. */
#define CRC_SIZE_MAX ((off_t)16 << 30)
#define MINI_SIZE_MAX ((uint64_t)1 << 30)

struct hunt {
	bfd *object;
	char *link; /* the name in its .gnu_debuglink, while that is sought */
	uint32_t crc;
	bfd *found;
	struct op_error *refusal; /* of the first file that was passed over */
};

static bool same_build_id(const bfd *a, const bfd *b)
{
	return a->build_id && b->build_id &&
	       a->build_id->size == b->build_id->size &&
	       memcmp(a->build_id->data, b->build_id->data,
		      a->build_id->size) == 0;
}

/* A sum over where the code of @file is loaded. Debug files keep that. */
static uint64_t code_segments(bfd *file)
{
	elf_version(EV_CURRENT);

	OP_AUTO(elf_end)
	Elf *elf = elf_begin(fileno(file->iostream), ELF_C_READ, NULL);
	GElf_Phdr segment;
	uint64_t sum = 0;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			sum = (sum * 65599 + segment.p_vaddr) * 65599 +
			      segment.p_memsz;
	return sum;
}

/* A build id survives tools that move the code, so it is not enough. */
static bool same_code_addresses(bfd *object, bfd *debug)
{
	if (!object->sections)
		return code_segments(object) == code_segments(debug);
	for (const asection *own = object->sections; own; own = own->next) {
		if (!(own->flags & SEC_CODE))
			continue;

		const asection *other =
			bfd_get_section_by_name(debug, own->name);
		if (!other || other->vma != own->vma ||
		    other->size != own->size)
			return false;
	}
	return true;
}

static bool has_crc(int fd, uint32_t wanted)
{
	unsigned char block[1 << 16];
	unsigned long crc = 0;
	ssize_t size;

	if (op_file_size(fd) > CRC_SIZE_MAX)
		return false;
	for (off_t at = 0; (size = pread(fd, block, sizeof(block), at)) > 0;
	     at += size)
		crc = bfd_calc_gnu_debuglink_crc32(crc, block, size);
	return size == 0 && crc == wanted;
}

static struct op_error *take_file(struct hunt *hunt, int fd, const char *path)
{
	OP_AUTO(bfd_close) bfd *debug = NULL;
	OP_TRY(op_error_wrap(pp_object_open(fd, path, &debug),
			     "passed over a debug file"));

	if (!same_code_addresses(hunt->object, debug) ||
	    !(hunt->link ? has_crc(fd, hunt->crc) :
			   same_build_id(hunt->object, debug)))
		return op_error_new(0, "install the debug file of that build",
				    "passed over %s, which does not match %s",
				    path, bfd_get_filename(hunt->object));
	hunt->found = OP_MOVE(debug);
	return NULL;
}

/* This frees @candidate, which may be NULL. */
static bool try_file(struct hunt *hunt, char *candidate)
{
	OP_AUTO(free) char *path = candidate;
	if (!path || strcmp(path, bfd_get_filename(hunt->object)) == 0)
		return false;

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	struct op_error *err = fd < 0 ? NULL : take_file(hunt, fd, path);
	if (hunt->refusal)
		op_error_free(err);
	else
		hunt->refusal = err;
	return hunt->found;
}

char *pp_debug_path(const char *prefix, const uint8_t *build_id, size_t size)
{
	char hex[2 * OP_BUILD_ID_MAX + 1];

	if (size < 2 || size > OP_BUILD_ID_MAX)
		return NULL;
	op_hex(hex, build_id, size);
	return op_format("%s" PP_DEBUG_DIR "/.build-id/%.2s/%s.debug", prefix,
			 hex, hex + 2);
}

static bool try_build_id(struct hunt *hunt, const char *prefix)
{
	const struct bfd_build_id *id = hunt->object->build_id;

	return id && try_file(hunt, pp_debug_path(prefix, id->data, id->size));
}

/* Where oparchive puts it, whether or not @file has a debug link. */
static bool try_build_id_beside(struct hunt *hunt, const char *file)
{
	const struct bfd_build_id *id = hunt->object->build_id;
	OP_AUTO(free)
	char *usual = id ? pp_debug_path("", id->data, id->size) : NULL;

	return usual &&
	       try_file(hunt, op_format("%.*s.debug/%s",
					(int)(op_base_name(file) - file), file,
					op_base_name(usual)));
}

/* The three places of the debug link of the file @prefix@path. */
static bool try_link(struct hunt *hunt, const char *prefix, const char *path)
{
	int dir = (int)(op_base_name(path) - path);

	return try_file(hunt, op_format("%s%.*s.debug/%s", prefix, dir, path,
					hunt->link)) ||
	       try_file(hunt, op_format("%s" PP_DEBUG_DIR "%.*s%s", prefix, dir,
					path, hunt->link)) ||
	       try_file(hunt,
			op_format("%s%.*s%s", prefix, dir, path, hunt->link));
}

/* The name, a NUL, padding to four bytes, and the CRC. */
static bool read_link(struct hunt *hunt)
{
	asection *section =
		bfd_get_section_by_name(hunt->object, ".gnu_debuglink");
	OP_AUTO(free) bfd_byte *bytes = NULL;
	if (!section || section->size < 8 ||
	    !bfd_malloc_and_get_section(hunt->object, section, &bytes))
		return false;

	size_t length = strnlen((char *)bytes, section->size);
	size_t crc_at = (length + 4) & ~(size_t)3;
	if (crc_at + 4 > section->size || memchr(bytes, '/', length))
		return false;
	hunt->crc = bfd_get_32(hunt->object, bytes + crc_at);
	hunt->link = (char *)OP_MOVE(bytes);
	return true;
}

/* The root or archive in which the image @recorded was found as @file. */
static char *prefix_of(const char *file, const char *recorded)
{
	return strndup(file, op_has_suffix(file, recorded) ?
				     strlen(file) - strlen(recorded) :
				     0);
}

static bool try_all(struct hunt *hunt, const char *recorded, const char *root)
{
	const char *file = bfd_get_filename(hunt->object);
	OP_AUTO(free) char *holder = prefix_of(file, recorded);
	const char *prefix = holder && holder[0] ? holder : root;

	if (try_build_id_beside(hunt, file) ||
	    (prefix && try_build_id(hunt, prefix)) || try_build_id(hunt, ""))
		return true;
	if (!read_link(hunt))
		return false;
	return (prefix && try_link(hunt, prefix, recorded)) ||
	       (strcmp(file, recorded) != 0 && try_link(hunt, "", file)) ||
	       try_link(hunt, "", recorded);
}

/* Whether a debug file or an unstripped copy of @recorded may be called @name.
 */
static bool is_namesake(const struct hunt *hunt, const char *recorded,
			const char *name)
{
	const struct bfd_build_id *id = hunt->object->build_id;
	OP_AUTO(free) char *by_id = NULL;
	const char *rest = op_skip_prefix(name, op_base_name(recorded));

	if (!id)
		return false;
	if (rest && (!rest[0] || strcmp(rest, ".debug") == 0 ||
		     strcmp(rest, ".dbg") == 0))
		return true;
	if (op_has_suffix(name, ".debug"))
		by_id = pp_debug_path("", id->data, id->size);
	return by_id && strcmp(name, op_base_name(by_id)) == 0;
}

/* By build id. A copy of the stripped image has that too, but adds nothing. */
static bool try_namesake(struct hunt *hunt, const char *path)
{
	struct hunt own = { .object = hunt->object };

	try_file(&own, strdup(path));

	OP_AUTO(bfd_close) bfd *file = own.found;
	if (file &&
	    (pp_debug_has_lines(file) || (pp_object_has_symtab(file) &&
					  !pp_object_has_symtab(hunt->object))))
		hunt->found = OP_MOVE(file);
	/* Other builds of the image itself are pp_locate()'s to tell of. */
	if (!hunt->refusal &&
	    (op_has_suffix(path, ".debug") || op_has_suffix(path, ".dbg")))
		hunt->refusal = OP_MOVE(own.refusal);
	op_error_free(own.refusal);
	return hunt->found;
}

static bool try_tree(struct hunt *hunt, const char *recorded, const char *top)
{
	OP_AUTO(fts_close) FTS *tree = top ? op_tree_open(top) : NULL;

	for (FTSENT *at; !hunt->found && tree && (at = fts_read(tree));) {
		if (hunt->link && strcmp(at->fts_name, hunt->link) == 0)
			try_file(hunt, strdup(at->fts_path));
		else if (is_namesake(hunt, recorded, at->fts_name))
			try_namesake(hunt, at->fts_path);
	}
	return hunt->found;
}

/* Below --image-path, and where oparchive puts what it has found there. */
static bool try_given(struct hunt *hunt, const struct pp_reading *reading)
{
	const struct pp_image *image = reading->image;
	const char *file = bfd_get_filename(hunt->object);
	if (image->record->classic)
		return false;

	op_vec_for_each(top, &reading->search->image_paths)
		if (try_tree(hunt, image->record->path, *top))
			return true;

	OP_AUTO(free)
	char *beside =
		op_format("%.*s.debug", (int)(op_base_name(file) - file), file);
	return try_tree(hunt, image->record->path, beside);
}

static bool try_servers(struct hunt *hunt, const struct op_warnings *warnings)
{
	const struct bfd_build_id *own = hunt->object->build_id;
	if (!own || own->size > OP_BUILD_ID_MAX)
		return false;

	struct op_identity id = { .build_id_size = own->size };
	memcpy(id.build_id, own->data, own->size);
	free(OP_MOVE(hunt->link));
	return try_file(hunt, pp_debuginfod_debug_file(&id, warnings));
}

bfd *pp_debug_file_open(struct pp_reading *reading, bfd *object)
{
	struct hunt hunt = { .object = object };

	if (reading->search->no_debug)
		return NULL;
	if (try_all(&hunt, reading->image->record->path,
		    reading->search->root) ||
	    try_given(&hunt, reading) || try_servers(&hunt, reading->warnings))
		reading->debug_file = strdup(bfd_get_filename(hunt.found));
	op_warn(reading->warnings, hunt.refusal);
	free(hunt.link);
	return hunt.found;
}

static struct op_error *offer_mini(bfd *object, asection *section,
				   struct pp_cover *cover)
{
	OP_AUTO(free) bfd_byte *packed = NULL;
	if (!bfd_malloc_and_get_section(object, section, &packed))
		return op_error_new(0, NULL, "%s", bfd_errmsg(bfd_get_error()));

	OP_AUTO(close) int fd = -1;
	OP_AUTO(bfd_close) bfd *mini = NULL;
	OP_TRY(op_decompress(packed, section->size, MINI_SIZE_MAX, &fd));
	OP_TRY(pp_object_open(fd, section->name, &mini));
	if (!same_code_addresses(object, mini))
		return op_error_new(0, NULL, "it describes other code");
	return pp_object_offer(mini, cover);
}

void pp_debug_offer_mini(struct pp_reading *reading, bfd *object)
{
	asection *section = bfd_get_section_by_name(object, ".gnu_debugdata");
	struct op_error *err =
		section ? offer_mini(object, section, &reading->cover) : NULL;

	err = op_error_wrap(err, "passed over the .gnu_debugdata of %s",
			    bfd_get_filename(object));
	op_warn(reading->warnings,
		op_error_advise(err, "install its debug file"));
}

static struct op_error *open_fetched(const struct odb_image *record,
				     const char *path, int *ret)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	struct op_identity identity;
	if (fd < 0)
		return op_error_new(-fd, NULL, "cannot read %s", path);

	OP_TRY(op_identity_of_file(fd, &identity));
	if (!op_identity_equal(&identity, &record->identity))
		return op_error_new(0, NULL,
				    "passed over %s, which does not match %s",
				    path, record->path);
	*ret = op_move_fd(&fd);
	return NULL;
}

struct op_error *pp_locate_or_fetch(const struct pp_image *image,
				    const struct pp_search *search,
				    const struct op_warnings *warnings, int *fd,
				    char **path)
{
	OP_AUTO(op_error_free)
	struct op_error *absence = pp_locate(image, search, fd, path);
	OP_AUTO(free)
	char *fetched = absence ? pp_debuginfod_executable(
					  &image->record->identity, warnings) :
				  NULL;
	if (!fetched)
		return OP_MOVE(absence);

	struct op_error *refusal = open_fetched(image->record, fetched, fd);
	if (refusal) {
		op_warn(warnings, refusal);
		return OP_MOVE(absence);
	}
	*path = OP_MOVE(fetched);
	return NULL;
}

bool pp_debug_has_lines(bfd *object)
{
	return bfd_get_section_by_name(object, ".debug_line") ||
	       bfd_get_section_by_name(object, ".zdebug_line");
}

struct op_error *pp_debug_use_lines(struct pp_reading *reading, bfd *object,
				    bfd *debug)
{
	bfd *holder = pp_debug_has_lines(object) ? object : debug;
	if (reading->search->no_debug || !holder || !pp_debug_has_lines(holder))
		return NULL;

	/* The very file that was checked, whatever its name leads to now. */
	return pp_lines_use(&reading->lines, fileno(holder->iostream),
			    bfd_get_filename(holder));
}
