// SPDX-License-Identifier: GPL-2.0-or-later
/* What users type: a daemonrc, profile specifications and events. */
#include "libop/daemonrc.h"
#include "libop/events/choice.h"
#include "libop/events/source.h"
#include "pp/select/sides.h"
#include "pp/select/window.h"
#include "tests/fuzz/fuzz.h"

static void check_same(const struct op_settings *a, const struct op_settings *b)
{
	op_setting_for_each(setting) {
		OP_AUTO(op_strings_release) struct op_strings of_a = { 0 };
		OP_AUTO(op_strings_release) struct op_strings of_b = { 0 };

		fuzz_must(op_setting_values(setting, a, &of_a));
		fuzz_must(op_setting_values(setting, b, &of_b));
		assert(of_a.count == of_b.count);
		for (size_t i = 0; i < of_a.count; i++)
			assert(strcmp(of_a.at[i], of_b.at[i]) == 0);
	}
}

/* Saving the file changes no setting. */
static bool run_daemonrc(struct odb_cursor in)
{
	OP_AUTO(op_daemonrc_release) struct op_daemonrc rc = { 0 };
	OP_AUTO(op_daemonrc_release) struct op_daemonrc again = { 0 };
	OP_AUTO(free) char *saved = NULL;

	if (!fuzz_ok(op_daemonrc_parse("daemonrc", (const char *)in.at,
				       odb_cursor_left(&in), &fuzz_warnings,
				       &rc)))
		return false;
	fuzz_must(op_daemonrc_format(&rc, &saved));
	fuzz_must(op_daemonrc_parse("saved", saved, strlen(saved),
				    &fuzz_warnings, &again));
	check_same(&rc.settings, &again.settings);
	op_vec_for_each(line, &rc.lines)
		if (line->fault)
			return false;
	return true;
}

static void seed_daemonrc(void)
{
	struct odb_bytes seed = { 0 };

	fuzz_add_contents(&seed, "formats/1/daemonrc");
	fuzz_seed_bytes(&seed);
	fuzz_seed_text("# a comment\nSESSION_DIR='/a b'\"/c\\\"\" # another\n"
		       "IMAGE_FILTER=/a,/b\\ c\nCALLGRAPH=16\nBUF_SIZE=65536\n"
		       "VMLINUX=$'/boot/\\x41'\nKERNEL_RANGE=c0,d0\n");
}

const struct fuzz_target fuzz_daemonrc = { "daemonrc", run_daemonrc,
					   seed_daemonrc };

static bool apply_spec(const struct pp_spec *spec)
{
	OP_AUTO(odb_session_close) struct odb_session *db = fuzz_session();
	const struct odb_tables *tables = odb_session_tables(db);
	const struct pp_subject subject = { *tables->images.at,
					    *tables->images.at,
					    *tables->events.at,
					    *tables->threads.at, 1 };
	struct pp_session session = { .path = (char[]){ "current" }, .db = db };
	struct pp_sessions sessions = { &session, 1, 1 };

	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		pp_spec_tag_matches(spec, tag, &subject);
	if (!fuzz_ok(pp_sessions_narrow(spec, &sessions)))
		return false;
	pp_windows_print(fuzz_out, "", &sessions);
	fuzz_ok(pp_explain_empty_window(&sessions));
	return pp_spec_matches(spec, &subject);
}

/* Each line is a word. */
static bool run_spec(struct odb_cursor in)
{
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };
	OP_AUTO(pp_spec_release) struct pp_spec first = { 0 };
	OP_AUTO(pp_spec_release) struct pp_spec second = { 0 };
	bool compared = false;

	while (odb_cursor_left(&in)) {
		OP_AUTO(free)
		char *word = fuzz_text(fuzz_take_until(&in, "\n"));

		assert(op_strings_add(&words, word));
	}
	return fuzz_ok(pp_sides_parse(&words, &first, &second, &compared)) &&
	       (!compared || apply_spec(&first)) && apply_spec(&second);
}

static void seed_spec(void)
{
	fuzz_seed_text(
		"image:/bin/*,b\\,c\nlib-image:*a\nimage-exclude:./c\na");
	fuzz_seed_text("event:TIMER\ncount:0\nunit-mask:0x0,blocked\ntgid:7\n"
		       "tid:all\ncpu:1\ncomm:a\ncgroup:a.*\nsession:current\n"
		       "session-exclude:old");
	fuzz_seed_text("since:2026-03-29T02:30:15.5+01:00\nuntil:23:00");
	fuzz_seed_text("{\nsince:warm\nuntil:1.5m\n}\n{\nsince:03:00Z\n}\n"
		       "until:2026-03-30\narchive:.");
}

const struct fuzz_target fuzz_spec = { "spec", run_spec, seed_spec };

static bool resolve(const struct op_pmus *pmus, const char *text)
{
	struct op_event_spec spec;
	struct op_event event;
	char spelt[OP_EVENT_SPEC_MAX];

	if (!fuzz_ok(op_event_parse(text, &spec)) ||
	    !fuzz_ok(op_event_resolve_on(pmus, &spec, &event)))
		return false;
	assert(event.counter_count - 1 < OP_EVENT_PMUS_MAX);
	assert(event.period >= event.least_period);
	fuzz_read(event.description);
	fuzz_must(op_event_parse(op_event_spell(&event, spelt), &spec));
	return true;
}

/* The head is a value of --events, and the files are the machine's PMUs. */
static bool run_events(struct odb_cursor in)
{
	OP_AUTO(free) char *list = fuzz_text(fuzz_unpack(in));
	OP_AUTO(op_strings_release) struct op_strings texts = { 0 };
	struct op_pmus pmus;

	op_pmus_read(fuzz_dir(), &pmus);
	if (!fuzz_ok(op_event_split(list, &texts)))
		return false;
	op_vec_for_each(text, &texts)
		if (!resolve(&pmus, *text))
			return false;
	return true;
}

static void seed_events(void)
{
	static const char list[] =
		"cpu/event=0x3c,inv/:9000,loads:9000:1:1:0,r1c2";
	struct odb_bytes seed = { 0 };

	fuzz_seed_text("TIMER,CPU_CLK_UNHALTED:100000:0:1:1,dTLB-store-misses");
	odb_bytes_add(&seed, list, strlen(list));
	fuzz_add_file(&seed, "cpu/type", "4\n");
	fuzz_add_file(&seed, "cpu/cpus", "0-1,6\n");
	fuzz_add_file(&seed, "cpu/format/event", "config:0-7,32-35\n");
	fuzz_add_file(&seed, "cpu/format/umask", "config:8-15\n");
	fuzz_add_file(&seed, "cpu/format/inv", "config1:23\n");
	fuzz_add_file(&seed, "cpu/events/loads", "event=0x1cd,umask=2\n");
	fuzz_seed_bytes(&seed);
#if defined(HAVE_PERFMON_PFMLIB_PERF_EVENT_H) && defined(__x86_64__)
	odb_bytes_add(&seed, "L2_RQSTS:9000:MISS", 18);
	fuzz_add_file(&seed, "cpu/type", "4\n");
	fuzz_seed_bytes(&seed);
#endif
}

const struct fuzz_target fuzz_events = { "events", run_events, seed_events };
