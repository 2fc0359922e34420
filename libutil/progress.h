/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One line on standard error, which says what a program is doing once it has
 * taken a second. A thread draws it, so it also moves during a wait or a sort.
 * Any code may say how far it is; nothing is shown unless main() has asked.
 */
#ifndef LIBUTIL_PROGRESS_H
#define LIBUTIL_PROGRESS_H

#include <stdint.h>
#include <stdio.h>

/**
 * Show progress from now until the exit, if standard error is a terminal and
 * while the job is in its foreground. Call it once, and never before giving up
 * privilege, which the thread would keep. A child of fork() shows none.
 *
 * It replaces stdout and stderr by streams that clear the line before they
 * write. Output into a pipe ends the progress, as a pager may have the screen.
 */
void op_progress_begin(const char *program);

/** Clear the line, and show it no more. */
void op_progress_end(void);

/** What is being done from now on, such as "sorting". @doing must last. */
void op_progress_stage(const char *doing);

/** How far the stage is, in any unit. */
void op_progress_count(uint64_t done, uint64_t total);

/** fileno(), which does not know the streams that were replaced. */
int op_stream_fd(FILE *stream);

#endif
