// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/irq_work.h>
#include <linux/wait.h>

#include "wakeup.h"

static DECLARE_WAIT_QUEUE_HEAD(reader);

static void wake(struct irq_work *work)
{
	wake_up_interruptible(&reader);
}

static DEFINE_IRQ_WORK(wake_work, wake);

void op_wakeup_reader(void)
{
	irq_work_queue(&wake_work);
}

void op_wakeup_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &reader, table);
}

void op_wakeup_sync(void)
{
	irq_work_sync(&wake_work);
}
