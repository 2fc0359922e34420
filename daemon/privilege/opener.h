/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The worker's side of the privilege split. Any user can make the recorder look
 * at a file by running it, so the worker, which parses, has no privilege, and
 * asks the process that has to open things. Threads may share an opener. Each
 * call returns a descriptor or -errno.
 */
#ifndef DAEMON_PRIVILEGE_OPENER_H
#define DAEMON_PRIVILEGE_OPENER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "libutil/dir.h"

struct opd_opener;

/** A file that a process has mapped, as the kernel reported it. */
struct opd_mapped_file {
	uint64_t start, end; /* the addresses of the mapping */
	uint64_t device, inode, generation; /* the generation is 0 if unknown */
	int64_t pid;
};

/** How many processes that generate code the other process can remember. */
#define OPD_RUNTIME_SLOTS 512

enum opd_runtime_verb {
	OPD_RUNTIME_HOLD, /* learn its user and own pid; hold a /tmp of its own
			   */
	OPD_RUNTIME_LET_GO, /* of that /tmp */
	OPD_RUNTIME_OPEN_MAP, /* its perf map, even if it has ended */
	OPD_RUNTIME_OPEN_DUMP, /* its jitdump, given the path and the inode */
	OPD_RUNTIME_FORGET,
};

struct opd_runtime_request {
	enum opd_runtime_verb verb;
	uint32_t slot;
	pid_t pid;
	uint64_t inode;
};

/** An opener that asks over the socket @fd, which it then owns; or NULL. */
struct opd_opener *opd_opener_new(int fd, const char *session_dir);
void opd_opener_free(struct opd_opener *opener);
OP_DEFINE_AUTO(struct opd_opener, opd_opener_free)

/** The session directory. What is created there belongs to the other process.
 */
struct op_dir *opd_opener_dir(struct opd_opener *opener);

/** Open one of the files of /proc and /sys that broker.c lists, for reading. */
OP_MUST_CHECK int opd_open_system(struct opd_opener *opener, const char *format,
				  ...) OP_PRINTF(2);

/** The text of such a file, which the caller frees; or NULL. */
char *opd_read_system(struct opd_opener *opener, size_t *size,
		      const char *format, ...) OP_PRINTF(3);

/** See opd_find_mapped_file(). */
OP_MUST_CHECK int opd_open_mapped(struct opd_opener *opener,
				  const struct opd_mapped_file *file,
				  const char *path);

/** See opd_serve_runtime(). */
int opd_ask_runtime(struct opd_opener *opener,
		    const struct opd_runtime_request *runtime,
		    const char *path);

#define OPD_COMPARED_BYTES 4096

/**
 * 0 if the aligned OPD_COMPARED_BYTES at @address of @pid have the XXH3 @hash,
 * -EILSEQ if not, or another -errno. The worker never sees the memory itself.
 */
OP_MUST_CHECK int opd_compare_page(struct opd_opener *opener, uint32_t pid,
				   uint64_t address, uint64_t hash);

/**
 * Copy at most @size bytes of the user stack of the blocked thread @tid, from
 * *@sp, which this sets. Returns how many, or -errno.
 */
OP_MUST_CHECK ssize_t opd_read_blocked_stack(struct opd_opener *opener,
					     uint32_t tid, void *bytes,
					     size_t size, uint64_t *sp);

/** perf_event_open(2), for a CPU that came online late. */
OP_MUST_CHECK int opd_open_perf_event(struct opd_opener *opener,
				      const struct perf_event_attr *attr,
				      pid_t pid, int cpu, int flags);

/** Say that the recorder works. False: the other process wants it to end. */
OP_MUST_CHECK bool opd_opener_ready(struct opd_opener *opener);

#endif
