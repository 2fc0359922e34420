/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a session says about its samples; doc/oprofile-samples.5 has the bytes.
 * Every number of an enum here is stored, and so is fixed. Ids count from 1
 * within a session, and 0 is "none". Times are milliseconds since the epoch. A
 * string that is absent is NULL, unless it says otherwise.
 */
#ifndef LIBDB_RECORDS_H
#define LIBDB_RECORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "libop/identity.h"

/** The kind of an image says what the offsets of its samples are. */
enum odb_image_kind {
	/* Code that could not be placed; the offset is 0. */
	ODB_IMAGE_UNKNOWN = 0,
	/* A program or library; the offset in its file. */
	ODB_IMAGE_FILE = 1,
	/* The offset from _stext, where its .text begins. */
	ODB_IMAGE_KERNEL = 2,
	/* See ODB_MODULE_OFFSET(). */
	ODB_IMAGE_MODULE = 3,
	/* One process's memory with no file; the address less @start. */
	ODB_IMAGE_ANONYMOUS = 4,
	/* The offset from its start. */
	ODB_IMAGE_VDSO = 5,
	/* Kernel code in no file, such as BPF; only its symbols explain it. */
	ODB_IMAGE_KERNEL_CODE = 6,
};

/** @offset bytes into the module's section with index @section in @sections. */
#define ODB_MODULE_OFFSET(section, offset) \
	((uint64_t)(section) << 32 | (offset))

/**
 * Where an image's samples come from. The offsets of a classic kernel or module
 * are into its .text, and those of "/no-vmlinux" are addresses. Classic
 * anonymous memory whose path is absolute has its code in that ELF file.
 */
enum odb_origin {
	ODB_OWN = 0,
	ODB_CLASSIC = 1,
	/* Known to count from the start of the file's executable mapping. */
	ODB_CLASSIC_MAPPED = 2,
};

/** The path of a classic kernel that was named from the live symbol table. */
#define ODB_CLASSIC_KALLSYMS "/proc/kallsyms"

struct odb_names;

struct odb_image {
	uint64_t id;
	uint64_t kind; /* enum odb_image_kind */
	/*
	 * The name that reports show; never NULL. The kernel is "/vmlinux",
	 * "/no-vmlinux" or the file given for it, and a module "/NAME".
	 */
	const char *path;
	struct op_identity identity;
	/* Files of the session directory's images/: */
	const char *copy; /* the image's bytes */
	const char *symbols; /* its symbols, as offsets (libdb/symbols.h) */
	const char *problem; /* why the recorder could not read the image */
	const char *sections; /* a module's code sections, comma-separated */
	uint64_t tgid, process_start_ms; /* whose anonymous memory it is */
	uint64_t start, end; /* its addresses, where it is one mapping */
	uint64_t classic; /* enum odb_origin */
	uint64_t mtime_s; /* the only identity that such an image has */
	/* In a saved profile: which of its names are this image's, and those.
	 */
	uint64_t names_id;
	const struct odb_names *names;
};

static inline bool odb_image_is_kernel(const struct odb_image *image)
{
	return image->kind == ODB_IMAGE_KERNEL ||
	       image->kind == ODB_IMAGE_MODULE ||
	       image->kind == ODB_IMAGE_KERNEL_CODE;
}

enum odb_unit {
	ODB_UNIT_EVENTS = 0,
	ODB_UNIT_NANOSECONDS = 1,
};

/** One count stands for @period of @unit. Another period is another event. */
struct odb_event {
	uint64_t id;
	const char *name; /* never NULL; "TIMER" for the timer */
	const char *description;
	uint64_t period;
	uint64_t unit; /* enum odb_unit */
	uint64_t count; /* as in NAME:COUNT; 0 for the timer */
	uint64_t code, unit_mask;
	const char *unit_mask_text;
	uint64_t exclude_kernel, exclude_user;
};

/** Waiting time: a count is a microsecond, and the unit mask says which kind.
 */
#define ODB_OFF_CPU "OFF_CPU"
#define ODB_OFF_CPU_PERIOD_NS 1000

enum odb_wait {
	ODB_WAIT_BLOCKED = 1,
	ODB_WAIT_PREEMPTED = 2, /* runnable, but with no CPU */
};

static inline bool odb_event_is_wait(const struct odb_event *event)
{
	return strcmp(event->name, ODB_OFF_CPU) == 0;
}

/**
 * A thread is its @tid with its @start_ms, and a process its @tgid with its
 * @process_start_ms. A thread has a record for each name that it has had.
 */
struct odb_thread {
	uint64_t id;
	uint64_t tid, start_ms;
	uint64_t tgid, process_start_ms;
	uint64_t parent; /* the tgid of the parent process */
	const char *name;
	const char *cgroup;
	/* Kept in a file that only the session's owner can read. */
	const char *arguments;
	/* 1 if it stands for several threads, and has only what they share. */
	uint64_t merged;
};

/** Whether @thread is of one process, which its @tgid then is. */
static inline bool odb_thread_has_process(const struct odb_thread *thread)
{
	return thread->tgid || !thread->merged;
}

/**
 * The arguments of @thread, given a @speaker of its process that has some, or
 * NULL. Another record of the same thread may be of another program.
 */
static inline const char *odb_thread_arguments(const struct odb_thread *thread,
					       const struct odb_thread *speaker)
{
	if (thread->arguments || !speaker ||
	    (speaker->tid == thread->tid && !thread->merged))
		return thread->arguments;
	return speaker->arguments;
}

