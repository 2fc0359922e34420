/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/source_text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libop/layout.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debuginfod.h"

#define SOURCE_SIZE_MAX ((size_t)1 << 28)
#define REMEDY \
	"name the tree with --search-dirs, and the prefix to drop with --base-dirs"

/* Append the component @part to the name that runs from @start to @end. */
static char *append_part(char *start, char *end, const char *part, bool rooted)
{
	char *slash = memrchr(start, '/', end - start);

	if (!part[0] || strcmp(part, ".") == 0)
		return end;
	if (strcmp(part, "..") == 0) {
		*end = '\0';
		if (end > start && strcmp(slash ? slash + 1 : start, "..") != 0)
			return slash ?: start;
		if (rooted)
			return end;
	}
	if (end > start)
		*end++ = '/';
	return stpcpy(end, part);
}

char *pp_source_plain_name(const char *name)
{
	OP_AUTO(free) char *parts = strdup(name);
	char *plain = parts ? strdup(name) : NULL;
	if (!plain)
		return NULL;

	bool rooted = name[0] == '/';
	char *start = plain + rooted, *end = start;
	for (char *rest = parts, *part; (part = strsep(&rest, "/"));)
		end = append_part(start, end, part, rooted);
	*end = '\0';
	return plain;
}

static bool split_lines(struct pp_source_text *text, size_t size)
{
	char *end = text->bytes + size;

	for (char *nul = text->bytes; (nul = memchr(nul, '\0', end - nul));)
		*nul = ' ';
	for (char *line = text->bytes; line < end;) {
		char *stop = strchrnul(line, '\n');

		if (!op_vec_push(&text->lines, line))
			return false;
		if (stop > line && stop[-1] == '\r')
			stop[-1] = '\0';
		*stop = '\0';
		line = stop + 1;
	}
	return true;
}

/* Returns 0 or -errno. */
static int read_file(struct pp_source_text *text, const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd < 0)
		return fd;
	if (fstat(fd, &text->status) < 0)
		return -errno;

	/* Files of /proc have no size, and reading one may wait for ever. */
	size_t size = 0;
	int result = text->status.st_size ? op_read_all(fd, SOURCE_SIZE_MAX,
							&text->bytes, &size) :
					    0;
	if (result)
		return result;
	text->path = strdup(path);
	return text->path && (!size || split_lines(text, size)) ? 0 : -ENOMEM;
}

char *pp_source_in_archive(const struct pp_image *image, const char *name)
{
	OP_AUTO(free)
	char *plain = image->archive ? pp_source_plain_name(name) : NULL;
	if (!plain)
		return NULL;

	OP_AUTO(free)
	char *path = op_format("%s" OP_SYSTEM_SESSION_DIR "/" OP_SOURCES_DIR
			       "/%s",
			       image->archive, plain + (plain[0] == '/'));
	return path && access(path, F_OK) == 0 ? OP_MOVE(path) : NULL;
}

struct hunt {
	const char *archived; /* or NULL */
	const struct pp_annotate_request *request;
	struct pp_source_text *text;
	struct op_error *refusal; /* of the first file that exists */
};

static bool try_file(struct hunt *hunt, const char *path)
{
	int result = read_file(hunt->text, path);
	if (!result)
		return true;

	pp_source_text_release(hunt->text);
	if (result != -ENOENT && result != -ENOTDIR && !hunt->refusal)
		hunt->refusal = op_error_new(
			result == -EINVAL ? 0 : -result, REMEDY,
			"cannot read the source file %s%s", path,
			result == -EINVAL ? ": it is not a regular file" : "");
	return false;
}

static bool try_search_dirs(struct hunt *hunt, const char *rest)
{
	op_vec_for_each(dir, &hunt->request->search_dirs) {
		OP_AUTO(free)
		char *path = op_format("%s/%s", *dir, rest + strspn(rest, "/"));

		if (path && try_file(hunt, path))
			return true;
	}
	return false;
}

static bool try_name(struct hunt *hunt, const char *name)
{
	op_vec_for_each(base, &hunt->request->base_dirs) {
		const char *rest = op_skip_prefix(name, *base);

		if (rest && try_search_dirs(hunt, rest))
			return true;
	}
	return try_search_dirs(hunt, name) ||
	       (hunt->archived && try_file(hunt, hunt->archived)) ||
	       try_file(hunt, name);
}

static bool is_newer(const struct stat *source, const struct pp_image *image)
{
	struct stat built;
	/* A saved profile is no older than the program that it was made from.
	 */
	const char *file = image->file		      ?:
				   image->saved.count ? image->store :
							NULL;

	if (!file || stat(file, &built) < 0)
		return false;
	if (source->st_mtime != built.st_mtime)
		return source->st_mtime > built.st_mtime;
	/* Packages and tar files keep whole seconds only. */
	return built.st_mtim.tv_nsec &&
	       source->st_mtim.tv_nsec > built.st_mtim.tv_nsec;
}

void pp_source_text_read(struct pp_source_text *text,
			 const struct pp_annotation *annotation,
			 const struct pp_image *image, const char *name)
{
	OP_AUTO(free) char *archived = pp_source_in_archive(image, name);
	struct hunt hunt = { archived, annotation->request, text, NULL };
	OP_AUTO(free) char *plain = pp_source_plain_name(name);

	/* A ".." may lead out of a build directory that is gone. */
	bool local = try_name(&hunt, name) || (plain && try_name(&hunt, plain));
	OP_AUTO(free)
	char *fetched = local ? NULL :
				pp_debuginfod_source(&image->record->identity,
						     name,
						     annotation->warnings);
	if (!local && !(fetched && try_file(&hunt, fetched))) {
		if (!hunt.refusal)
			pp_list_add(annotation->missing, name);
		op_warn(annotation->warnings, hunt.refusal);
		return;
	}
	op_error_free(hunt.refusal);
	if (local && is_newer(&text->status, image))
		op_warn(annotation->warnings,
			op_error_new(
				0,
				"name the tree that it was built from with --search-dirs and --base-dirs",
				"%s is newer than %s, so its lines may have moved",
				text->path, image->record->path));
}

struct op_error *pp_source_explain_missing(struct pp_list *missing)
{
	size_t count = missing->values.count;

	return count ? op_error_new(0, REMEDY,
				    "cannot find the source file%s %s",
				    count > 1 ? "s" : "",
				    pp_list_text(missing)) :
		       NULL;
}

const char *pp_source_text_line(const struct pp_source_text *text,
				uint64_t number)
{
	return number - 1 < text->lines.count ? text->lines.at[number - 1] :
						NULL;
}

void pp_source_text_release(struct pp_source_text *text)
{
	free(text->path);
	free(text->bytes);
	op_vec_release(&text->lines);
	*text = (struct pp_source_text){ 0 };
}
