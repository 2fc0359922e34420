/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An image as reports see it: its sampled places, and the symbols they are in.
 */
#ifndef PP_SYMBOLS_IMAGE_H
#define PP_SYMBOLS_IMAGE_H

#include "libdb/records.h"
#include "libutil/tally.h"
#include "libutil/vec.h"

/** The index of the symbol that stands for all that no real one covers. */
#define PP_NO_SYMBOL 0
#define PP_NO_SYMBOL_NAME "(no symbols)"

/** The kind of a record that names a group of --by, and is never stored. */
#define PP_IMAGE_GROUP UINT64_MAX

/** With its address, the name of a function whose symbol is gone. */
#define PP_NAMELESS_PREFIX "func@0x"

/** A place in the source. The name lives as long as the image. */
struct pp_location {
	/* Whole, as compiled; NULL if unknown or not asked for. */
	const char *file;
	uint32_t line; /* 0 for code that the compiler gave to no one line */
};

struct pp_symbol {
	const char *name; /* mangled; it lives as long as the image */
	uint64_t address, size;
	struct pp_location location; /* of its first instruction */
	uint64_t namesakes; /* others of its name in the image, if asked for */
	/*
	 * It stands for all the inlined copies of a function. It has no size,
	 * the address of its first place, and the location of its declaration.
	 */
	bool inlined;
	bool classic; /* it is shown as the classic tools showed it */
	char *shown; /* see pp_symbol_shown() */
};

/** An offset that needs a name, and what is known of it. */
struct pp_place {
	uint64_t offset;
	/* At link time; the offset itself where there is no file to tell. */
	uint64_t address;
	uint32_t symbol; /* an index of the image's symbols */
	uint32_t inlined_at; /* see pp_image_inlining() */
	struct pp_location location; /* in inlined code, the inlined line */
};

/** A call that the compiler has replaced by its callee's code. */
struct pp_inlining {
	uint32_t symbol; /* of the caller */
	uint32_t inlined_at; /* of the caller in its turn; an earlier one */
	struct pp_location location; /* of the call, if places have theirs */
};

/** A further file that an image's DWARF refers to. */
struct pp_part {
	const char *path;
	const char *
		name; /* under which it is found in .debug/, beside the image */
};

/** Files that may be those of a kernel or module; see kernel_places.h. */
struct pp_file_list {
	struct op_strings paths;
	bool made;
};

struct pp_image {
	const struct odb_image *record;
	const char *store; /* the directory of the record's copy and symbols */
	const char *archive; /* the tree that stands in for "/", or NULL */
	const char *kernel_release; /* of the recording machine, or NULL */
	/* Below --image-path, and where distributions put them. */
	struct pp_file_list given_files, usual_files;
	/* From each saved profile that has it. @store is then that file. */
	OP_VEC(const struct odb_names *) saved;
	const char *alias; /* what they say that it was found as, or NULL */
	const struct pp_image *original; /* of a twin */
	size_t index; /* the order in which its profile met it */

	struct op_tally wanted; /* the offsets to name, as keys */
	/*
	 * pp_name_images() makes these from @wanted. It passes over an image
	 * that has symbols, so a source with names of its own fills them in
	 * itself.
	 */
	OP_VEC(struct pp_place) places; /* by ascending offset */
	OP_VEC(struct pp_symbol) symbols; /* only those that have a place */
	OP_VEC(struct pp_inlining)
	inlinings; /* with the search's inline_calls */
	const char *file; /* where its bytes were found, or NULL */
	/* Sought for the symbols or the lines that @file lacks; or NULL. */
	const char *debug_file;
	OP_VEC(struct pp_part) parts; /* those that were read */
	/*
	 * What would give names to the places that lack one, as an order: "run
	 * node with --perf-prof". A source sets it, to text that outlives the
	 * source's call; the report says it at its end, if those places matter.
	 * "" if a warning has said it. NULL leaves the advice to the report.
	 */
	const char *remedy;
	bool lineless; /* a warning has said that no file has its lines */
	struct pp_generated *generated; /* see generated.h; or NULL */
	char *strings; /* the memory that holds the names and the paths */
};

/** Whether @symbol is a function that only its address names. */
bool pp_symbol_is_nameless(const struct pp_symbol *symbol);

/** Ask for the name of @offset. False without memory. */
static inline OP_MUST_CHECK bool pp_image_want(struct pp_image *image,
					       uint64_t offset)
{
	return op_tally_add(&image->wanted, offset, 1);
}

/** A second image of the same record, in which to name other offsets. */
static inline struct pp_image pp_image_twin(const struct pp_image *image)
{
	return (struct pp_image){ .record = image->record,
				  .store = image->store,
				  .archive = image->archive,
				  .original = image };
}

/** Give each wanted offset a place, in PP_NO_SYMBOL. */
OP_MUST_CHECK struct op_error *pp_image_make_places(struct pp_image *image);

/** The place of @offset, which must have one. */
const struct pp_place *pp_image_place(const struct pp_image *image,
				      uint64_t offset);

/** The call that an inlined_at names; NULL for code that is not inlined. */
static inline const struct pp_inlining *
pp_image_inlining(const struct pp_image *image, uint32_t inlined_at)
{
	return inlined_at ? &image->inlinings.at[inlined_at - 1] : NULL;
}

/** Its whole path, as found if it was named; or only the last part. */
const char *pp_image_name(const struct pp_image *image, bool whole_path);

/** Release what @image holds, but not @image. */
void pp_image_release(struct pp_image *image);

#endif
