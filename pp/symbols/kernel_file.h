/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ELF files of a recorded kernel or module, which are known by their build
 * id. One file may have the code, and another the lines.
 */
#ifndef PP_SYMBOLS_KERNEL_FILE_H
#define PP_SYMBOLS_KERNEL_FILE_H

#include <errno.h>

#include "pp/symbols/locate.h"
#include "pp/symbols/object.h"

/** The code of an error that no file has the code or lines, and none is bad. */
#define PP_NO_KERNEL_FILE ENOPKG
/** A format that takes the release. Another remedy follows it. */
#define PP_KERNEL_PACKAGE_REMEDY \
	"install the kernel's debug package (on Debian, linux-image-%s-dbg), or "

enum pp_kernel_need {
	/* Any that the user gave, if it is quick to open. */
	PP_NEED_NOTHING,
	PP_NEED_ADDRESSES, /* without a file, offsets stand in for them */
	PP_NEED_CODE,
	PP_NEED_SYMBOLS,
	PP_NEED_LINES,
};

/** Whether @record is the kernel or a module, with offsets as we store them. */
bool pp_is_kernel_image(const struct odb_image *record);

/** Whether @search makes it worth reading the kernel's lines. */
bool pp_kernel_lines_needed(const struct pp_search *search);

/** Whether @search asks for more than kept symbols can tell. */
bool pp_kernel_file_needed(const struct pp_search *search);

/**
 * Open a file, unpacked, that has the build id of @image and what @need asks
 * for. The caller has had the places of @image listed, and closes *@ret. The
 * error says what was passed over, and what would find a file. Up to
 * PP_NEED_ADDRESSES, finding none is no error in itself, and *@ret stays.
 */
OP_MUST_CHECK struct op_error *
pp_kernel_file_open(const struct pp_image *image,
		    const struct pp_search *search, enum pp_kernel_need need,
		    const struct op_warnings *warnings, bfd **ret);

/** Another given file with the lines of a classic module's @object, or NULL. */
bfd *pp_kernel_file_debug_of(const struct pp_image *image, const bfd *object);

#endif
