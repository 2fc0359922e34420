/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/jit/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include "daemon/maps/proc.h"
#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define KEPT_MAX (64 << 20)
/* How long after a sample a process counts as busy, and its /tmp is held. */
#define BUSY_NS OP_NS_PER_S
#define HOLD_NS (10 * OP_NS_PER_S)
#define IDLE_PERIOD_NS (5 * OP_NS_PER_S)
#define SEARCH_GAP_MIN_NS (50 * OP_NS_PER_MS)
#define SEARCH_GAP_MAX_NS (30 * OP_NS_PER_S)

enum fate {
	ALIVE,
	ENDED,
	REPLACED, /* another process has its pid */
};

static int ask(const struct opd_runtime *runtime, enum opd_runtime_verb verb,
	       const struct opd_region *dump)
{
	const struct opd_runtime_request request = {
		.verb = verb,
		.slot = runtime->slot,
		.pid = (pid_t)runtime->tgid,
		.inode = dump ? dump->inode : 0,
	};

	return opd_ask_runtime(runtime->common->opener, &request,
			       dump ? dump->path : "");
}

static void reset_feed(struct opd_runtime *runtime, struct opd_feed *feed,
		       uint64_t since_ns)
{
	*feed = (struct opd_feed){ .parse = feed == &runtime->map ?
						    opd_parse_perf_map :
						    opd_parse_jitdump,
				   .calendar = &runtime->common->calendar,
				   .since_ns = since_ns };
}

void opd_runtime_begin(struct opd_runtime *runtime, uint64_t since_ns)
{
	reset_feed(runtime, &runtime->map, since_ns);
	reset_feed(runtime, &runtime->dump, since_ns);
	runtime->dump_fd = -1;
}

/* The file in images/, for appending, or -errno. */
static int open_kept(struct opd_runtime *runtime)
{
	struct op_dir *dir = opd_opener_dir(runtime->common->opener);
	OP_AUTO(free)
	char *name =
		op_format(OP_IMAGES_DIR "/%s", runtime->image->record.symbols);

	return name ? dir->open(dir, name, O_WRONLY | O_CREAT | O_APPEND,
				0600) :
		      -ENOMEM;
}

/* Returns 0 or -errno; a block is added whole or not at all. */
static int append(struct opd_runtime *runtime, int kept,
		  const struct odb_bytes *codes)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes out = { 0 };
	off_t size = lseek(kept, 0, SEEK_END);

	if (size == 0)
		odb_generated_begin(&out);
	if (codes->count || codes->failed)
		odb_generated_add(&out, codes);

	int result = out.failed ? -ENOMEM :
				  op_write_all(kept, out.at, out.count);
	if (result) {
		runtime->cut |= ftruncate(kept, size) < 0;
		return result;
	}

	struct opd_jit_common *common = runtime->common;
	common->room -= OP_MIN(common->room, out.count);
	common->share -= OP_MIN(common->share, out.count);
	runtime->kept_bytes = size + out.count;
	return 0;
}

static void note_result(struct opd_runtime *runtime, int result)
{
	if (result && !runtime->failing)
		op_warn(runtime->common->log,
			op_error_new(-result, NULL,
				     "cannot keep the names of %s",
				     runtime->image->record.path));
	runtime->failing = result;
}

/* The file goes when its session does, but the program may be sampled on. */
static void check_kept(struct opd_runtime *runtime)
{
	OP_AUTO(close) int kept = open_kept(runtime);
	int result = OP_MIN(kept, 0);

	if (kept >= 0 && lseek(kept, 0, SEEK_END) == 0) {
		opd_feed_rewind(&runtime->map);
		opd_feed_rewind(&runtime->dump);
		runtime->cut = false;
		result = append(runtime, kept, &(struct odb_bytes){ 0 });
	}
	note_result(runtime, result);
	runtime->unchecked = result;
	runtime->begun = true;
}

/* Store @codes, which were read from the feed that was @before. */
static int keep(struct opd_runtime *runtime, const struct opd_feed *before,
		struct odb_bytes *codes)
{
	OP_AUTO(close) int kept = open_kept(runtime);
	if (kept < 0)
		return kept;

	off_t size = lseek(kept, 0, SEEK_END);
	if (size == 0) { /* the earlier names are gone too */
		runtime->unchecked = true;
		return -EAGAIN;
	}
	bool full = size + codes->count > KEPT_MAX ||
		    codes->count > runtime->common->room ||
		    codes->count > runtime->common->share;
	if (full) {
		codes->count = 0;
		opd_feed_cut(before, codes);
	}

	int result = append(runtime, kept, codes);
	runtime->cut |= full && !result;
	return result;
}

static void follow(struct opd_runtime *runtime, struct opd_feed *feed, int fd)
{
	while (fd >= 0 && !runtime->cut) {
		OP_AUTO(odb_bytes_release) struct odb_bytes codes = { 0 };
		const struct opd_feed before = *feed;

		opd_feed_read(feed, fd, &codes);

		int result = codes.count ? keep(runtime, &before, &codes) : 0;
		if (result)
			*feed = before;
		if (codes.count && result != -EAGAIN)
			note_result(runtime, result);
		if (result || !feed->behind)
			return;
		if (!runtime->common->windows) {
			runtime->behind = true;
			return;
		}
		runtime->common->windows--;
	}
}

