/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/debug_file.h"

#include <fcntl.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define BUILD_ID_DIR "/usr/lib/debug/.build-id"

static bool same_build_id(const bfd *a, const bfd *b)
{
	return a->build_id && b->build_id &&
	       a->build_id->size == b->build_id->size &&
	       memcmp(a->build_id->data, b->build_id->data,
		      a->build_id->size) == 0;
}

/* A build id survives tools that move the code, so it is not enough. */
static bool same_code_addresses(const bfd *object, bfd *debug)
{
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

/* Without a file at @path, *@ret stays as it is. */
static struct op_error *try_file(const bfd *object, const char *path, bfd **ret)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd < 0)
		return NULL;

	OP_AUTO(bfd_close) bfd *debug = NULL;
	OP_TRY(pp_object_open(fd, path, &debug));
	if (!same_build_id(object, debug) ||
	    !same_code_addresses(object, debug))
		return op_error_new(0, "install the debug file of that build",
				    "passed over %s, which does not match %s",
				    path, bfd_get_filename(object));
	*ret = OP_MOVE(debug);
	return NULL;
}

bfd *pp_debug_file_open(bfd *object, const struct op_warnings *warnings)
{
	const struct bfd_build_id *id = object->build_id;
	if (!id || id->size < 2 || id->size > OP_BUILD_ID_MAX)
		return NULL;

	char hex[2 * OP_BUILD_ID_MAX + 1];
	op_hex(hex, id->data, id->size);

	OP_AUTO(free)
	char *path = op_format(BUILD_ID_DIR "/%.2s/%s.debug", hex, hex + 2);
	bfd *debug = NULL;
	op_warn(warnings,
		path ? try_file(object, path, &debug) : op_error_nomem());
	return debug;
}
