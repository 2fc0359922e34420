/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows one perf map or jitdump as it grows or is written anew. */
#ifndef DAEMON_JIT_FEED_H
#define DAEMON_JIT_FEED_H

#include <sys/stat.h>

#include "daemon/jit/calendar.h"
#include "daemon/jit/parse.h"

/** Set the first three, and zero the rest. A copy is a point to go back to. */
struct opd_feed {
	opd_jit_parse *parse;
	const struct opd_calendar *calendar;
	uint64_t since_ns; /* anything older is another program's */

	struct opd_jit_parser parser;
	struct stat status; /* at the last look */
	uint64_t origin; /* where the part that this program wrote begins */
	uint64_t offset; /* of what is yet to be parsed */
	uint64_t latest; /* where the last change that was seen begins */
	uint64_t mark, mark_hash; /* the bytes before @mark tell a rewrite */
	uint64_t complete_ns; /* all that happened until then has been read */
	uint64_t written_ns; /* when the file was last seen to have changed */
	bool behind; /* there is more to read */
};

/** Add to @codes what is new in the next window of the file @fd. */
void opd_feed_read(struct opd_feed *feed, int fd, struct odb_bytes *codes);

/** Read all that the program has written once more. */
void opd_feed_rewind(struct opd_feed *feed);

/** What is written after @exec_ns is the next program's, even if it is read. */
void opd_feed_hand_over(struct opd_feed *feed, uint64_t exec_ns);

/** Whether the file @fd was surely last changed before @time_ns. */
bool opd_file_predates(int fd, uint64_t time_ns);

/** Add to @codes that the rest of the file will not be read. */
void opd_feed_cut(const struct opd_feed *feed, struct odb_bytes *codes);

#endif
