/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The whole interface between oprofile.ko and user space.
 *
 * Open OPROFILE_DEVICE, check INFO's version, SETUP the rings, START, and map
 * each CPU's ring. poll() gives POLLIN while a ring is past its watermark or
 * as NEWS asks, and POLLIN with POLLPRI while NEXT_FILE has a file to hand
 * over.
 *
 * open() needs CAP_SYS_ADMIN or CAP_PERFMON (EPERM) and admits one opener at a
 * time (EBUSY). Nothing later checks privilege, so the descriptor may go to a
 * process that has none. Sampling stops when the last descriptor and the last
 * mapping are gone.
 *
 * The interface grows by new ioctls, record types, flags and trailing parts of
 * records. Anything else changes OPROFILE_ABI_VERSION. Reserved fields and
 * unknown flags must be zero (EINVAL). Layouts are the same for 32-bit callers.
 */
#ifndef OPROFILE_UAPI_H
#define OPROFILE_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define OPROFILE_DEVICE "/dev/oprofile/device"
#define OPROFILE_ABI_VERSION 1

/* ---- Control ---- */

/* Loaded with timer=1: counters are not to be used. */
#define OPROFILE_INFO_TIMER_ONLY 0x1

struct oprofile_info {
	__u32 version; /* OPROFILE_ABI_VERSION; first in every version */
	__u32 flags; /* OPROFILE_INFO_* */
	__u32 cpus; /* every CPU's number is below this */
	__u32 rings; /* how many CPUs have a ring; it only grows */
	__u32 cookie_slots; /* see struct oprofile_file */
	__u32 failed_event; /* 1 + the index of what failed the last START, or 0
			     */
	__u32 setup_flags; /* the OPROFILE_SETUP_* that the module knows */
	__u32 reserved[1];
};

#define OPROFILE_RING_MAX_BYTES (1U << 28)

#define OPROFILE_SETUP_STACKS 0x1 /* see struct oprofile_stack */

struct oprofile_setup {
	__u32 ring_bytes; /* a power of two, from one page to the maximum */
	__u32 watermark_bytes; /* from 1 to 7/8 of ring_bytes */
	__u32 flags; /* OPROFILE_SETUP_* */
	__u32 reserved[5];
};

enum oprofile_event_type {
	/* One sample per CPU at a random moment of each @period nanoseconds. */
	OPROFILE_EVENT_TIMER = 1,
	/* One sample each time that a perf counter has counted @period. */
	OPROFILE_EVENT_COUNTER = 2,
	/*
	 * The time for which threads are off the CPUs, in about one sample per
	 * CPU and @period nanoseconds at most: see struct oprofile_wait. It has
	 * the timer's limits, and needs OPROFILE_SETUP_STACKS.
	 */
	OPROFILE_EVENT_WAITS = 3,
};

#define OPROFILE_TIMER_MIN_PERIOD_NS 10000ULL
#define OPROFILE_TIMER_MAX_PERIOD_NS 4000000000ULL
/* Software events have no minimum, but that their clocks have the timer's. */
#define OPROFILE_HARDWARE_MIN_PERIOD 100ULL

#define OPROFILE_MAX_COUNTERS 4
#define OPROFILE_COUNTER_CPUS 1024
#define OPROFILE_COUNTER_EVERYWHERE 0x1 /* whatever @cpus says */

/* A software event, or one of a CPU's own PMU; others give EOPNOTSUPP. */
struct oprofile_counter {
	__u32 flags; /* OPROFILE_COUNTER_* */
	__u32 type; /* this and the configs are struct perf_event_attr's */
	__u64 config, config1, config2;
	__u64 cpus[OPROFILE_COUNTER_CPUS / 64]; /* bit N % 64 of word N / 64 */
};

/* Which code an event samples. At least one is needed. */
#define OPROFILE_EVENT_KERNEL 0x1
#define OPROFILE_EVENT_USER 0x2

