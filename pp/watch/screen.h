/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The terminal of standard output, taken over as a whole. */
#ifndef PP_WATCH_SCREEN_H
#define PP_WATCH_SCREEN_H

#include <stdbool.h>
#include <termios.h>

#include "libutil/macros.h"

/** All zero is one that has not been entered. */
struct pp_screen {
	bool entered, was_in_front;
	bool has_keys; /* standard input gives them one by one */
	struct termios before;
};

/** Whether standard output is a terminal that can place its cursor. */
bool pp_screen_exists(void);

size_t pp_screen_columns(void);

/**
 * Each may be repeated. Leaving puts everything back as it was. A job that has
 * been put in the background does not enter, and gets false.
 */
bool pp_screen_enter(struct pp_screen *screen);
void pp_screen_leave(struct pp_screen *screen);

/** Show as much as fits of @report, and below it @notes, whose lines wrap. */
void pp_screen_draw(const char *report, const char *notes);

#endif
