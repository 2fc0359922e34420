/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The unwind tables of the images, and the rules lately drawn from them, in
 * bounded memory. No file stays open, so tables are copied when an image is
 * met. Those that had to make room are read again by the image's path.
 */
#ifndef DAEMON_UNWIND_RULEBOOK_H
#define DAEMON_UNWIND_RULEBOOK_H

#include "daemon/unwind/rule.h"

#define OPD_TABLES_BUDGET (24 << 20)

struct opd_rulebook;
struct opd_chapter; /* one image's part of it */

/** Its tables take @budget bytes, unless one file's alone are larger. */
struct opd_rulebook *opd_rulebook_new(size_t budget);
/** Its chapters must have been freed. NULL is allowed. */
void opd_rulebook_free(struct opd_rulebook *book);

/** See that @image has the tables in @fd. Without @book or @fd, do nothing. */
void opd_rulebook_offer(struct opd_rulebook *book, struct opd_image *image,
			int fd);

/** NULL is allowed. */
void opd_chapter_free(struct opd_chapter *chapter);

/**
 * See opd_rule_find(). The rule and @row are valid until the next call, or
 * until an image is offered.
 */
const struct opd_rule *opd_rule_of(const struct opd_frame *frame, long *fuel,
				   struct opd_row *row);

#endif