struct oprofile_event {
	__u32 type; /* enum oprofile_event_type; others give EOPNOTSUPP */
	__u32 flags; /* OPROFILE_EVENT_* */
	__u64 period;
	/*
	 * Zero but for a counter. Then the address of an array of struct
	 * oprofile_counter, of which each CPU uses the first that names it.
	 */
	__u64 counters;
	__u32 nr_counters; /* up to OPROFILE_MAX_COUNTERS */
	__u32 reserved[5];
};

#define OPROFILE_MAX_EVENTS 16

/* Only find out whether the counters would start. */
#define OPROFILE_START_TRIAL 0x1

struct oprofile_start {
	__u32 nr_events; /* at least one; one timer and one WAITS at most */
	__u32 flags; /* OPROFILE_START_* */
	__u32 reserved[6];
	struct oprofile_event events[OPROFILE_MAX_EVENTS];
};

struct oprofile_sync {
	/*
	 * Time for which the kernel throttled a counter or left it off the PMU:
	 * summed over counters and CPUs, since open(). While sampling, it may
	 * be a second behind.
	 */
	__u64 throttled_ns;
	__u64 reserved[3];
};

/* ---- Rings ---- */

enum oprofile_loss {
	OPROFILE_LOST_OVERFLOW, /* the ring, or the stage before it, was full */
	OPROFILE_LOST_NO_REGS, /* the interrupt did not say where it struck */
	OPROFILE_LOST_WAITER, /* no room to time one more waiting thread */
	OPROFILE_LOSS_SLOTS = 8 /* room for more causes: add up all of them */
};

/* Totals since open(). Always: taken == samples before head + all of lost[]. */
struct oprofile_ledger {
	__u64 head; /* bytes ever written to the ring */
	__u64 taken;
	__u64 lost[OPROFILE_LOSS_SLOTS];
	/* Time for which the CPU took no interrupt and so no sample was taken.
	 */
	__u64 missed_ns;
};

/*
 * A CPU has a ring from when it is first online during sampling until the
 * device is closed. To map it: MAP_SHARED, one page plus ring_bytes, at offset
 * cpu * page size (ENXIO if it has none yet). The first page is this struct;
 * the byte at position P is at P % ring_bytes in the rest.
 *
 * To drain it: read @sequence (acquire), copy @ledger, and repeat if @sequence
 * was odd or has changed; read the records from @tail to ledger.head; store
 * that head in @tail (release).
 *
 * The module reads nothing here but @tail, and a false one only loses samples.
 */
struct oprofile_ring {
	__u32 sequence;
	__u32 reserved;
	struct oprofile_ledger ledger;
	__u64 padding[20]; /* gives @tail a cache line of its own */
	__u64 tail;
};

enum oprofile_record_type {
	OPROFILE_RECORD_PADDING = 1, /* fills the ring's end: no record wraps */
	OPROFILE_RECORD_SAMPLE = 2,
};

/* Starts every record. Skip unknown types, and unknown bytes at the end. */
struct oprofile_record {
	__u32 type; /* enum oprofile_record_type */
	__u32 size; /* of the whole record; a multiple of 8 */
};

/* What was running, which decides the meaning of a sample's offset. */
enum oprofile_code {
	OPROFILE_CODE_UNRESOLVED, /* user code of unknown kind: its address */
	OPROFILE_CODE_FILE, /* offset in the file that the image cookie names */
	OPROFILE_CODE_ANONYMOUS, /* the address */
	OPROFILE_CODE_VDSO, /* offset from the vDSO's start */
	OPROFILE_CODE_KERNEL, /* the address */
};

#define OPROFILE_SAMPLE_KERNEL_THREAD 0x1
#define OPROFILE_SAMPLE_IDLE 0x2 /* the idle task, which is a kernel thread */
/* An exiting task that has given up its memory: it may have no application. */
#define OPROFILE_SAMPLE_NO_MM 0x4
#define OPROFILE_SAMPLE_32BIT                           \
	0x8 /* 32-bit user code, with a vDSO of its own \
	     */

