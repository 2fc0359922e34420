// SPDX-License-Identifier: GPL-2.0-or-later
/* Names of code: perf maps, jitdumps, and the files of ours that keep names. */
#include "daemon/jit/parse.h"
#include "libdb/symbols.h"
#include "tests/fuzz/fuzz.h"

static void found(void *codes, const struct odb_code *code, uint64_t time_ns)
{
	(void)time_ns;
	assert(code->size && code->address + code->size > code->address);
	assert(code->name_size <= OPD_JIT_NAME_MAX);
	odb_code_add(codes, code);
}

/* As a file that grows by @step bytes at a time. */
static struct odb_bytes follow(opd_jit_parse *parse, struct odb_cursor in,
			       size_t step)
{
	struct odb_bytes codes = { 0 };
	struct opd_jit_parser parser = { .found = found, .context = &codes };
	size_t size = odb_cursor_left(&in);

	for (uint64_t done = 0, end = 0; end < size && !parser.broken;) {
		end = OP_MIN(end + step, size);
		if (done >= end)
			continue;

		OP_AUTO(free)
		void *part = fuzz_copy(odb_cursor_of(in.at + done, end - done));
		done += parse(&parser, odb_cursor_of(part, end - done));
	}
	return codes;
}

/* When the recorder looks makes no difference. */
static bool run_runtime(opd_jit_parse *parse, struct odb_cursor in)
{
	OP_AUTO(odb_bytes_release)
	struct odb_bytes whole = follow(parse, in, OPD_JIT_WINDOW);
	OP_AUTO(odb_bytes_release)
	struct odb_bytes parts = follow(parse, in, 37);

	assert(whole.count == parts.count);
	assert(!whole.count || memcmp(whole.at, parts.at, whole.count) == 0);
	return whole.count;
}

static bool run_perf_map(struct odb_cursor in)
{
	return run_runtime(opd_parse_perf_map, in);
}

static void seed_perf_map(void)
{
	fuzz_seed_text(
		"7f00 2a LazyCompile:*f a.js:1\n0x00007fA0 0x10 void g()\r\n");
}

const struct fuzz_target fuzz_perf_map = { "perf-map", run_perf_map,
					   seed_perf_map };

static bool run_jitdump(struct odb_cursor in)
{
	return run_runtime(opd_parse_jitdump, in);
}

static void seed_jitdump(void)
{
	static const struct {
		uint32_t header[10], load[16], move[16];
	} dump = { { 0x4a695444, 1, 40 },
		   { 0, 64, 5, [8] = 0x7f00, [10] = 4, [12] = 1, [14] = 'f' },
		   { 1, 64,
		     6, [8] = 0x7f00, [10] = 0x8f00, [12] = 4, [14] = 1 } };

	fuzz_seed(&dump, sizeof(dump));
}

const struct fuzz_target fuzz_jitdump = { "jitdump", run_jitdump,
					  seed_jitdump };

static struct op_error *read_symbol(void *any, const struct odb_symbol *symbol)
{
	fputs(symbol->name, fuzz_out);
	*(bool *)any = true;
	return NULL;
}

static bool read_code(void *any, const struct odb_code *code)
{
	free(fuzz_copy(odb_cursor_of(code->name, code->name_size)));
	*(bool *)any = true;
	return true;
}

static bool run_symbols(struct odb_cursor in)
{
	OP_AUTO(free) uint8_t *bytes = fuzz_seal(in);
	struct odb_cursor file = odb_cursor_of(bytes, odb_cursor_left(&in));
	OP_AUTO(close) int fd = fuzz_file(file);
	bool any = false;

	fuzz_ok(odb_symbols_read(fd, read_symbol, &any));
	fuzz_ok(odb_generated_read(file, read_code, &any));
	return any;
}

static void seed_kernel_symbols(void)
{
	static const struct odb_symbol symbols[] = {
		{ 0, 16, 'T', "do_one" }, { 32, 400, 't', "do_other" }
	};
	OP_AUTO(close) int fd = fuzz_file(odb_cursor_of("", 0));
	OP_AUTO(odb_symbols_free) struct odb_symbols_writer *writer = NULL;
	char file[256];

	fuzz_must(odb_symbols_begin(fd, &writer));
	for (size_t i = 0; i < OP_COUNT(symbols); i++)
		fuzz_must(odb_symbols_add(writer, &symbols[i]));
	fuzz_must(odb_symbols_finish(writer));
	fuzz_seed(file, pread(fd, file, sizeof(file), 0));
}

static void seed_symbols(void)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes codes = { 0 };
	struct odb_bytes file = { 0 };

	seed_kernel_symbols();
	odb_code_add(&codes, &(struct odb_code){ ODB_CODE_LOADED, 0x7f00, 4, 10,
						 20, 1, "f", 1 });
	odb_generated_begin(&file);
	odb_generated_add(&file, &codes);
	fuzz_seed_bytes(&file);
}

const struct fuzz_target fuzz_symbols = { "symbols", run_symbols,
					  seed_symbols };
