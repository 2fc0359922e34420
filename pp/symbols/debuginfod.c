// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdebuginfod brings libcurl and some thirty other libraries, so it is loaded
 * at the first request.
 */
#include "pp/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef HAVE_ELFUTILS_DEBUGINFOD_H
#include <elfutils/debuginfod.h>
#endif

#include "libutil/text.h"

struct request {
	const char *function; /* of libdebuginfod */
	const struct op_identity *id;
	const char *source; /* its name, if one is sought */
	time_t deadline; /* for a server to begin its answer */
};

/* A fact of the whole run, in memory that the workers share. */
static atomic_bool *given_up;

static const char *servers(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS");

	return urls && urls[strspn(urls, " ")] ? urls : NULL;
}

void pp_debuginfod_prepare(void)
{
	static atomic_bool unshared;

	if (given_up || !servers())
		return;

	void *shared = mmap(NULL, sizeof(*given_up), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	given_up = shared == MAP_FAILED ? &unshared : shared;
}

#ifdef HAVE_ELFUTILS_DEBUGINFOD_H

#define TIMEOUT_S 10

#define CALL(name, function) ((__typeof__(name) *)dlsym(library, function))
#define LOADED(name) CALL(name, #name)

static void *library;

/* The library's own timeout does not cover a connection that hangs. */
static int is_overdue(debuginfod_client *client, long done, long total)
{
	const struct request *request =
		LOADED(debuginfod_get_user_data)(client);

	(void)done, (void)total;
	return !LOADED(debuginfod_get_url)(client) && request->deadline &&
	       time(NULL) > request->deadline;
}

/* By itself the library waits 90 seconds, three times over. */
static time_t set_deadline(void)
{
	OP_AUTO(free) char *usual = op_format("%d", TIMEOUT_S);
	uint64_t seconds;

	setenv("DEBUGINFOD_RETRY_LIMIT", "0", 0);
	setenv("DEBUGINFOD_TIMEOUT", usual ?: "", 0);
	if (!op_parse_u64(getenv("DEBUGINFOD_TIMEOUT") ?: "", 10, &seconds) ||
	    !seconds || seconds > INT32_MAX)
		return 0;
	return time(NULL) + (time_t)seconds + 2;
}

/* Returns a descriptor or -errno. */
static int ask(debuginfod_client *client, struct request *request, char **path)
{
	const struct op_identity *id = request->id;

	request->deadline = set_deadline();
	LOADED(debuginfod_set_user_data)(client, request);
	LOADED(debuginfod_set_progressfn)(client, is_overdue);

	int fd = request->source ?
			 CALL(debuginfod_find_source, request->function)(
				 client, id->build_id, id->build_id_size,
				 request->source, path) :
			 CALL(debuginfod_find_debuginfo, request->function)(
				 client, id->build_id, id->build_id_size, path);
	return fd < 0 && is_overdue(client, 0, 0) ? -ETIMEDOUT : fd;
}

static struct op_error *fetch(struct request *request, char **path)
{
	library = library ?: dlopen("libdebuginfod.so.1", RTLD_LAZY);
	if (!library || !LOADED(debuginfod_get_url))
		return op_error_new(0, "on Debian, install libdebuginfod1",
				    "cannot load libdebuginfod.so.1");

	debuginfod_client *client = LOADED(debuginfod_begin)();
	if (!client)
		return op_error_nomem();

	OP_AUTO(close) int fd = ask(client, request, path);
	LOADED(debuginfod_end)(client);
	if (fd >= 0 || fd == -ENOENT || fd == -EFBIG)
		return NULL;
	return op_error_new(
		-fd,
		"check or unset DEBUGINFOD_URLS, or raise DEBUGINFOD_TIMEOUT",
		"cannot fetch from %s", servers());
}

#else

static struct op_error *fetch(struct request *request, char **path)
{
	(void)request, (void)path;
	return op_error_new(0, "build again with libdebuginfod-dev installed",
			    "this build cannot use DEBUGINFOD_URLS");
}

#endif

static char *find(struct request request, const struct op_warnings *warnings)
{
	char *path = NULL;

	pp_debuginfod_prepare();
	if (!given_up || *given_up || !request.id->build_id_size)
		return NULL;

	OP_AUTO(op_error_free) struct op_error *err = fetch(&request, &path);
	if (err && !atomic_exchange(given_up, true))
		op_warn(warnings, OP_MOVE(err));
	return path;
}

char *pp_debuginfod_debug_file(const struct op_identity *id,
			       const struct op_warnings *warnings)
{
	return find((struct request){ "debuginfod_find_debuginfo", id, NULL,
				      0 },
		    warnings);
}

char *pp_debuginfod_executable(const struct op_identity *id,
			       const struct op_warnings *warnings)
{
	return find((struct request){ "debuginfod_find_executable", id, NULL,
				      0 },
		    warnings);
}

char *pp_debuginfod_source(const struct op_identity *id, const char *name,
			   const struct op_warnings *warnings)
{
	/* The protocol has no form for a relative name. */
	if (name[0] != '/')
		return NULL;
	return find((struct request){ "debuginfod_find_source", id, name, 0 },
		    warnings);
}
