/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One program that runs generated code, and the keeping of its names. */
#ifndef DAEMON_JIT_RUNTIME_H
#define DAEMON_JIT_RUNTIME_H

#include "daemon/images/images.h"
#include "daemon/jit/feed.h"
#include "daemon/privilege/opener.h"

/** What all runtimes share. */
struct opd_jit_common {
	struct opd_opener *opener;
	const struct op_warnings *log;
	struct opd_calendar calendar;
	uint64_t room; /* the bytes that may still be added to images/ */
	uint64_t share; /* and those that --max-size still allows */
	unsigned int windows; /* how many may still be read in this round */
};

struct opd_runtime {
	struct opd_jit_common *common;
	uint32_t tgid, slot;
	uint64_t start_ns; /* of the process */
	uint64_t program; /* see struct opd_process */
	struct opd_image *image; /* NULL until the program has such a sample */
	struct opd_image *earlier; /* that of the program before, or NULL */
	uint64_t kept_bytes; /* the size of the file of its names */
	uint64_t sampled_ns, read_ns, looked_ns;
	uint64_t searched_ns, search_gap_ns; /* for a jitdump */
	struct opd_feed map, dump;
	int dump_fd; /* the process has it mapped, so this holds up nothing */
	bool unchecked; /* it has samples whose file of names may be missing */
	bool begun; /* that file has been made */
	bool behind; /* the last round left something unread */
	bool ended, cut, failing;
};

/** Begin to follow a program that has run since @since_ns. */
void opd_runtime_begin(struct opd_runtime *runtime, uint64_t since_ns);

/** Keep what the program wrote, since another has replaced it at @exec_ns. */
void opd_runtime_exec(struct opd_runtime *runtime, uint64_t exec_ns);

/** Whether names come while it runs, so that times tell them apart. */
bool opd_runtime_is_timed(const struct opd_runtime *runtime);

/** Whether it needs a look many times a second. */
bool opd_runtime_is_busy(const struct opd_runtime *runtime, uint64_t now_ns);

/**
 * Keep what is new, if that is due or @thorough. False once the process has
 * ended and there is no more.
 */
bool opd_runtime_poll(struct opd_runtime *runtime, bool thorough);

/** Release @runtime and all that is held for it. */
void opd_runtime_free(struct opd_runtime *runtime);

#endif