/* A runtime maps its jitdump as code, just so that profilers find it. */
static void search_for_dump(struct opd_runtime *runtime, uint64_t now_ns)
{
	if (runtime->dump_fd >= 0 ||
	    runtime->sampled_ns + BUSY_NS < runtime->searched_ns ||
	    now_ns < runtime->searched_ns + runtime->search_gap_ns)
		return;
	runtime->searched_ns = now_ns;
	runtime->search_gap_ns =
		OP_MIN(2 * runtime->search_gap_ns + SEARCH_GAP_MIN_NS,
		       SEARCH_GAP_MAX_NS);

	OP_AUTO(free)
	char *text = opd_proc_read_maps(runtime->common->opener, runtime->tgid);
	struct opd_region region;
	for (char *at = text;
	     runtime->dump_fd < 0 && opd_proc_next_region(&at, &region);)
		if (op_has_suffix(region.path, ".dump"))
			runtime->dump_fd =
				ask(runtime, OPD_RUNTIME_OPEN_DUMP, &region);
}

/* Have the broker learn the process's user, own pid and /tmp. */
static enum fate look(struct opd_runtime *runtime, uint64_t now_ns)
{
	int result = ask(runtime, OPD_RUNTIME_HOLD, NULL);
	struct opd_proc_task task;

	runtime->looked_ns = now_ns;
	if (!opd_proc_read_task(runtime->common->opener, runtime->tgid,
				runtime->tgid, &task))
		return ENDED;
	if (!opd_started_by(task.start_ticks, runtime->start_ns))
		return REPLACED;
	return result == -ESRCH ? ENDED : ALIVE;
}

static void read_names(struct opd_runtime *runtime)
{
	OP_AUTO(close) int map = ask(runtime, OPD_RUNTIME_OPEN_MAP, NULL);

	follow(runtime, &runtime->map, map);
	follow(runtime, &runtime->dump, runtime->dump_fd);
}

void opd_runtime_exec(struct opd_runtime *runtime, uint64_t exec_ns)
{
	if (runtime->image) {
		OP_AUTO(close)
		int map = ask(runtime, OPD_RUNTIME_OPEN_MAP, NULL);

		check_kept(runtime);
		if (opd_file_predates(map, exec_ns))
			follow(runtime, &runtime->map, map);
		if (opd_file_predates(runtime->dump_fd, exec_ns))
			follow(runtime, &runtime->dump, runtime->dump_fd);
	}
	opd_image_put(runtime->earlier);
	runtime->earlier = OP_MOVE(runtime->image);
	op_close(&runtime->dump_fd);
	reset_feed(runtime, &runtime->dump, exec_ns);
	opd_feed_hand_over(&runtime->map, exec_ns);
	runtime->read_ns = runtime->searched_ns = runtime->search_gap_ns = 0;
	runtime->kept_bytes = 0;
	runtime->begun = runtime->cut = false;
}

bool opd_runtime_is_timed(const struct opd_runtime *runtime)
{
	return !runtime->begun || runtime->map.offset || runtime->dump_fd >= 0;
}

bool opd_runtime_is_busy(const struct opd_runtime *runtime, uint64_t now_ns)
{
	return now_ns < runtime->sampled_ns + BUSY_NS || runtime->behind;
}

bool opd_runtime_poll(struct opd_runtime *runtime, bool thorough)
{
	uint64_t now_ns = op_monotonic_ns();
	bool gone = kill((pid_t)runtime->tgid, 0) < 0 && errno == ESRCH;
	if (!gone && !thorough && runtime->read_ns &&
	    !opd_runtime_is_busy(runtime, now_ns) &&
	    now_ns < runtime->read_ns + IDLE_PERIOD_NS)
		return true;

	enum fate fate = gone ? ENDED : ALIVE;
	runtime->behind = false;
	if (!gone && (thorough || now_ns >= runtime->looked_ns + BUSY_NS))
		fate = look(runtime, now_ns);
	if (runtime->image && runtime->unchecked &&
	    (thorough || !runtime->begun || fate != ALIVE))
		check_kept(runtime);
	if (runtime->image && fate == ALIVE)
		search_for_dump(runtime, now_ns);
	if (runtime->image && fate != REPLACED)
		read_names(runtime);
	runtime->read_ns = now_ns;
	if (now_ns >= runtime->sampled_ns + HOLD_NS)
		(void)ask(runtime, OPD_RUNTIME_LET_GO, NULL);

	/* Its last samples come with the drain after its end is noticed. */
	bool lingers = !runtime->ended || runtime->behind;
	runtime->ended = fate != ALIVE;
	return fate == ALIVE || (fate == ENDED && lingers);
}

void opd_runtime_free(struct opd_runtime *runtime)
{
	(void)ask(runtime, OPD_RUNTIME_FORGET, NULL);
	opd_image_put(runtime->image);
	opd_image_put(runtime->earlier);
	op_close(&runtime->dump_fd);
	free(runtime);
}
