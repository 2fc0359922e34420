// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libFuzzer's entry points. OP_FUZZ_TARGET names the target, and OP_FUZZ_SEEDS,
 * if it is set, a directory to put its seeds in first.
 */
#include "libutil/file.h"
#include "libutil/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct fuzz_target *const targets[] = {
	&fuzz_samples,	 &fuzz_saved,	&fuzz_symbols,	&fuzz_classic,
	&fuzz_daemonrc,	 &fuzz_spec,	&fuzz_events,	&fuzz_module_ring,
	&fuzz_perf_ring, &fuzz_control, &fuzz_perf_map, &fuzz_jitdump,
	&fuzz_unwind,
};

static const struct fuzz_target *target;
static const char *seeds_dir;
FILE *fuzz_out;

static void print_warning(void *context, const struct op_error *warning)
{
	(void)context;
	op_error_print(fuzz_out, NULL, warning);
}

const struct op_warnings fuzz_warnings = { print_warning, NULL };

bool fuzz_ok(struct op_error *err)
{
	bool ok = !err;

	op_warn(&fuzz_warnings, err);
	return ok;
}

void fuzz_must(struct op_error *err)
{
	if (op_error_exit_status(target->name, err))
		abort();
}

void fuzz_read(const char *text)
{
	fputs(text ?: "", fuzz_out);
}

void *fuzz_copy(struct odb_cursor in)
{
	size_t size = odb_cursor_left(&in);
	void *copy = malloc(size);

	fuzz_take(&in, copy, size);
	return copy;
}

char *fuzz_text(struct odb_cursor in)
{
	return in.at ? strndup((const char *)in.at, odb_cursor_left(&in)) :
		       strdup("");
}

void fuzz_take(struct odb_cursor *in, void *out, size_t size)
{
	size_t there = OP_MIN(size, odb_cursor_left(in));

	memset(out, 0, size);
	if (!there)
		return;
	memcpy(out, in->at, there);
	in->at += there;
}

struct odb_cursor fuzz_take_until(struct odb_cursor *in, const char *separator)
{
	const uint8_t *found = memmem(in->at, odb_cursor_left(in), separator,
				      strlen(separator));
	struct odb_cursor part = { .at = in->at, .end = found ?: in->end };

	in->at = found ? found + strlen(separator) : in->end;
	return part;
}

static bool run(const void *bytes, size_t size)
{
	fuzz_now_ns = FUZZ_START_NS;
	return target->run(odb_cursor_of(bytes, size));
}

/* A seed that the parser refuses would leave the target testing little. */
void fuzz_seed(const void *bytes, size_t size)
{
	static int count;
	OP_AUTO(free) char *path = op_format("%s/seed-%d", seeds_dir, ++count);
	int result = op_file_replace(path, bytes, size, 0666);

	if (result)
		fuzz_must(op_error_new(-result, NULL, "cannot write %s", path));
	if (!run(bytes, size))
		fuzz_must(op_error_new(0, NULL, "%s is not understood", path));
}

void fuzz_seed_text(const char *text)
{
	fuzz_seed(text, strlen(text));
}

void fuzz_seed_bytes(struct odb_bytes *bytes)
{
	fuzz_seed(bytes->at, bytes->count);
	odb_bytes_release(bytes);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	for (size_t i = 0; i < OP_COUNT(targets); i++)
		if (op_text_equal(targets[i]->name, getenv("OP_FUZZ_TARGET")))
			target = targets[i];
	if (!target)
		exit(op_error_exit_status(
			**argv,
			op_error_new(0, "tests/fuzz/run lists them",
				     "OP_FUZZ_TARGET names no target")));

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	fuzz_out = fopen("/dev/null", "we");
	seeds_dir = getenv("OP_FUZZ_SEEDS");
	if (seeds_dir)
		target->seed();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run(data, size);
	return 0;
}