/** A time during which recording was on, and what it was on. */
struct odb_interval {
	uint64_t id;
	uint64_t start_ms, end_ms;
	uint64_t target; /* the root of the process tree; 0 for the system */
	const char *collector;
	const char *host, *kernel_release, *architecture;
	const char *cpu_label; /* for people: the model's name */
	const char *cpu_type; /* the classic name, such as "timer" */
	uint64_t cpu_count, cpu_khz; /* 0 if unknown */
	/*
	 * For how long the threads of @target were watched, and for how much of
	 * that those that work were blocked.
	 */
	uint64_t watched_ms, idle_ms;
};

/** A later label replaces an earlier one with the same key. */
struct odb_label {
	const char *key, *value;
};

/** The key of a classic session that was throttled, for a time not known. */
#define ODB_LABEL_THROTTLED "classic.throttled"

/** A named moment. */
struct odb_mark {
	const char *name;
	uint64_t time_ms;
};

enum odb_loss {
	ODB_LOSS_OTHER =
		0, /* also every cause that this release does not know */
	ODB_LOSS_OVERFLOW = 1, /* a ring was full */
	ODB_LOSS_FILTERED = 2, /* left out on purpose, by --image */
	ODB_LOSS_WRITE = 3, /* the sample files could not be written */
	ODB_LOSS_MEMORY = 4,
	ODB_LOSS_INVALID = 5, /* the source had no usable address, or record */
	ODB_LOSS_EXPIRED = 6, /* stored once, then dropped as too old */
	ODB_LOSS_COUNT
};

/** Why a stack stops short: the offset of its ODB_FRAME_CUT root. */
enum odb_cut {
	ODB_CUT_OTHER =
		0, /* also every cause that this release does not know */
	ODB_CUT_DEPTH = 1, /* it has as many frames as were allowed */
	ODB_CUT_BYTES = 2, /* it goes on in memory that was not copied */
	ODB_CUT_MAP = 3, /* a return address is in no known code */
	ODB_CUT_RULES = 4, /* nothing sound says where a frame's caller is */
	ODB_CUT_LIMIT = 5, /* there was no room for more distinct stacks */
	ODB_CUT_KERNEL = 6, /* the kernel could not be followed to its caller */
	ODB_CUT_COUNT
};

/** What a stored sample lacks, since the recorder was at a limit. */
enum odb_detail {
	ODB_DETAIL_THREAD = 0,
	ODB_DETAIL_IMAGE = 1, /* its own, or its application */
	ODB_DETAIL_ARGUMENTS = 2, /* and the cgroup */
	ODB_DETAIL_COUNT
};

/** Taken is counted at the source, and equals stored plus all that is lost. */
struct odb_ledger {
	uint64_t taken, stored;
	uint64_t lost[ODB_LOSS_COUNT];
	uint64_t throttled_ns; /* summed over the CPUs */
	uint64_t stacks; /* the stored samples that have one */
	uint64_t cut[ODB_CUT_COUNT]; /* those of them that stop short */
	uint64_t without[ODB_DETAIL_COUNT]; /* a sample may be in several */
};

void odb_ledger_add(struct odb_ledger *sum, const struct odb_ledger *more);

/** The samples lost, of every cause. */
uint64_t odb_ledger_lost(const struct odb_ledger *ledger);

/** Those of them that were neither filtered out nor dropped as too old. */
uint64_t odb_ledger_missed(const struct odb_ledger *ledger);

/** Take the stored samples and stacks of @part out, and return the samples. */
uint64_t odb_ledger_withdraw(struct odb_ledger *ledger,
			     const struct odb_ledger *part);

/** A short phrase for people, such as "buffer overflow". */
const char *odb_loss_name(enum odb_loss cause);

/** A fixed word for programs, such as "overflow". */
const char *odb_loss_key(enum odb_loss cause);

/** A fixed word, such as "thread". */
const char *odb_detail_key(enum odb_detail detail);

/** "taken N, stored N, lost N (CAUSE N, ...)", to be freed; or NULL. */
char *odb_ledger_describe(const struct odb_ledger *ledger);

/** The stacks that stop short, of every cause. */
uint64_t odb_ledger_cut(const struct odb_ledger *ledger);

/** "whole N, short N (CAUSE N, ...)", to be freed; or NULL. */
char *odb_ledger_describe_stacks(const struct odb_ledger *ledger);

enum odb_frame_kind {
	ODB_FRAME_INSTRUCTION = 0, /* where the thread was interrupted */
	ODB_FRAME_RETURN = 1, /* a return address: the call is just before it */
	ODB_FRAME_CUT = 2, /* a root: the stack stops short here */
	/* The offset is a number that the image's own symbols explain: */
	ODB_FRAME_GENERATED = 3, /* generated code that moves */
	ODB_FRAME_INTERPRETED = 4,
};

/** A node of a prefix tree of stacks. Nodes count from 1, after their parent.
 */
struct odb_frame {
	uint32_t parent; /* the caller's node; 0 for an outermost frame */
	uint32_t kind; /* enum odb_frame_kind */
	uint64_t image, offset;
};

/** What the keys of a group of counts are. */
enum odb_counts_kind {
	ODB_SAMPLES, /* offsets in the image */
	ODB_STACKS, /* nodes of the application's tree */
	/* Classic: the caller's offset << 32 | the callee's offset. */
	ODB_ARCS,
};

/** With a separation: each of these samples is also stored as a stack. */
#define ODB_STACKED 16

#define ODB_ALL_CPUS UINT32_MAX

#endif
