/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How fast the recorder takes samples, and what it costs the machine. */
#ifndef DAEMON_USAGE_H
#define DAEMON_USAGE_H

#include <stdint.h>
#include <stdio.h>

struct opd_usage_point {
	uint64_t time_ns, cpu_ns, taken;
};

/** All zero has measured nothing yet. */
struct opd_usage {
	uint64_t
		committed; /* samples taken, in all sessions; the caller adds */
	struct opd_usage_point older, newer, latest;
};

/** Measure. @pending samples have been taken and are not committed. */
void opd_usage_note(struct opd_usage *usage, uint64_t pending);

/** The same, and let the rates begin here. */
void opd_usage_restart(struct opd_usage *usage, uint64_t pending);

/** Write the lines of a reply to OP_VERB_STATUS. */
void opd_usage_print(FILE *out, const struct opd_usage *usage);

#endif
