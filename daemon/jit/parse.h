/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The two formats in which runtimes name their code. These are pure functions
 * over bytes that any user may have written.
 */
#ifndef DAEMON_JIT_PARSE_H
#define DAEMON_JIT_PARSE_H

#include "libdb/generated.h"

/** A longer name is cut. */
#define OPD_JIT_NAME_MAX 1024
/** Given this many bytes, a parser always moves on, or finds them broken. */
#define OPD_JIT_WINDOW (256 << 10)

struct opd_jit_parser {
	/** @code has no times; @time_ns is on CLOCK_MONOTONIC, or 0. */
	void (*found)(void *context, const struct odb_code *code,
		      uint64_t time_ns);
	void *context;
	/* The state, which is zero at the start of a file. */
	bool begun, untimed;
	bool broken; /* nothing more can be read */
};

/**
 * Parse what is whole of @in, and return how far on the next call must begin.
 * That can be beyond @in, where the rest is of no interest.
 */
typedef uint64_t opd_jit_parse(struct opd_jit_parser *parser,
			       struct odb_cursor in);

/** Lines of "START SIZE NAME". Others are passed over. */
opd_jit_parse opd_parse_perf_map;

/** Little-endian, as are the machines that record. */
opd_jit_parse opd_parse_jitdump;

#endif
