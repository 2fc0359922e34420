/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "libdb/symbols.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/sources.h"

static enum pp_binding binding_of(char type)
{
	if (type == 'W' || type == 'w')
		return PP_WEAK;
	return isupper((unsigned char)type) ? PP_GLOBAL : PP_LOCAL;
}

static struct op_error *offer(void *cover, const struct odb_symbol *symbol)
{
	struct pp_candidate candidate = { .name = symbol->name,
					  .address = symbol->offset,
					  .size = symbol->size,
					  .binding = binding_of(symbol->type) };

	return pp_cover_offer(cover, &candidate) ? NULL : op_error_nomem();
}

static struct op_error *offer_file(const char *path, struct pp_cover *cover)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	const char *remedy = fd == -EACCES ? "run as the user who recorded it" :
					     "copy images/ along with samples/";
	if (fd < 0)
		return op_error_new(-fd, remedy, "cannot open %s", path);
	return op_error_wrap(odb_symbols_read(fd, offer, cover), "%s", path);
}

struct op_error *pp_source_kept(struct pp_reading *reading)
{
	struct pp_image *image = reading->image;
	OP_AUTO(free)
	char *path = op_format("%s/%s", image->store, image->record->symbols);
	if (!path)
		return op_error_nomem();

	op_vec_for_each(place, &image->places)
		if (!pp_cover_add(&reading->cover, place))
			return op_error_nomem();
	pp_cover_begin(&reading->cover);
	return op_error_wrap(offer_file(path, &reading->cover),
			     "cannot read the symbols of %s",
			     image->record->path);
}
