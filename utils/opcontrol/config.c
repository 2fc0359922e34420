/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/config.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libutil/file.h"
#include "libutil/path.h"
#include "libutil/text.h"

#define NO_CONFIG "/dev/null"
#define OTHER_CONFIG "name another file with --config=FILE"

static struct op_error *read_text(struct config *config, size_t *size)
{
	if (strcmp(config->path, NO_CONFIG) == 0)
		return NULL;

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, config->path);
	if (fd == -ENOENT)
		return NULL;
	if (fd == -EINVAL)
		return op_error_new(0, OTHER_CONFIG, "%s is not a regular file",
				    config->path);

	int result =
		fd < 0 ? fd :
			 op_read_all(fd, OP_DAEMONRC_MAX, &config->text, size);
	return result ? op_error_new(-result, OTHER_CONFIG,
				     "cannot read the settings in %s",
				     config->path) :
			NULL;
}

struct op_error *config_load(const char *path,
			     const struct op_warnings *warnings,
			     struct config *ret)
{
	size_t size = 0;

	*ret = (struct config){ .path = path ? strdup(path) :
					       op_daemonrc_path() };
	op_settings_init(&ret->rc.settings);
	if (!ret->path)
		return op_error_nomem();
	OP_TRY(read_text(ret, &size));
	return op_daemonrc_parse(ret->path, ret->text ?: "", size, warnings,
				 &ret->rc);
}

static struct op_error *cannot_save(const struct config *config, int code)
{
	return op_error_new(code,
			    OTHER_CONFIG ", or " NO_CONFIG " to save nothing",
			    "cannot save the settings in %s", config->path);
}

/* Where the file really is, so that a link to it stays a link. */
static struct op_error *find_target(struct config *config)
{
	config->target = realpath(config->path, NULL);
	if (config->target)
		return faccessat(AT_FDCWD, config->target, W_OK, AT_EACCESS) <
				       0 ?
			       cannot_save(config, errno) :
			       NULL;
	OP_TRY(op_path_absolute(config->path, &config->target));

	OP_AUTO(free)
	char *dir = strndup(config->target,
			    op_base_name(config->target) - config->target);
	if (!dir)
		return op_error_nomem();

	OP_AUTO(op_error_free)
	struct op_error *err = op_make_directories(dir, 0755);
	return err ? cannot_save(config, err->code) : NULL;
}

static int take_over_rights(int fd, const char *old)
{
	struct stat st;

	if (stat(old, &st) < 0) {
		mode_t mask = umask(0);

		umask(mask);
		return fchmod(fd, 0644 & ~mask);
	}
	if (fchown(fd, st.st_uid, st.st_gid) < 0 && errno != EPERM)
		return -1;
	return fchmod(fd, st.st_mode & 0777);
}

static struct op_error *write_staged(struct config *config, const char *text)
{
	OP_AUTO(free) char *name = op_format("%s.XXXXXX", config->target);
	if (!name)
		return op_error_nomem();

	OP_AUTO(close) int fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0)
		return cannot_save(config, errno);
	config->staged = OP_MOVE(name);

	int result = op_write_all(fd, text, strlen(text));
	if (!result &&
	    (take_over_rights(fd, config->target) < 0 || fsync(fd) < 0))
		result = -errno;
	return result ? cannot_save(config, -result) : NULL;
}

struct op_error *config_stage(struct config *config)
{
	OP_AUTO(free) char *text = NULL;

	OP_TRY(op_daemonrc_format(&config->rc, &text));
	if (strcmp(config->path, NO_CONFIG) == 0 ||
	    op_text_equal(text, config->text))
		return NULL;
	OP_TRY(find_target(config));
	return write_staged(config, text);
}

struct op_error *config_commit(struct config *config)
{
	if (config->staged && rename(config->staged, config->target) < 0)
		return cannot_save(config, errno);
	free(OP_MOVE(config->staged));
	return NULL;
}

void config_release(struct config *config)
{
	if (config->staged)
		unlink(config->staged);
	free(config->staged);
	free(config->target);
	free(config->text);
	free(config->path);
	op_daemonrc_release(&config->rc);
}
