/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/generated.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>

#include "libdb/block.h"
#include "libdb/names.h"
#include "libutil/file.h"
#include "libutil/map.h"
#include "libutil/text.h"
#include "pp/symbols/timeline.h"

/* A key is an address, and then which of its names is meant; 0 is none. */
#define VARIANT_BITS 8
#define VARIANT_MAX ((1U << VARIANT_BITS) - 1)

struct function {
	size_t symbol; /* its index in the image, once it has a place */
	uint64_t address, size; /* of the first code to have the name */
	char name[];
};

struct pp_generated {
	struct odb_cursor file;
	struct op_error *failure; /* of reading it */
	struct pp_timeline timeline;
	struct op_map by_name; /* owns the functions */
	struct op_map by_key;
	bool contested;
};

static struct op_error *read_names(struct pp_generated *generated,
				   const struct pp_image *image)
{
	const struct odb_names *saved = image->record->names;
	if (saved)
		return odb_cursor_left(&saved->generated) ?
			       pp_timeline_read(&generated->timeline,
						saved->generated) :
			       NULL;

	OP_AUTO(free)
	char *path = op_format("%s/%s", image->store, image->record->symbols);
	if (!path)
		return op_error_nomem();

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	int result = fd < 0 ? fd : odb_map(fd, UINT64_MAX, &generated->file);
	if (result)
		return op_error_new(-result, "copy images/ along with samples/",
				    "cannot read %s", path);
	return op_error_wrap(pp_timeline_read(&generated->timeline,
					      generated->file),
			     "%s", path);
}

static struct pp_generated *generated_of(struct pp_image *image)
{
	if (image->generated)
		return image->generated;
	image->generated = calloc(1, sizeof(*image->generated));
	if (image->generated)
		image->generated->failure = read_names(image->generated, image);
	return image->generated;
}

bool pp_generated_open(struct pp_image *image)
{
	return generated_of(image);
}

struct odb_cursor pp_generated_file(const struct pp_image *image)
{
	const struct odb_names *saved = image->record->names;

	return saved ? saved->generated : image->generated->file;
}

static struct function *function_of(struct pp_generated *generated,
				    const struct odb_code *code)
{
	struct function *function =
		op_map_ensure(&generated->by_name, code->name, code->name_size,
			      sizeof(*function) + code->name_size + 1);

	if (function && !function->size) {
		function->address = code->address;
		function->size = code->size;
		memcpy(function->name, code->name, code->name_size);
	}
	return function;
}

static bool choose_variant(struct pp_generated *generated,
			   struct function *function, uint64_t *key)
{
	for (uint64_t at = *key + 1; at & VARIANT_MAX; at++) {
		const struct function *known =
			op_map_get(&generated->by_key, &at, sizeof(at));

		if (known && known != function)
			continue;
		*key = at;
		return known || op_map_put(&generated->by_key, &at, sizeof(at),
					   function);
	}
	return true;
}

bool pp_generated_key(struct pp_image *image, const struct odb_group *group,
		      uint64_t *offset)
{
	struct pp_generated *generated = generated_of(image);
	if (!generated)
		return false;

	bool contested;
	const struct odb_code *code =
		pp_timeline_find(&generated->timeline, *offset, group->start_ms,
				 group->end_ms, &contested);
	generated->contested |= contested;
	*offset <<= VARIANT_BITS;
	if (!code)
		return true;

	struct function *function = function_of(generated, code);
	return function && choose_variant(generated, function, offset);
}

static const char *flag_for(const char *image_path)
{
	static const struct {
		const char *pattern, *remedy;
	} runtimes[] = {
		{ "* node*)",
		  "run node with --perf-prof or --perf-basic-prof" },
		{ "* java)", "run java with -XX:+UnlockDiagnosticVMOptions "
			     "-XX:+DumpPerfMapAtExit, or run "
			     "jcmd PID Compiler.perfmap while recording" },
		{ "* python*)", "run python with -X perf" },
	};

	for (size_t i = 0; i < OP_COUNT(runtimes); i++)
		if (fnmatch(runtimes[i].pattern, image_path, 0) == 0)
			return runtimes[i].remedy;
	return "have its runtime write /tmp/perf-PID.map or a jitdump";
}

/* That is no fault, and a system session may have hundreds of processes. */
static bool is_private(const struct pp_generated *generated)
{
	return generated->failure && generated->failure->code == EACCES;
}

static const char *remedy_for(const struct pp_image *image)
{
	const struct pp_generated *generated = image->generated;
	const struct odb_names *saved = image->record->names;

	if (saved && saved->remedy && !odb_cursor_left(&saved->generated))
		return saved->remedy;
	if (is_private(generated))
		return "run the report as the session's owner";
	if (generated->failure)
		return "";
	if (generated->timeline.cut)
		return "record for less time: its names were too many, or unsound";
	if (!generated->timeline.entries.count)
		return flag_for(image->record->path);
	if (generated->contested)
		return "use a jitdump if it writes none: addresses were reused";
	return "have its runtime list all code, also what it has freed";
}

static bool name_place(struct pp_image *image, struct pp_place *place)
{
	struct function *function = op_map_get(&image->generated->by_key,
					       &place->offset,
					       sizeof(place->offset));

	place->address = place->offset >> VARIANT_BITS;
	if (!function)
		return true;
	if (function->symbol == PP_NO_SYMBOL) {
		struct pp_symbol symbol = { .name = function->name,
					    .address = function->address,
					    .size = function->size };

		function->symbol = image->symbols.count;
		if (!op_vec_push(&image->symbols, symbol))
			return false;
	}
	place->symbol = function->symbol;
	return true;
}

struct op_error *pp_generated_name(struct pp_image *image,
				   const struct op_warnings *warnings)
{
	struct pp_generated *generated = generated_of(image);
	if (!generated)
		return op_error_nomem();

	op_vec_for_each(place, &image->places)
		if (!name_place(image, place))
			return op_error_nomem();
	image->remedy = remedy_for(image);
	if (is_private(generated))
		return NULL;
	op_warn(warnings,
		op_error_wrap(OP_MOVE(generated->failure), "%s has no names",
			      image->record->path));
	return NULL;
}

void pp_generated_free(struct pp_generated *generated)
{
	if (!generated)
		return;
	op_error_free(generated->failure);
	op_vec_release(&generated->timeline.entries);
	op_map_release(&generated->by_key, NULL);
	op_map_release(&generated->by_name, free);
	odb_unmap(&generated->file);
	free(generated);
}
