/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a session: a snapshot of one commit, which stays whole whatever the
 * writer does afterwards. It needs no lock. Damage costs a warning that names
 * the file, and only what was damaged. An id whose record is lost gets a
 * placeholder that has nothing but that id.
 */
#ifndef LIBDB_SESSION_H
#define LIBDB_SESSION_H

#include "libdb/entries.h"
#include "libdb/records.h"
#include "libutil/tally.h"
#include "libutil/vec.h"

struct odb_classic_layout;
struct odb_session;

/** All that a session holds but its counts. It lives as long as the session. */
struct odb_tables {
	struct odb_ledger ledger;
	/* By ascending id, which may have gaps. */
	OP_VEC(const struct odb_image *) images;
	OP_VEC(const struct odb_event *) events;
	OP_VEC(const struct odb_thread *) threads;
	OP_VEC(const struct odb_interval *) intervals;
	OP_VEC(const struct odb_label *) labels; /* by key */
	OP_VEC(const struct odb_mark *) marks; /* as they were put */
};

/**
 * Open the session whose own directory is @path, such as DIR/samples/current.
 * The error's code is ENOENT if there is no session there. @warnings may be
 * NULL, and must otherwise outlive the session.
 */
OP_MUST_CHECK struct op_error *
odb_session_open(const char *path, const struct op_warnings *warnings,
		 struct odb_session **ret);

/**
 * Likewise, but only its classic files. Without @abi, the session directory's
 * abi file tells their layout.
 */
OP_MUST_CHECK struct op_error *
odb_session_open_classic(const char *path, const struct odb_classic_layout *abi,
			 const struct op_warnings *warnings,
			 struct odb_session **ret);

struct odb_folder;

/** The same for the session in @folder, without its classic files. */
OP_MUST_CHECK struct op_error *
odb_session_open_folder(const struct odb_folder *folder,
			const struct op_warnings *warnings,
			struct odb_session **ret);

/** NULL is allowed. */
void odb_session_close(struct odb_session *session);
OP_DEFINE_AUTO(struct odb_session, odb_session_close)

const struct odb_tables *odb_session_tables(const struct odb_session *session);

/** Whether all its files are classic ones. */
bool odb_session_is_classic(const struct odb_session *session);

/** The image that a frame names; never NULL, but perhaps ODB_IMAGE_UNKNOWN. */
const struct odb_image *odb_session_image(const struct odb_session *session,
					  uint64_t id);

/**
 * The counts of one image, event, application, thread and time span. The
 * records live as long as the session; the rest, only during the visit.
 */
struct odb_group {
	enum odb_counts_kind kind;
	uint64_t start_ms, end_ms;
	unsigned int separate; /* enum op_separate, as set while recording */
	const struct odb_image *image; /* for stacks, the application */
	const struct odb_image *callee; /* for arcs; else NULL */
	const struct odb_image *application;
	const struct odb_event *event;
	const struct odb_thread *thread; /* NULL: all of them */
	uint32_t cpu; /* or ODB_ALL_CPUS */
	/*
	 * For stacks: node N is frames[N - 1], and every key is a node. Groups
	 * with the same @tree number their nodes alike.
	 */
	const struct odb_frame *frames;
	size_t frame_count;
	uint64_t tree;
	const char *classic_file; /* the path of the one it is from, or NULL */
	/* The encoded counts; see odb_group_next(). */
	struct odb_entries entries;
};

/** Take the next count of @group, by ascending key. False at the end. */
bool odb_group_next(struct odb_group *group, struct op_count *ret);

/** A time, in which 0 is no bound. */
struct odb_span {
	uint64_t start_ms, end_ms;
};

/** From the start of its first interval to the end of its last; or all zero. */
struct odb_span odb_session_span(const struct odb_session *session);

/**
 * Let scans visit only the spans whose middle is in @window, so that adjacent
 * windows add up to the whole. *@covered is the time that this comes to, and
 * the session's intervals are cut to it. Call it once.
 */
OP_MUST_CHECK struct op_error *odb_session_narrow(struct odb_session *session,
						  struct odb_span window,
						  struct odb_span *covered);

/** If its window, or else all of it, has expired samples: up to when. Or 0. */
uint64_t odb_session_expired_ms(const struct odb_session *session);

/** Whether @group is in the window of @session, if it has one. */
bool odb_session_covers(const struct odb_session *session,
			const struct odb_group *group);

struct odb_scan {
	unsigned int kinds; /* 1 << enum odb_counts_kind, for each one wanted */
	/* Only the spans that overlap this time; 0 is no bound. */
	uint64_t since_ms, until_ms;
	bool whole; /* also what odb_session_narrow() has left out */
	/** An error ends the scan, which returns it. */
	struct op_error *(*visit)(void *context, struct odb_group *group);
	void *context;
};

/** Visit each group that @scan asks for. Each fault is warned of only once. */
OP_MUST_CHECK struct op_error *odb_session_scan(struct odb_session *session,
						const struct odb_scan *scan);

#endif
