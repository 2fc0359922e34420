/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Errors that say what went wrong and what to do about it. NULL is success. */
#ifndef LIBUTIL_ERROR_H
#define LIBUTIL_ERROR_H

#include "libutil/macros.h"

struct op_error {
	int code; /* an errno value, or 0 */
	char *cause;
	char *remedy; /* may be NULL */
};

/**
 * A new error that the caller owns; never NULL. A non-zero @code adds its
 * strerror() to the cause. @remedy is copied, and may be NULL.
 */
OP_MUST_CHECK struct op_error *op_error_new(int code, const char *remedy,
					    const char *format, ...)
	OP_PRINTF(3) __attribute__((returns_nonnull));

/** "Out of memory", which needs none. */
OP_MUST_CHECK struct op_error *op_error_nomem(void)
	__attribute__((returns_nonnull));

/** Put what the caller knows before the cause of @err. NULL stays NULL. */
OP_MUST_CHECK struct op_error *op_error_wrap(struct op_error *err,
					     const char *format, ...)
	OP_PRINTF(2);

/** Replace the remedy of @err. NULL stays NULL. */
OP_MUST_CHECK struct op_error *op_error_advise(struct op_error *err,
					       const char *format, ...)
	OP_PRINTF(2);

/** Give @err a @code without adding to its cause. NULL stays NULL. */
OP_MUST_CHECK struct op_error *op_error_mark(struct op_error *err, int code);

/**
 * Write "PREFIX: CAUSE; REMEDY" as one line, control characters escaped.
 * @prefix may be NULL.
 */
void op_error_print(FILE *out, const char *prefix, const struct op_error *err);

/** For main(): print and free @err, if any, and return the exit status. */
int op_error_exit_status(const char *program, struct op_error *err);

/** NULL is allowed. */
void op_error_free(struct op_error *err);
OP_DEFINE_AUTO(struct op_error, op_error_free)

/** Return the error of @call from the calling function, if there is one. */
#define OP_TRY(call)                               \
	do {                                       \
		struct op_error *failed_ = (call); \
		if (failed_)                       \
			return failed_;            \
	} while (0)

/** Where a library sends the faults that it can carry on after. */
struct op_warnings {
	void (*receive)(void *context, const struct op_error *warning);
	void *context;
};

/** Pass @warning to @to, and free it. Either may be NULL. */
void op_warn(const struct op_warnings *to, struct op_error *warning);

/** For main(): warnings that go to standard error, after @prefix. */
struct op_warnings op_warnings_to_stderr(const char *prefix);

#endif
