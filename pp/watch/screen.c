/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/watch/screen.h"

#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>

#include "libutil/text.h"
#include "pp/format/fit.h"

/*
 * The second screen, with no cursor and no wrapping; and back. After a resize,
 * tmux would let what is left on it spill into the first.
 */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[H\033[J\033[?7h\033[?25h\033[?1049l"
#define BEGIN_ROW "\033[%zu;1H\033[K"
#define CLEAR_REST "\033[J"

/* Beside a report, notes get one row in so many. */
#define NOTES_SHARE 4

bool pp_screen_exists(void)
{
	const char *type = getenv("TERM");

	return isatty(STDOUT_FILENO) && type && *type &&
	       !op_text_equal(type, "dumb");
}

static struct winsize size_now(void)
{
	struct winsize size = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	size.ws_row = size.ws_row ?: 24;
	size.ws_col = size.ws_col ?: 80;
	return size;
}

size_t pp_screen_columns(void)
{
	return size_now().ws_col;
}

static bool is_in_front(int fd)
{
	return tcgetpgrp(fd) == getpgrp();
}

/* In the background, the keys are another program's. */
static void take_keys(struct pp_screen *screen)
{
	if (!is_in_front(STDIN_FILENO) ||
	    (!screen->has_keys && tcgetattr(STDIN_FILENO, &screen->before) < 0))
		return;

	struct termios single = screen->before;
	single.c_lflag &= ~(ICANON | ECHO);
	single.c_cc[VMIN] = 1;
	single.c_cc[VTIME] = 0;
	screen->has_keys = tcsetattr(STDIN_FILENO, TCSANOW, &single) == 0;
}

bool pp_screen_enter(struct pp_screen *screen)
{
	if (is_in_front(STDOUT_FILENO))
		screen->was_in_front = true;
	else if (screen->was_in_front)
		return false;
	take_keys(screen);
	if (!screen->entered)
		fputs(ENTER, stdout);
	fflush(stdout);
	screen->entered = true;
	return true;
}

void pp_screen_leave(struct pp_screen *screen)
{
	if (screen->entered)
		fputs(LEAVE, stdout);
	fflush(stdout);
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &screen->before);
	screen->entered = screen->has_keys = false;
}

static const char *next_line(const char *text)
{
	text = strchrnul(text, '\n');
	return text + (*text == '\n');
}

/* Write a row's worth of @text, up to a space if it can, and return the rest.
 */
static const char *wrap(FILE *out, const char *text, size_t columns)
{
	const char *end = text;

	pp_fit_start(NULL, &end, columns);
	if (!*end || *end == '\n' || end == text) {
		pp_fit_start(out, &text, columns);
		return next_line(text);
	}

	const char *space = memrchr(text, ' ', end - text + 1);
	OP_AUTO(free) char *row = strndup(text, (space ?: end) - text);
	pp_fit_start(out, &(const char *){ row ?: "" }, columns);
	return space ? space + 1 : end;
}

void pp_screen_draw(const char *report, const char *notes)
{
	const struct winsize size = size_now();
	size_t rows = size.ws_row, note_rows = 0, row = 1;

	for (const char *at = notes; *at && note_rows < rows / NOTES_SHARE;
	     note_rows++)
		at = wrap(NULL, at, size.ws_col);
	for (; *report && row <= rows - note_rows; report = next_line(report)) {
		printf(BEGIN_ROW, row++);
		pp_fit_line(stdout, report, size.ws_col);
	}
	while (*notes && row <= rows) {
		printf(BEGIN_ROW, row++);
		notes = wrap(stdout, notes, size.ws_col);
	}
	if (row <= rows)
		printf(BEGIN_ROW CLEAR_REST, row);
	fflush(stdout);
}
