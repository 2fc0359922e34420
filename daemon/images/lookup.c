/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/lookup.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* More than any kernel's text, and so than any function. */
#define TEXT_MAX (1ULL << 30)

bool opd_lookup(int device, uint64_t address, struct opd_lookup *found)
{
	found->answer.address = address;
	if (device < 0 ||
	    ioctl(device, OPROFILE_IOC_SYMBOL, &found->answer) < 0)
		return false;

	char *rest = found->answer.text;
	found->name = strsep(&rest, "+");
	if (!rest)
		return false;

	uint64_t offset = strtoull(rest, &rest, 16);
	if (*rest != '/')
		return false;
	found->start = found->answer.address - offset;
	found->size = strtoull(rest + 1, &rest, 16);
	strsep(&rest, "[");
	found->module = strsep(&rest, "] ");
	/* The size that comes with a module's data is not a size. */
	return offset < found->size && found->size < TEXT_MAX;
}

/* The kernel names every address from _stext on, and none just below it. */
uint64_t opd_lookup_text_start(int device)
{
	struct opd_lookup found;
	if (!opd_lookup(device, 0, &found))
		return 0;

	uint64_t start = found.start;
	while (opd_lookup(device, start - 1, &found) && !found.module)
		start = found.start;
	return start;
}
