/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the path of a classic sample file says:
 * APP/{dep}/IMAGE[/{cg}/CALLEE]/EVENT.COUNT.MASK.TGID.TID.CPU
 */
#ifndef LIBDB_CLASSIC_NAME_H
#define LIBDB_CLASSIC_NAME_H

#include <stdbool.h>
#include <stdint.h>

#define ODB_CLASSIC_ALL UINT64_MAX

enum odb_classic_marker {
	ODB_CLASSIC_ROOT, /* {root}/PATH */
	ODB_CLASSIC_KERN, /* {kern}/NAME */
	ODB_CLASSIC_ANON, /* {anon:LABEL}/TGID.START.END */
};

struct odb_classic_part {
	enum odb_classic_marker marker;
	const char *name; /* "/PATH", "/NAME" or LABEL; NULL for no part */
	uint64_t tgid, start, end;
};

struct odb_classic_name {
	struct odb_classic_part application, image, callee;
	const char *event;
	uint64_t count, unit_mask;
	uint64_t tgid, tid, cpu; /* or ODB_CLASSIC_ALL */
};

/** Cut up @path, which is relative to its session; *@ret points into it. */
bool odb_classic_name_parse(char *path, struct odb_classic_name *ret);

#endif
