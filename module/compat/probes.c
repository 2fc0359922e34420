// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Questions for the kernel's headers. Kbuild compiles this file once for each
 * PROBE_ name, and defines the HAVE_ name in probed.h if that succeeds.
 */
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/workqueue.h>

void op_probe(struct file *file, struct hrtimer *timer);

void op_probe(struct file *file, struct hrtimer *timer)
{
#ifdef PROBE_FILE_REF
	if (file_ref_get(&file->f_ref))
		return;
#endif
#ifdef PROBE_FILE_USER_PATH
	file_user_path(file);
#endif
#ifdef PROBE_OPEN_WITH_FAKE_PATH
	open_with_fake_path(&file->f_path, 0, file->f_inode, file->f_cred);
#endif
#ifdef PROBE_INODE_GET_CTIME
	inode_get_ctime(file->f_inode);
#endif
#ifdef PROBE_INODE_GET_MTIME
	inode_get_mtime(file->f_inode);
#endif
#ifdef PROBE_HRTIMER_SETUP
	hrtimer_setup(timer, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
#endif
#ifdef PROBE_CONST_MODULE_ATTRIBUTE
	(void)BUILD_BUG_ON_ZERO(
		!__same_type(((struct module_attribute *)NULL)->show,
			     ssize_t(*)(const struct module_attribute *,
					struct module_kobject *, char *)));
#endif
#ifdef PROBE_SYSTEM_DFL_WQ
	queue_work(system_dfl_wq, NULL);
#endif
}
