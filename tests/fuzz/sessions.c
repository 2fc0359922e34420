// SPDX-License-Identifier: GPL-2.0-or-later
/* Sessions in our format and the classic one, and saved profiles. */
#include <zlib.h>

#include "libdb/block.h"
#include "libdb/compact.h"
#include "libdb/copy.h"
#include "libdb/notes.h"
#include "libdb/saved.h"
#include "libop/settings.h"
#include "libutil/text.h"
#include "tests/fuzz/fuzz.h"

#define SESSION "samples/current"
#define DAY_MS (24 * 3600 * 1000ULL)

static void read_spot(const struct odb_names *names, struct odb_spot spot,
		      size_t calls)
{
	assert(spot.function <= names->functions.count);
	assert(spot.inlined_at <= calls);
	fuzz_read(spot.line.file);
}

static void read_names(const struct odb_names *names)
{
	fuzz_read(names->alias);
	fuzz_read(names->remedy);
	op_vec_for_each(function, &names->functions) {
		fputs(function->name, fuzz_out);
		fuzz_read(function->line.file);
	}
	op_vec_for_each(call, &names->calls)
		read_spot(names, *call, call - names->calls.at);
	op_vec_for_each(place, &names->places) {
		assert(place == names->places.at ||
		       place[-1].offset < place->offset);
		read_spot(names, place->spot, names->calls.count);
	}
}

static void read_tables(const struct odb_tables *tables)
{
	op_vec_for_each(image, &tables->images) {
		fputs((*image)->path, fuzz_out);
		if ((*image)->names)
			read_names((*image)->names);
	}
	op_vec_for_each(event, &tables->events)
		fputs((*event)->name, fuzz_out);
	op_vec_for_each(mark, &tables->marks)
		fputs((*mark)->name, fuzz_out);
	odb_labels_print(fuzz_out, "", tables);
	free(odb_ledger_describe(&tables->ledger));
	free(odb_ledger_describe_stacks(&tables->ledger));
}

/* Reports rely on each of these. */
static struct op_error *add_group(void *total, struct odb_group *group)
{
	struct op_count count, last = { 0 };

	assert(group->image && group->application && group->event);
	for (size_t i = 0; i < group->frame_count; i++)
		assert(group->frames[i].parent <= i);
	for (; odb_group_next(group, &count); last = count) {
		assert(count.count && (!last.count || last.key < count.key));
		assert(group->kind != ODB_STACKS ||
		       count.key - 1 < group->frame_count);
		if (group->kind == ODB_SAMPLES)
			*(uint64_t *)total = op_add_saturating(
				*(uint64_t *)total, count.count);
	}
	return NULL;
}

static uint64_t total_of(struct odb_session *session)
{
	uint64_t total = 0;
	const struct odb_scan all = { .kinds = ~0U,
				      .visit = add_group,
				      .context = &total };

	fuzz_must(odb_session_scan(session, &all));
	return total;
}

static struct op_error *keep_session(void *ret, const char *name,
				     struct odb_session *session)
{
	(void)name;
	*(struct odb_session **)ret = session;
	return NULL;
}

/* What a saved profile of @writer reads back as. */
static struct odb_session *reopen(const struct odb_writer *writer)
{
	OP_AUTO(odb_draft_release) struct odb_draft draft = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes file = { 0 };
	struct odb_session *session = NULL;
	const struct odb_saved_sink sink = { keep_session, &session, NULL };

	odb_draft_session(&draft, "current", false, writer);
	fuzz_must(odb_draft_pack(&draft, &file));
	fuzz_must(odb_saved_unpack(odb_cursor_of(file.at, file.count), "copy",
				   &sink));
	return session;
}

