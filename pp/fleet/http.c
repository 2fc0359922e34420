// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libcurl brings some thirty other libraries, which would double the time of a
 * small local report, so it is loaded at the first need.
 */
#include "pp/fleet/http.h"

#ifdef HAVE_CURL_CURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>

#include "libutil/text.h"

#define CONNECT_TIMEOUT_S 10
#define BUFFER_BYTES (256L << 10)

#define FUNCTIONS(each)                                                    \
	each(easy_init) each(easy_setopt) each(easy_perform)               \
		each(easy_getinfo) each(easy_strerror) each(easy_cleanup)  \
			each(mime_init) each(mime_addpart) each(mime_name) \
				each(mime_filename) each(mime_data)        \
					each(mime_free)
#define DECLARE(name) __typeof__(curl_##name) *(name);
#define LOOK_UP(name)                               \
	curl->name = dlsym(library, "curl_" #name); \
	found = found && curl->name;

struct curl {
	FUNCTIONS(DECLARE)
};

struct pp_http {
	const struct pp_address *address;
	struct curl curl;
	CURL *handle;
	char failure[CURL_ERROR_SIZE];
};

#define SET(http, option, value)                                              \
	((http)->curl.easy_setopt((http)->handle, CURLOPT_##option, value) == \
	 CURLE_OK)

static struct op_error *load(struct curl *curl)
{
	void *library = dlopen("libcurl.so.4", RTLD_LAZY) ?:
				dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
	bool found = true;

	if (!library)
		return op_error_new(0, "install it (on Debian, libcurl4)",
				    "a fleet needs libcurl: %s", dlerror());
	FUNCTIONS(LOOK_UP)
	return found ? NULL :
		       op_error_new(0, "upgrade it to 7.56 or later",
				    "libcurl is too old");
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
	struct odb_bytes *reply = context;

	odb_bytes_add(reply, data, size * count);
	return reply->failed ? 0 : size * count;
}

/* By default, certificates are verified and no redirection is followed. */
static bool configure(struct pp_http *http)
{
	const struct pp_address *address = http->address;
	long timeout_s = (long)OP_MIN(address->timeout_s, INT32_MAX / 1000);

	return SET(http, ERRORBUFFER, http->failure) &&
	       SET(http, WRITEFUNCTION, receive) &&
	       SET(http, BUFFERSIZE, BUFFER_BYTES) &&
	       SET(http, USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION) &&
	       SET(http, CONNECTTIMEOUT,
		   OP_MIN(timeout_s, CONNECT_TIMEOUT_S)) &&
	       SET(http, LOW_SPEED_LIMIT, 1L) &&
	       SET(http, LOW_SPEED_TIME, timeout_s) &&
	       SET(http, USERNAME, address->user) &&
	       SET(http, PASSWORD, address->password) &&
	       (!address->ca_file || SET(http, CAINFO, address->ca_file));
}

struct op_error *pp_http_open(const struct pp_address *address,
			      struct pp_http **ret)
{
	OP_AUTO(free) struct pp_http *http = calloc(1, sizeof(*http));
	if (!http)
		return op_error_nomem();

	http->address = address;
	OP_TRY(load(&http->curl));
	/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): load() set it */
	http->handle = http->curl.easy_init();
	if (!http->handle || !configure(http)) {
		pp_http_close(OP_MOVE(http));
		return op_error_new(0, NULL, "cannot set libcurl up");
	}
	*ret = OP_MOVE(http);
	return NULL;
}

static const char *data_of(struct odb_cursor bytes)
{
	return bytes.at ? (const char *)bytes.at : "";
}

static bool set_form(struct pp_http *http,
		     const struct pp_http_request *request, curl_mime *form)
{
	const struct curl *curl = &http->curl;

	for (size_t i = 0; i < request->part_count; i++) {
		const struct pp_http_part *part = &request->parts[i];
		curl_mimepart *file = curl->mime_addpart(form);

		if (!file || curl->mime_name(file, part->name) ||
		    curl->mime_filename(file, part->name) ||
		    curl->mime_data(file, data_of(part->bytes),
				    odb_cursor_left(&part->bytes)))
			return false;
	}
	return SET(http, MIMEPOST, form);
}

static bool set_body(struct pp_http *http, struct odb_cursor body)
{
	return SET(http, POSTFIELDSIZE_LARGE,
		   (curl_off_t)odb_cursor_left(&body)) &&
	       SET(http, POSTFIELDS, data_of(body));
}

static const char *remedy_for(CURLcode code)
{
	switch (code) {
	case CURLE_PEER_FAILED_VERIFICATION:
		return "use the name that its certificate has; for a private authority, let $" PP_ENV_CA
		       " name its certificate's file";
	case CURLE_SSL_CACERT_BADFILE:
		return "let $" PP_ENV_CA " name a file of certificates, in PEM";
	case CURLE_OPERATION_TIMEDOUT:
		return "check the server and its shards, or raise $" PP_ENV_TIMEOUT;
	default:
		return "check that ClickHouse runs there, and that this is its port for HTTP (8123) or HTTPS (8443)";
	}
}

struct op_error *pp_http_post(struct pp_http *http,
			      const struct pp_http_request *request,
			      long *status, struct odb_bytes *reply)
{
	const struct curl *curl = &http->curl;
	OP_AUTO(free)
	char *url =
		op_format("%s?%s", http->address->base, request->parameters);
	curl_mime *form = curl->mime_init(http->handle);
	bool ready = url && form && SET(http, URL, url) &&
		     SET(http, WRITEDATA, reply) &&
		     (request->part_count ? set_form(http, request, form) :
					    set_body(http, request->body));
	CURLcode code = ready ? curl->easy_perform(http->handle) : CURLE_OK;

	curl->mime_free(form);
	if (!ready || reply->failed)
		return op_error_nomem();
	if (code)
		return op_error_new(0, remedy_for(code),
				    "no answer from %s: %s",
				    http->address->base,
				    *http->failure ? http->failure :
						     curl->easy_strerror(code));
	curl->easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, status);
	return NULL;
}

void pp_http_close(struct pp_http *http)
{
	if (http && http->handle)
		http->curl.easy_cleanup(http->handle);
	free(http);
}

#else

static struct op_error *left_out(void)
{
	return op_error_new(
		0,
		"install libcurl4-openssl-dev, and configure and build again",
		"this build has no libcurl, which a fleet needs");
}

struct op_error *pp_http_open(const struct pp_address *address,
			      struct pp_http **ret)
{
	(void)address, (void)ret;
	return left_out();
}

struct op_error *pp_http_post(struct pp_http *http,
			      const struct pp_http_request *request,
			      long *status, struct odb_bytes *reply)
{
	(void)http, (void)request, (void)status, (void)reply;
	return left_out();
}

void pp_http_close(struct pp_http *http)
{
	(void)http;
}

#endif