/* The address map was locked, so anonymous code comes without a neighbour. */
#define OPROFILE_SAMPLE_MAP_BUSY 0x10
#define OPROFILE_SAMPLE_BESIDE_CODE 0x20 /* the neighbour is executable */
#define OPROFILE_SAMPLE_STACK 0x40 /* a struct oprofile_stack follows */
#define OPROFILE_SAMPLE_WAIT \
	0x80 /* a struct oprofile_wait follows, before that */

/* Times are CLOCK_MONOTONIC; times and ids are the initial namespaces'. */
struct oprofile_sample {
	struct oprofile_record record;
	__u64 time_ns;
	__u64 offset; /* see enum oprofile_code */
	__u64 image; /* the cookie of the file or of the neighbour, or 0 */
	__u64 application; /* the executable's cookie, or 0 */
	__u64 thread_start_ns;
	__u64 process_start_ns; /* may be 0 once the thread has been reaped */
	__u64 cgroup; /* id in the unified hierarchy */
	__u32 tid;
	__u32 tgid;
	__u32 parent_tgid; /* 0 once the thread has been reaped */
	__u32 exec_id; /* changes each time that the process runs a new program
			*/
	__u32 neighbour_page; /* its index in the file */
	__u8 event; /* index in oprofile_start.events */
	__u8 code; /* enum oprofile_code */
	__u16 flags; /* OPROFILE_SAMPLE_* */
	char comm[16]; /* ends with a NUL */
	/*
	 * Anonymous code may be a file's text, moved onto other pages. Its
	 * neighbour is the nearest mapped page of the file that it could be
	 * from; only the file's segments can tell whether it is.
	 */
	__u64 neighbour_address;
};

/* ---- Waits ---- */

/*
 * A wait is sampled when it ends, or by OPROFILE_IOC_WAITS, at the place where
 * the thread left the CPU. The sample's time is the end of what it covers.
 */
struct oprofile_wait {
	__u64 began_ns;
	__u64 woken_ns; /* from then on, the thread lacked only a CPU */
	/*
	 * What the parts before and after that stand for: their own lengths, or
	 * those of many short waits. Either may be 0.
	 */
	__u64 blocked_ns, runnable_ns;
};

/* ---- Stacks ---- */

/* Limits for one sample. */
#define OPROFILE_STACK_BYTES (1U << 19) /* all that follows the sample */
#define OPROFILE_STACK_REGISTERS 32
#define OPROFILE_STACK_PIECES 128

#define OPROFILE_STACK_KERNEL_SHORT 0x1 /* the callers go on, unknown */
#define OPROFILE_STACK_32BIT 0x2 /* of the user registers */
#define OPROFILE_STACK_SWITCHING 0x4 /* no user memory could be read */

/*
 * After this come, in this order:
 * - a __u64 for each caller in the kernel, innermost first;
 * - a __u64 for each user register, by DWARF's numbers. There are none if the
 *   callers are short, or the thread has no user stack: it is the kernel's, or
 *   in exit or exec has given up its memory;
 * - the pieces of the user stack, which do not overlap.
 *
 * A sample comes without pieces if they would leave less than an eighth of the
 * ring free, or for a long wait a sixteenth; and without any of this if too
 * many wait on the stage.
 */
struct oprofile_stack {
	__u16 flags; /* OPROFILE_STACK_* */
	__u16 nr_callers;
	__u16 nr_registers;
	__u16 nr_pieces;
	__u64 user_pc;
};

/* The bytes follow. */
struct oprofile_piece {
	__u64 address;
	__u64 bytes; /* a multiple of 8 */
};

/* ---- Cookies ---- */

#define OPROFILE_FILE_DELETED \
	0x1 /* @path no longer leads to it, or never did */
#define OPROFILE_PATH_BYTES 4096

