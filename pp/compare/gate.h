/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the second side of a comparison is slower; doc/slow.md has the rules.
 */
#ifndef PP_COMPARE_GATE_H
#define PP_COMPARE_GATE_H

#include "pp/compare/comparison.h"

/**
 * Set the verdict of the finished @comparison, and blame the functions at
 * fault. It is an error if the samples can show neither that nor the opposite.
 * A pass that the noise leaves in doubt gets a warning.
 */
OP_MUST_CHECK struct op_error *
pp_gate_judge(struct pp_comparison *comparison, double limit_percent,
	      const struct op_warnings *warnings);

/** Waiting for a CPU is up to the machine, so it counts only if it is alone. */
bool pp_gate_judges(const struct pp_comparison *comparison,
		    const struct pp_meter *meter);

#endif
