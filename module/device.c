// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>

#include "cookie.h"
#include "counter.h"
#include "device.h"
#include "events.h"
#include "handover.h"
#include "news.h"
#include "ring.h"
#include "stats.h"
#include "symbol.h"
#include "waits.h"
#include "wakeup.h"

/* Orders open, release, set-up, start and stop. */
static DEFINE_MUTEX(lock);
static bool is_open;

static int device_open(struct inode *inode, struct file *file)
{
	int err;

	if (!perfmon_capable())
		return -EPERM;
	mutex_lock(&lock);
	err = is_open ? -EBUSY : op_cookies_create();
	if (!err) {
		is_open = true;
		op_rings_clear_ledgers();
		op_stats_clear();
		op_counters_clear();
		op_news_clear();
	}
	mutex_unlock(&lock);
	return err ?: nonseekable_open(inode, file);
}

/* A mapping holds the file, so none is left by now. */
static int device_release(struct inode *inode, struct file *file)
{
	mutex_lock(&lock);
	op_events_stop();
	op_wakeup_sync();
	op_rings_destroy();
	op_cookies_destroy();
	is_open = false;
	mutex_unlock(&lock);
	return 0;
}

static int get_info(struct oprofile_info __user *to)
{
	struct oprofile_info info = {
		.version = OPROFILE_ABI_VERSION,
		.flags = op_timer_only ? OPROFILE_INFO_TIMER_ONLY : 0,
		.cpus = nr_cpu_ids,
		.rings = op_rings_count(),
		.cookie_slots = OP_COOKIE_SLOTS,
		.failed_event = op_events_failed(),
		.setup_flags = OPROFILE_SETUP_STACKS,
	};

	return copy_to_user(to, &info, sizeof(info)) ? -EFAULT : 0;
}

static int set_up(const struct oprofile_setup __user *from)
{
	struct oprofile_setup setup;
	int err;

	if (copy_from_user(&setup, from, sizeof(setup)))
		return -EFAULT;
	mutex_lock(&lock);
	err = op_rings_setup(&setup);
	mutex_unlock(&lock);
	return err;
}

/* perf checks privilege, which is the opener's: the caller may have none. */
static int start(struct file *file, const struct oprofile_start __user *from)
{
	struct oprofile_start *request = memdup_user(from, sizeof(*request));
	const struct cred *callers;
	int err;

	if (IS_ERR(request))
		return PTR_ERR(request);
	mutex_lock(&lock);
	callers = override_creds(file->f_cred);
	err = op_events_start(request);
	revert_creds(callers);
	mutex_unlock(&lock);
	kfree(request);
	return err;
}

static int stop(void)
{
	mutex_lock(&lock);
	op_events_stop();
	mutex_unlock(&lock);
	return 0;
}

static int sync(struct oprofile_sync __user *to)
{
	struct oprofile_sync reply = {};

	mutex_lock(&lock);
	reply.throttled_ns = op_counters_sync();
	mutex_unlock(&lock);
	return copy_to_user(to, &reply, sizeof(reply)) ? -EFAULT : 0;
}

static int sample_waits(const u64 __user *from)
{
	u64 before_ns;
	int err;

	if (copy_from_user(&before_ns, from, sizeof(before_ns)))
		return -EFAULT;
	mutex_lock(&lock);
	err = op_waits_sample(before_ns);
	mutex_unlock(&lock);
	return err;
}

static int forget(const u64 __user *from)
{
	u64 cookie;

	if (copy_from_user(&cookie, from, sizeof(cookie)))
		return -EFAULT;
	op_cookie_forget(cookie);
	return 0;
}

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long argument)
{
	void __user *pointer = (void __user *)argument;

	switch (command) {
	case OPROFILE_IOC_INFO:
		return get_info(pointer);
	case OPROFILE_IOC_SETUP:
		return set_up(pointer);
	case OPROFILE_IOC_START:
		return start(file, pointer);
	case OPROFILE_IOC_STOP:
		return stop();
	case OPROFILE_IOC_NEXT_FILE:
		return op_handover_next(pointer);
	case OPROFILE_IOC_SYMBOL:
		return op_symbol_describe(pointer);
	case OPROFILE_IOC_SYNC:
		return sync(pointer);
	case OPROFILE_IOC_WAITS:
		return sample_waits(pointer);
	case OPROFILE_IOC_FORGET:
		return forget(pointer);
	case OPROFILE_IOC_NEWS:
		return argument > 1 ? -EINVAL : op_news_take(argument);
	default:
		return -ENOTTY;
	}
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	return op_ring_mmap(vma);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	__poll_t ready = 0;

	op_wakeup_poll(file, table);
	if (op_rings_past_watermark() || op_news_is_urgent())
		ready |= EPOLLIN;
	if (op_cookies_are_waiting())
		ready |= EPOLLIN | EPOLLPRI;
	return ready;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "oprofile",
	.nodename = "oprofile/device",
	.mode = 0600,
	.fops = &operations,
};

int op_device_register(void)
{
	return misc_register(&device);
}

void op_device_unregister(void)
{
	misc_deregister(&device);
}