/* Whatever can be read can be copied, and keeps its total. */
static bool examine(struct odb_session *session)
{
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;
	uint64_t total = total_of(session);

	read_tables(odb_session_tables(session));
	fuzz_must(odb_writer_open_memory(&writer));
	fuzz_must(odb_session_copy(session, writer,
				   &(struct odb_copy_filter){ 0 }));

	OP_AUTO(odb_session_close) struct odb_session *copy = reopen(writer);
	assert(total_of(copy) == total);

	struct odb_span span = odb_session_span(session);
	span.start_ms += (span.end_ms - span.start_ms) / 2;
	fuzz_must(odb_session_narrow(session, span, &span));
	assert(total_of(session) <= total);
	return total;
}

static struct odb_session *open_unpacked(void)
{
	OP_AUTO(free) char *path = op_format("%s/" SESSION, fuzz_dir());
	struct odb_session *session = NULL;

	fuzz_ok(odb_session_open(path, &fuzz_warnings, &session));
	return session;
}

static bool run_directory(struct odb_cursor in)
{
	fuzz_unpack(in);

	OP_AUTO(odb_session_close)
	struct odb_session *session = open_unpacked();
	return session && examine(session);
}

static uint64_t unpacked_total(void)
{
	OP_AUTO(odb_session_close)
	struct odb_session *session = open_unpacked();

	return session ? total_of(session) : 0;
}

/* A daemon may start on whatever is there, and merges it without a loss. */
static void compact_unpacked(void)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	fuzz_must(op_dir_open(fuzz_dir(), &dir));
	if (!fuzz_ok(odb_writer_open(dir, "current", 0, &writer)) ||
	    !fuzz_ok(odb_writer_cut(writer)))
		return;

	uint64_t total = unpacked_total();
	fuzz_ok(odb_writer_tidy(writer, &(struct odb_limits){ 0 },
				FUZZ_EPOCH_MS + 1000 * DAY_MS));
	assert(unpacked_total() == total);
}

static bool run_samples(struct odb_cursor in)
{
	OP_AUTO(free) uint8_t *bytes = fuzz_seal(in);

	if (!run_directory(odb_cursor_of(bytes, odb_cursor_left(&in))))
		return false;
	compact_unpacked();
	return true;
}

static void put_counts(struct odb_writer *writer, struct odb_counts what)
{
	const struct odb_frame frames[] = {
		{ 0, ODB_FRAME_CUT, 0, ODB_CUT_DEPTH },
		{ 1, ODB_FRAME_RETURN, what.application, 0x1234 },
		{ 2, ODB_FRAME_INSTRUCTION, what.application, 3 },
	};
	struct op_tally tally = { 0 };

	assert(op_tally_add(&tally, 2, 1) && op_tally_add(&tally, 3, 700));
	fuzz_must(odb_put_frames(writer, what.application, 1, frames,
				 OP_COUNT(frames)));
	for (what.kind = ODB_SAMPLES; what.kind <= ODB_ARCS; what.kind++) {
		what.image = what.kind == ODB_STACKS ? 0 : what.application;
		what.callee = what.kind == ODB_ARCS ? what.application : 0;
		fuzz_must(odb_put_counts(writer, &what, &tally));
	}
	op_tally_release(&tally);
}

static void fill(struct odb_writer *writer)
{
	const uint64_t start = FUZZ_EPOCH_MS, end = start + DAY_MS;
	struct odb_image image = { .kind = ODB_IMAGE_FILE, .path = "/bin/a" };
	struct odb_event event = { .name = "TIMER", .period = 1000 };
	struct odb_thread thread = { .tid = 7,
				     .tgid = 7,
				     .name = "a",
				     .cgroup = "/user/a.scope",
				     .arguments = "a -b" };
	struct odb_interval interval = { .start_ms = start, .end_ms = end };

	fuzz_must(odb_put_image(writer, &image));
	fuzz_must(odb_put_event(writer, &event));
	fuzz_must(odb_put_thread(writer, &thread));
	fuzz_must(odb_put_interval(writer, &interval));
	fuzz_must(odb_put_label(writer, &(struct odb_label){ "k", "v" }));
	fuzz_must(odb_put_mark(writer, &(struct odb_mark){ "warm", start }));
	put_counts(writer, (struct odb_counts){ .start_ms = start,
						.end_ms = end,
						.separate = OP_SEPARATE_LIB |
							    ODB_STACKED,
						.event = event.id,
						.application = image.id,
						.thread = &thread });
	fuzz_must(odb_writer_commit(
		writer, &(struct odb_ledger){ .taken = 701, .stored = 701 }));
}

