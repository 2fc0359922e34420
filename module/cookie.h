/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Cookies: numbers for the files that samples fall in.
 *
 * A cookie is born with a reference to its file, and waits in a queue until the
 * reader takes that over. From then on it pins nothing, and its slot may be
 * given to another file, under another number.
 */
#ifndef OP_COOKIE_H
#define OP_COOKIE_H

#include "version.h"

#define OP_COOKIE_BITS 13
#define OP_COOKIE_SLOTS (1U << OP_COOKIE_BITS)

/* Process context, while nothing else here runs. */
int op_cookies_create(void);
void op_cookies_destroy(void);

/* IRQ context. The cookie of @inode as it is now, or 0 if it has none. */
u64 op_cookie_find(const struct inode *inode);

/*
 * IRQ context, not NMI. The same, but makes one if need be from @file, whose
 * real inode is @inode. Gives 0 if every slot that it could use is waiting.
 */
u64 op_cookie_get(const struct inode *inode, struct file *file);

struct op_new_cookie {
	u64 cookie;
	struct op_version version;
	struct file *file;
};

/* Process context. Frees the slot of @cookie, unless that still waits. */
void op_cookie_forget(u64 cookie);

bool op_cookies_are_waiting(void);

/* Process context. Takes the oldest, if any; the caller then owns its file. */
bool op_cookie_take(struct op_new_cookie *ret);

#endif
