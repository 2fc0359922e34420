/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the classic text layouts of all the tools share. */
#ifndef PP_FORMAT_CLASSIC_H
#define PP_FORMAT_CLASSIC_H

#include "pp/model/columns.h"

/** @part as a percentage of @whole, 7 wide. The result may be in @buffer. */
const char *pp_classic_percent(uint64_t part, uint64_t whole,
			       char buffer[PP_LABEL_SIZE]);

/** The lines that describe the CPU, the events and the columns on @axis. */
void pp_classic_preamble(FILE *out, const struct pp_profile *profile,
			 const struct pp_axis *axis);

/** What takes its place on a screen, for one session that is narrowed. */
void pp_classic_heading(FILE *out, const struct pp_profile *profile,
			const struct pp_axis *axis);

/** The preamble's last lines: labels, and the time that a window covers. */
void pp_classic_sessions(FILE *out, const struct pp_profile *profile,
			 bool baseline);

/** @count of @column as text: in seconds, if @profile is in time. */
const char *pp_classic_count(const struct pp_profile *profile,
			     const struct pp_column *column, uint64_t count,
			     char buffer[PP_LABEL_SIZE]);

/** What those are, as a title. */
const char *pp_classic_unit(const struct pp_profile *profile,
			    const struct pp_column *column);

/** By how much such a column is wider than one of samples. */
int pp_classic_excess(const struct pp_profile *profile,
		      const struct pp_column *column);

#endif
