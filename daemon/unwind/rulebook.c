/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/rulebook.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "libutil/clock.h"

#define CACHE_BITS 15
#define HUGE_PAGE (2 << 20)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
/* What is needed at once may not fit: do not spend all the time reading. */
#define REREAD_NS OP_NS_PER_S

struct opd_chapter {
	struct opd_rulebook *book;
	uint64_t serial; /* never 0, and never used again */
	bool loaded; /* it has its tables, and is in the book's queue */
	bool by_path; /* the image's path led to the file */
	uint64_t reread_ns;
	struct opd_tables tables;
	TAILQ_ENTRY(opd_chapter) link;
};

struct cached {
	uint64_t serial, key;
	struct opd_rule rule;
};

struct opd_rulebook {
	struct cached cache[1 << CACHE_BITS];
	TAILQ_HEAD(, opd_chapter) queue; /* the longest unused is first */
	size_t size, budget;
	uint64_t serial;
};

struct opd_rulebook *opd_rulebook_new(size_t budget)
{
	struct opd_rulebook *book;

	/* Each look-up is at a random place: let it cost one miss at most. */
	if (posix_memalign((void **)&book, HUGE_PAGE, sizeof(*book)))
		return NULL;
	madvise(book, sizeof(book->cache), MADV_HUGEPAGE);
	memset(book, 0, sizeof(*book));
	TAILQ_INIT(&book->queue);
	book->budget = budget;
	return book;
}

void opd_rulebook_free(struct opd_rulebook *book)
{
	free(book);
}

static void unload(struct opd_chapter *chapter)
{
	TAILQ_REMOVE(&chapter->book->queue, chapter, link);
	chapter->book->size -= opd_tables_size(&chapter->tables);
	opd_tables_release(&chapter->tables);
	chapter->loaded = false;
}

void opd_chapter_free(struct opd_chapter *chapter)
{
	if (chapter && chapter->loaded)
		unload(chapter);
	free(chapter);
}

/* What could not be read again goes last. */
static struct opd_chapter *least_needed(struct opd_rulebook *book)
{
	struct opd_chapter *chapter;

	TAILQ_FOREACH(chapter, &book->queue, link)
	if (chapter->by_path)
		return chapter;
	return TAILQ_FIRST(&book->queue);
}

static void load(struct opd_chapter *chapter, const struct opd_image *image,
		 int fd)
{
	struct opd_rulebook *book = chapter->book;

	opd_tables_read(&chapter->tables, fd);
	if (image->record.kind == ODB_IMAGE_VDSO)
		opd_tables_find_sigreturn(&chapter->tables, fd);
	book->size += opd_tables_size(&chapter->tables);
	while (book->size > book->budget && !TAILQ_EMPTY(&book->queue))
		unload(least_needed(book));
	TAILQ_INSERT_TAIL(&book->queue, chapter, link);
	chapter->loaded = true;
}

static bool leads_to(const char *path, int fd)
{
	struct stat named, opened;

	return stat(path, &named) == 0 && fstat(fd, &opened) == 0 &&
	       named.st_ino == opened.st_ino && access(path, R_OK) == 0;
}

void opd_rulebook_offer(struct opd_rulebook *book, struct opd_image *image,
			int fd)
{
	if (!book || fd < 0 || !op_identity_known(&image->record.identity))
		return;
	if (!image->chapter) {
		image->chapter = malloc(sizeof(*image->chapter));
		if (!image->chapter)
			return;
		*image->chapter =
			(struct opd_chapter){ book, .serial = ++book->serial };
	}
	if (!image->chapter->loaded) {
		image->chapter->by_path = leads_to(image->record.path, fd);
		load(image->chapter, image, fd);
	}
}

static void reread(struct opd_chapter *chapter, const struct opd_image *image)
{
	uint64_t now_ns = op_monotonic_ns();
	struct stat st;
	if (!chapter->by_path || now_ns < chapter->reread_ns ||
	    lstat(image->record.path, &st) < 0 || !S_ISREG(st.st_mode))
		return;

	OP_AUTO(close)
	int fd = open(image->record.path,
		      O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
	struct op_identity identity = { 0 };
	if (fd >= 0)
		op_error_free(op_identity_of_file(fd, &identity));
	chapter->reread_ns = now_ns + REREAD_NS;
	chapter->by_path =
		op_identity_equal(&identity, &image->record.identity);
	if (chapter->by_path)
		load(chapter, image, fd);
}

static bool consult(struct opd_chapter *chapter, const struct opd_image *image)
{
	if (chapter->loaded) {
		TAILQ_REMOVE(&chapter->book->queue, chapter, link);
		TAILQ_INSERT_TAIL(&chapter->book->queue, chapter, link);
	} else {
		reread(chapter, image);
	}
	return chapter->loaded;
}

const struct opd_rule *opd_rule_of(const struct opd_frame *frame, long *fuel,
				   struct opd_row *row)
{
	static const struct opd_rule unknown = { .kind = OPD_RULE_UNKNOWN };
	static const struct opd_rule bare = { .kind = OPD_RULE_BARE };
	struct opd_chapter *chapter = frame->image->chapter;

	/* A file that could not be read may well do without frame pointers. */
	if (!chapter)
		return frame->image->record.kind == ODB_IMAGE_FILE ? &unknown :
								     &bare;

	bool interrupted = frame->kind == ODB_FRAME_INSTRUCTION;
	uint64_t key = frame->offset * 2 + interrupted;
	uint64_t hash = (key + (chapter->serial << 32)) * GOLDEN_RATIO;
	struct cached *at = &chapter->book->cache[hash >> (64 - CACHE_BITS)];
	if (at->serial == chapter->serial && at->key == key)
		return &at->rule;
	if (!consult(chapter, frame->image))
		return &unknown;

	at->rule = opd_rule_find(&chapter->tables, frame->offset, interrupted,
				 fuel, row);
	at->key = key;
	at->serial = at->rule.kind != OPD_RULE_ROW && *fuel >= 0 ?
			     chapter->serial :
			     0;
	return &at->rule;
}