/*
 * A cookie stands for one version of one file. It is never 0, and never given
 * to anything else while the device is open; one file may get several.
 *
 * NEXT_FILE hands each cookie over once, and has it ready before any sample
 * with it is in a ring. So: copy the ledgers, call NEXT_FILE until EAGAIN, and
 * then read the records. A cookie retires the earlier one that is equal to it
 * modulo cookie_slots, though samples with that one may still be in the rings.
 * Take the size of the file from lseek(): before Linux 6.7, fstat() on an
 * overlay describes the copy that has replaced it.
 */
struct oprofile_file {
	__u64 cookie;
	__s32 fd; /* read-only, close-on-exec and the caller's; or -1 */
	__u32 error; /* why not: ESTALE if it has changed since the sample */
	__u32 flags; /* OPROFILE_FILE_* */
	__u32 reserved[3];
	char path[OPROFILE_PATH_BYTES]; /* only a label; ends with a NUL */
};

/* ---- Kernel symbols ---- */

/*
 * SYMBOL describes @address as "NAME+0xOFFSET/0xSIZE", with " [MODULE]" after
 * it where that applies, or as a number if no symbol holds it. An @address of 0
 * is first replaced by that of a function of the kernel itself.
 */
struct oprofile_symbol {
	__u64 address;
	char text[1016]; /* ends with a NUL */
};

/* ---- ioctls ---- */

#define OPROFILE_IOC_TYPE 0xB9

#define OPROFILE_IOC_INFO _IOR(OPROFILE_IOC_TYPE, 0x40, struct oprofile_info)
/* Once, before START (EBUSY after that). */
#define OPROFILE_IOC_SETUP _IOW(OPROFILE_IOC_TYPE, 0x41, struct oprofile_setup)
/*
 * ENXIO before SETUP; EBUSY while sampling; EPERM for a counter with timer=1. A
 * counter that will not open gives perf_event_open()'s error: see failed_event.
 */
#define OPROFILE_IOC_START _IOW(OPROFILE_IOC_TYPE, 0x42, struct oprofile_start)
/* Returns when the last sample is in its ring. Harmless when stopped. */
#define OPROFILE_IOC_STOP _IO(OPROFILE_IOC_TYPE, 0x43)
/* EAGAIN if no cookie is waiting. After EMFILE the cookie still waits. */
#define OPROFILE_IOC_NEXT_FILE \
	_IOR(OPROFILE_IOC_TYPE, 0x44, struct oprofile_file)
#define OPROFILE_IOC_SYMBOL \
	_IOWR(OPROFILE_IOC_TYPE, 0x45, struct oprofile_symbol)
/* Returns when every sample taken before the call is in its ring's ledger. */
#define OPROFILE_IOC_SYNC _IOR(OPROFILE_IOC_TYPE, 0x46, struct oprofile_sync)
/*
 * Samples what has passed of each wait that is in progress and began before the
 * given time; the rest of it is left for later samples. After EAGAIN, drain the
 * rings and repeat with the same time. STOP drops the waits in progress, so
 * call this first. Harmless unless waits are being sampled.
 */
#define OPROFILE_IOC_WAITS _IOW(OPROFILE_IOC_TYPE, 0x47, __u64)
/*
 * Retires a cookie that has been handed over, so that the next sample in its
 * file makes a new one. Harmless for any other number.
 */
#define OPROFILE_IOC_FORGET _IOW(OPROFILE_IOC_TYPE, 0x48, __u64)
/*
 * Returns 1 if there has been news since the last call, else 0. News is a
 * sample of which /proc can tell more only while its thread lives: one in
 * anonymous code, or a user thread's first with its name and program, and now
 * and then another. If the argument is 1 rather than 0, news makes poll() give
 * POLLIN until the next call. Call this before copying the ledgers.
 */
#define OPROFILE_IOC_NEWS _IO(OPROFILE_IOC_TYPE, 0x49)

#endif
