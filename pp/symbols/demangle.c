/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/demangle.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "libutil/text.h"
#include "pp/symbols/plt.h"
#include "pp/symbols/shorten.h"

#define SIZE_LIMIT 65536
/* A sound name takes microseconds. Each overrun halves the limit. */
#define FIRST_LIMIT_US 200000
#define LAST_LIMIT_US 2000

/*
 * Back-references let a short name stand for an endless text, or for endless
 * work that prints nothing. libiberty bounds only its depth, and cannot be told
 * to stop; but its callback forms keep their state on the stack, so a jump can.
 */
static struct {
	sigjmp_buf escape;
	volatile sig_atomic_t running, limit_us;
	size_t length;
	char text[SIZE_LIMIT];
} attempt;

static void append(const char *part, size_t length, void *context)
{
	(void)context;
	if (length >= SIZE_LIMIT - attempt.length)
		siglongjmp(attempt.escape, 1);
	memcpy(attempt.text + attempt.length, part, length);
	attempt.length += length;
}

static void run_out(int signal)
{
	(void)signal;
	if (!attempt.running)
		return;
	attempt.limit_us = OP_MAX(attempt.limit_us / 2, LAST_LIMIT_US);
	siglongjmp(attempt.escape, 1);
}

static void set_timer(int microseconds)
{
	struct itimerval timer = { .it_value.tv_usec = microseconds };

	setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

/* A legacy Rust name is a C++ name too, so Rust comes first. */
static bool try_languages(const char *name, int options)
{
	if (sigsetjmp(attempt.escape, 0))
		return false;
	attempt.running = true;
	attempt.length = 0;
	if (rust_demangle_callback(name, options, append, NULL))
		return true;
	attempt.length = 0;
	return cplus_demangle_v3_callback(name, options, append, NULL);
}

/* Text that lasts until the next call, or NULL. */
static char *demangle(const char *name, int options)
{
	if (!attempt.limit_us) {
		struct sigaction action = { .sa_handler = run_out,
					    .sa_flags = SA_NODEFER |
							SA_RESTART };

		sigaction(SIGVTALRM, &action, NULL);
		attempt.limit_us = FIRST_LIMIT_US;
	}
	set_timer(attempt.limit_us);

	bool done = try_languages(name, options);
	attempt.running = false;
	set_timer(0);
	attempt.text[attempt.length] = '\0';
	return done ? attempt.text : NULL;
}

static bool may_be_mangled(const char *name)
{
	return op_skip_prefix(name, "_Z") || op_skip_prefix(name, "_R") ||
	       op_skip_prefix(name, "_GLOBAL_");
}

/* A string that the caller frees, or NULL if the name stays as it is. */
static char *make_shown(const struct pp_symbol *symbol, enum pp_demangle style,
			int options)
{
	const char *name = symbol->name;
	if (style == PP_DEMANGLE_NONE || !may_be_mangled(name))
		return NULL;

	const char *suffix =
		op_has_suffix(name, PP_PLT_SUFFIX) ? PP_PLT_SUFFIX : "";
	OP_AUTO(free) char *bare = strndup(name, strlen(name) - strlen(suffix));
	char *plain = bare ? demangle(bare, options) : NULL;
	if (!plain)
		return NULL;
	if (style == PP_DEMANGLE_SMART) {
		if (!symbol->classic)
			pp_drop_abi_marks(plain);
		pp_shorten(plain);
	}
	return op_format("%s%s", plain, suffix);
}

const char *pp_symbol_shown(struct pp_symbol *symbol, enum pp_demangle style)
{
	if (!symbol->shown) {
		OP_AUTO(free)
		char *plain =
			make_shown(symbol, style, DMGL_PARAMS | DMGL_ANSI);

		symbol->shown = op_format("%s%s", plain ?: symbol->name,
					  symbol->inlined ? " [inlined]" : "");
	}
	return symbol->shown ?: symbol->name;
}

char *pp_symbol_plain(const struct pp_symbol *symbol, enum pp_demangle style)
{
	return make_shown(symbol, style, DMGL_ANSI) ?: strdup(symbol->name);
}
