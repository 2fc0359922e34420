/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libutil/dir.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/annotate/listing.h"
#include "pp/annotate/source.h"

#define REMEDY "name an empty directory with --output-dir"
#define LISTING_SIZE_MAX ((size_t)1 << 30)

struct tree {
	const struct pp_annotation *annotation;
	struct op_dir *dir;
	struct op_map written; /* the names used so far */
};

/* A name below the directory that no other file has had; or NULL. */
static char *name_for(struct tree *tree, const struct pp_source_file *file)
{
	OP_AUTO(free) char *rooted = op_format("/%s", file->plain_name);
	OP_AUTO(free)
	char *plain = rooted ? pp_source_plain_name(rooted) : NULL;
	const char *stem = plain && plain[1] ? plain + 1 : "unnamed";
	char *name = plain ? strdup(stem) : NULL;

	for (size_t n = 2;
	     name && op_map_get(&tree->written, name, strlen(name)); n++) {
		free(name);
		name = op_format("%s.%zu", stem, n);
	}
	if (name && op_map_put(&tree->written, name, strlen(name), tree))
		return name;
	free(name);
	return NULL;
}

/* Returns a descriptor or -errno. */
static int open_below(struct op_dir *dir, char *name)
{
	for (char *slash = name; (slash = strchr(slash, '/')); slash++) {
		*slash = '\0';
		int result = dir->mkdir(dir, name, 0777);
		*slash = '/';
		if (result)
			return result;
	}
	return dir->open(dir, name, O_RDWR | O_CREAT, 0666);
}

/* Whether @fd is empty or an earlier listing, and not the source in hand. */
static bool is_ours(int fd, const struct pp_source_text *text)
{
	OP_AUTO(free) char *bytes = NULL;
	struct stat status;
	size_t size;

	if (fstat(fd, &status) < 0 ||
	    (text->path && status.st_dev == text->status.st_dev &&
	     status.st_ino == text->status.st_ino) ||
	    op_read_all(fd, LISTING_SIZE_MAX, &bytes, &size) != 0)
		return false;
	return !size || (strstr(bytes, PP_SOURCE_TOTAL_MARK) &&
			 op_has_suffix(bytes, "\n */\n"));
}

static struct op_error *cannot_write(const struct tree *tree, const char *name,
				     int code)
{
	return op_error_new(code, REMEDY, "cannot write %s/%s", tree->dir->path,
			    name);
}

static struct op_error *create(struct tree *tree, char *name,
			       const struct pp_source_text *text, FILE **ret)
{
	OP_AUTO(close) int fd = open_below(tree->dir, name);
	if (fd < 0)
		return cannot_write(tree, name, -fd);
	if (!is_ours(fd, text))
		return op_error_new(
			0, REMEDY,
			"will not overwrite %s/%s, which may be a source file",
			tree->dir->path, name);
	if (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return cannot_write(tree, name, errno);

	*ret = fdopen(fd, "w");
	if (!*ret)
		return op_error_nomem();
	op_move_fd(&fd);
	return NULL;
}

/* The comments come last, so that each line has its number in the source. */
static struct op_error *write_file(struct tree *tree,
				   const struct pp_source_file *file)
{
	const struct pp_annotation *annotation = tree->annotation;
	OP_AUTO(free) char *name = name_for(tree, file);
	if (!name)
		return op_error_nomem();

	OP_AUTO(pp_source_text_release) struct pp_source_text text = { 0 };
	pp_source_text_read(&text, annotation, file->image, file->name);

	OP_AUTO(fclose) FILE *out = NULL;
	OP_TRY(create(tree, name, &text, &out));
	OP_TRY(pp_source_print_lines(out, annotation, file, &text));
	pp_source_print_total(out, annotation, file);
	OP_TRY(pp_listing_opening(out, annotation));
	if (ferror(out) || fclose(OP_MOVE(out)) != 0)
		return cannot_write(tree, name, errno);
	return NULL;
}

static struct op_error *open_tree(const char *path, struct op_dir **ret)
{
	OP_TRY(op_make_directories(path, 0777));

	OP_AUTO(free) char *real = realpath(path, NULL);
	if (op_text_equal(real, "/"))
		return op_error_new(
			0, NULL,
			"below %s, each listing would replace its source",
			path);
	return op_dir_open(path, ret);
}

struct op_error *pp_source_write_tree(const struct pp_annotation *annotation,
				      const struct pp_source_files *files)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_TRY(op_error_advise(open_tree(annotation->request->output_dir, &dir),
			       REMEDY));

	/* One file that cannot be written does not cost the others. */
	struct tree tree = { .annotation = annotation, .dir = dir };
	struct op_error *first = NULL;
	op_vec_for_each(file, &files->shown) {
		struct op_error *err = write_file(&tree, *file);

		if (first)
			op_warn(annotation->warnings, err);
		else
			first = err;
	}
	op_map_release(&tree.written, NULL);
	return first;
}
