/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says of the processes that run now. */
#ifndef DAEMON_MAPS_PROC_H
#define DAEMON_MAPS_PROC_H

#include "daemon/threads.h"

/** Memory, as an mmap record or a line of /proc/PID/maps has it. */
struct opd_region {
	uint64_t start, end, offset;
	uint64_t device, inode, generation;
	const char *path;
	bool readable, writable, executable; /* only from /proc */
};

bool opd_region_is_anonymous(const struct opd_region *region);

struct opd_proc_task {
	uint64_t start_ticks; /* since boot */
	uint32_t parent;
	uint32_t cpu; /* where it last ran */
	bool in_kernel; /* a kernel thread */
	bool exiting, runnable;
	char name[OPD_COMM_SIZE];
};

typedef OP_VEC(uint32_t) opd_pids;

/** Each appends to @pids, which the caller releases. */
void opd_proc_list(struct opd_opener *opener, opd_pids *pids);
void opd_proc_list_threads(struct opd_opener *opener, uint32_t tgid,
			   opd_pids *pids);
void opd_proc_list_children(struct opd_opener *opener, uint32_t tgid,
			    uint32_t tid, opd_pids *pids);
/** @root and its descendants, parents first. */
void opd_proc_list_tree(struct opd_opener *opener, uint32_t root,
			opd_pids *pids);

/** False if the process @tgid has no thread @tid. */
bool opd_proc_read_task(struct opd_opener *opener, uint32_t tgid, uint32_t tid,
			struct opd_proc_task *ret);

/** The text of the address map of the thread @tid, to be freed; or NULL. */
char *opd_proc_read_maps(struct opd_opener *opener, uint32_t tid);

/**
 * The next executable region in such a text, which is changed and which *@ret
 * points into. *@cursor moves on. False at the end.
 */
bool opd_proc_next_region(char **cursor, struct opd_region *ret);

/** The same for a region of any kind. */
bool opd_proc_next_mapping(char **cursor, struct opd_region *ret);

/** Where the program of @tid, with 64-bit addresses if @wide, began; or 0. */
uint64_t opd_proc_entry_point(struct opd_opener *opener, uint32_t tid,
			      bool wide);

#endif
