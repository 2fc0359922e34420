/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. They are one program; tests/fuzz/run runs it. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <assert.h>
#include <string.h>

#include "libdb/bytes.h"
#include "libutil/error.h"

struct fuzz_target {
	const char *name;
	/** Whether the parser made something of @in, as it must of a seed. */
	bool (*run)(struct odb_cursor in);
	/** Call fuzz_seed(), in the directory where build.mk leaves its files.
	 */
	void (*seed)(void);
};

extern const struct fuzz_target fuzz_samples, fuzz_saved, fuzz_symbols,
	fuzz_classic, fuzz_daemonrc, fuzz_spec, fuzz_events, fuzz_module_ring,
	fuzz_perf_ring, fuzz_control, fuzz_perf_map, fuzz_jitdump, fuzz_unwind;

void fuzz_seed(const void *bytes, size_t size);
void fuzz_seed_text(const char *text);

/** Likewise, and release @bytes. */
void fuzz_seed_bytes(struct odb_bytes *bytes);

/** Output and warnings that are made, and then dropped. */
extern FILE *fuzz_out;
extern const struct op_warnings fuzz_warnings;

/** Whether there is no @err. This frees it. */
bool fuzz_ok(struct op_error *err);

/** Any @err is a finding. */
void fuzz_must(struct op_error *err);

/** Read all of @text, which may be NULL, for the sanitizers to see. */
void fuzz_read(const char *text);

/** A copy of @in with no byte to spare, for the caller to free. */
void *fuzz_copy(struct odb_cursor in);

/** @in as a string, for the caller to free. */
char *fuzz_text(struct odb_cursor in);

/** Fill @out from @in, and with zeros once that has ended. */
void fuzz_take(struct odb_cursor *in, void *out, size_t size);

/** Take what precedes @separator, or else all of @in. */
struct odb_cursor fuzz_take_until(struct odb_cursor *in, const char *separator);

/* files.c. An input of several files is a head, and then each name and file. */

/** A directory that only this process uses. */
const char *fuzz_dir(void);

/** Make the files of @in the only ones there, and return its head. */
struct odb_cursor fuzz_unpack(struct odb_cursor in);

void fuzz_add_file(struct odb_bytes *out, const char *name, const char *text);

/** Add the file @name with the bytes of the one at @path. */
void fuzz_add_copy(struct odb_bytes *out, const char *name, const char *path);

/** Add the files of the folder @name of @top. */
void fuzz_add_tree(struct odb_bytes *out, const char *top, const char *name);

/** Add only the bytes of the file at @path. */
void fuzz_add_contents(struct odb_bytes *out, const char *path);

/** A descriptor of a file that holds @in. */
int fuzz_file(struct odb_cursor in);

/**
 * A copy of @in, for the caller to free, whose checksums are right, so that a
 * change reaches the decoders. A checksum of 0 is left, as damage.
 */
uint8_t *fuzz_seal(struct odb_cursor in);

/* machine.c. No target depends on the time, or on the machine's own state. */

/** 2026-03-29T00:00Z, an hour before the clocks change in the targets' zone. */
#define FUZZ_EPOCH_MS 1774742400000ULL

/** Every clock follows this. Each input finds it at FUZZ_START_NS. */
extern uint64_t fuzz_now_ns;
#define FUZZ_START_NS 1000000000000ULL

/** Mapping this descriptor gives zeros, at fuzz_rings[offset / page size]. */
#define FUZZ_DEVICE 1000000
#define FUZZ_CPUS 2
extern void *fuzz_rings[FUZZ_CPUS];

/**
 * Declare fake_NAME(), which gets the calls of @name from other files, and
 * real_NAME(). build.mk looks for this at the start of a line.
 */
#define FUZZ_REPLACE(name)                                     \
	__typeof__(name) fake_##name __asm__("__wrap_" #name); \
	__typeof__(name) real_##name __asm__("__real_" #name)

/* sessions.c: */

/** Open a session with records of every kind, from FUZZ_EPOCH_MS on. */
struct odb_session *fuzz_session(void);

#endif
