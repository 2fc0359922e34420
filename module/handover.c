// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "cookie.h"
#include "handover.h"

/* O_NONBLOCK: do not wait for a lease to be broken. */
#define OPEN_FLAGS (O_RDONLY | O_LARGEFILE | O_NONBLOCK)
#define DELETED_SUFFIX " (deleted)"

/*
 * The sampled process's own file would share its position, its locks and
 * perhaps its right to write, so open another. That is done with the process's
 * credentials, which even a network file system has already accepted.
 */
static struct file *reopen(const struct op_new_cookie *new)
{
	const struct path *path = file_user_path(new->file);
	const struct inode *inode = d_real_inode(path->dentry);

	if (op_version_survives(&new->version, inode))
		return dentry_open(path, OPEN_FLAGS, new->file->f_cred);
	/* An overlay has copied the file up, but the original is mapped. */
	if (op_version_survives(&new->version, file_inode(new->file)))
		return op_reopen_inode(new->file, OPEN_FLAGS);
	return ERR_PTR(-ESTALE);
}

static void cut_deleted_suffix(char *label)
{
	size_t length = strlen(label), suffix = strlen(DELETED_SUFFIX);

	if (length > suffix && !strcmp(label + length - suffix, DELETED_SUFFIX))
		label[length - suffix] = '\0';
}

static void put_label(struct oprofile_file *reply, const struct path *path)
{
	char *label = d_path(path, reply->path, sizeof(reply->path));

	if (IS_ERR(label)) /* too long */
		snprintf(reply->path, sizeof(reply->path), "/.../%pd",
			 path->dentry);
	else
		memmove(reply->path, label, strlen(label) + 1);

	/* A memfd never had a name, so its dentry does not count as unlinked.
	 */
	if (d_unlinked(path->dentry) || !d_inode(path->dentry)->i_nlink) {
		reply->flags |= OPROFILE_FILE_DELETED;
		cut_deleted_suffix(reply->path);
	}
}

/* Fills @reply. Returns the file that belongs in @fd, or NULL. */
static struct file *describe(const struct op_new_cookie *new, int fd,
			     struct oprofile_file *reply)
{
	struct file *file = reopen(new);

	reply->cookie = new->cookie;
	reply->fd = IS_ERR(file) ? -1 : fd;
	reply->error = -PTR_ERR_OR_ZERO(file);
	put_label(reply, file_user_path(new->file));
	return IS_ERR(file) ? NULL : file;
}

/* Installs @fd, or gives it back. */
static int hand_over(int fd, struct oprofile_file *reply,
		     struct oprofile_file __user *to)
{
	struct op_new_cookie new;
	struct file *file;
	int err;

	if (!op_cookie_take(&new)) {
		put_unused_fd(fd);
		return -EAGAIN;
	}
	file = describe(&new, fd, reply);
	fput(new.file);

	err = copy_to_user(to, reply, sizeof(*reply)) ? -EFAULT : 0;
	if (file && !err) {
		fd_install(fd, file);
		return 0;
	}
	if (file)
		fput(file);
	put_unused_fd(fd);
	return err;
}

int op_handover_next(struct oprofile_file __user *to)
{
	struct oprofile_file *reply;
	int fd, err;

	if (!op_cookies_are_waiting())
		return -EAGAIN;
	/* A cookie is handed over only once, so first do all that can fail. */
	if (clear_user(to, sizeof(*to)))
		return -EFAULT;
	reply = kzalloc(sizeof(*reply), GFP_KERNEL);
	if (!reply)
		return -ENOMEM;
	fd = get_unused_fd_flags(O_CLOEXEC);
	err = fd < 0 ? fd : hand_over(fd, reply, to);
	kfree(reply);
	return err;
}
