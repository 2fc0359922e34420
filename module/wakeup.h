/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Waking the reader from places where a wait queue's lock may not be taken. */
#ifndef OP_WAKEUP_H
#define OP_WAKEUP_H

#include <linux/poll.h>

/* Any context. Makes the reader's poll() look again. */
void op_wakeup_reader(void);

/* For the device's poll method. */
void op_wakeup_poll(struct file *file, poll_table *table);

/* Process context. Waits for a wake-up that is on its way. */
void op_wakeup_sync(void);

#endif