struct odb_session *fuzz_session(void)
{
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	fuzz_must(odb_writer_open_memory(&writer));
	fill(writer);
	return reopen(writer);
}

static void seed_samples(void)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	struct odb_writer *writer = NULL;
	struct odb_bytes seed = { 0 };

	fuzz_must(op_dir_open(fuzz_dir(), &dir));
	fuzz_must(odb_writer_open(dir, "current", 0, &writer));
	fill(writer);
	odb_writer_close(writer);
	fuzz_add_tree(&seed, fuzz_dir(), SESSION);
	fuzz_seed_bytes(&seed);
	fuzz_add_tree(&seed, "formats/1", SESSION);
	fuzz_seed_bytes(&seed);
}

const struct fuzz_target fuzz_samples = { "samples", run_samples,
					  seed_samples };

static void seed_classic(void)
{
	struct odb_bytes seed = { 0 };

	fuzz_add_copy(&seed,
		      SESSION "/{root}/a/{dep}/{anon:heap}/7.0x1000.0x2000/"
			      "CPU_CLK_UNHALTED.9000.0.7.8.1",
		      "classic-new");
	fuzz_add_file(&seed, SESSION "/stats/cpu0/sample_lost_overflow", "3\n");
	fuzz_seed_bytes(&seed);
	fuzz_add_copy(&seed, "abi", "classic-abi");
	fuzz_add_copy(&seed,
		      SESSION "/{kern}/k/{dep}/{kern}/k/TIMER.0.0.all.all.all",
		      "classic-old");
	fuzz_add_copy(&seed,
		      SESSION "/{root}/a/{dep}/{root}/a/{cg}/{kern}/k/"
			      "TIMER.0.0.all.all.all",
		      "classic-old");
	fuzz_seed_bytes(&seed);
}

const struct fuzz_target fuzz_classic = { "classic", run_directory,
					  seed_classic };

static struct op_error *examine_saved(void *any, const char *name,
				      struct odb_session *session)
{
	fuzz_read(name);
	*(bool *)any |= examine(session);
	odb_session_close(session);
	return NULL;
}

/* An input is a file, or else what a file holds compressed. */
static bool run_saved(struct odb_cursor in)
{
	size_t size = odb_cursor_left(&in);
	OP_AUTO(odb_draft_release)
	struct odb_draft draft = { { fuzz_seal(in), size, size, false } };
	OP_AUTO(odb_bytes_release) struct odb_bytes file = { 0 };
	bool any = false;
	const struct odb_saved_sink sink = { examine_saved, &any,
					     &fuzz_warnings };

	if (!fuzz_ok(odb_saved_unpack(odb_cursor_of(draft.blocks.at, size),
				      "input", &sink))) {
		fuzz_must(odb_draft_pack(&draft, &file));
		fuzz_ok(odb_saved_unpack(odb_cursor_of(file.at, file.count),
					 "input", &sink));
	}
	return any;
}

static void seed_saved(void)
{
	struct odb_bytes file = { 0 };
	struct odb_block packed;

	fuzz_add_contents(&file, "formats/1/saved.profile");

	struct odb_blocks blocks =
		odb_blocks_of(odb_cursor_of(file.at, file.count));
	assert(odb_blocks_next(&blocks, &packed));

	uLongf size = odb_take_varint(&packed.payload);
	OP_AUTO(free) Bytef *contents = malloc(size);
	assert(uncompress(contents, &size, packed.payload.at,
			  odb_cursor_left(&packed.payload)) == Z_OK);
	fuzz_seed(contents, size);
	fuzz_seed_bytes(&file);
}

const struct fuzz_target fuzz_saved = { "saved", run_saved, seed_saved };
