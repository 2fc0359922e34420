/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for the numbers in a classic header. */
#ifndef LIBDB_CLASSIC_WORDS_H
#define LIBDB_CLASSIC_WORDS_H

#include <stdint.h>

struct odb_classic_cpu {
	const char *type, *label;
};

/** What @number means in files of @version; NULL if that is not known. */
const struct odb_classic_cpu *odb_classic_cpu(unsigned int version,
					      uint64_t number);

/** What the event @name counts on @cpu, which may be NULL; or NULL. */
const char *odb_classic_event_text(const struct odb_classic_cpu *cpu,
				   const char *name);

/** What @mask selects of the event @name; NULL if it selects nothing. */
const char *odb_classic_mask_text(const char *name, uint64_t mask);

#endif
