/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/address.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/moment.h"
#include "libutil/text.h"

#define USUAL_DATABASE "oprofile"
#define USUAL_TIMEOUT_S 120
#define CREDENTIALS_MAX 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HOW_TO_WRITE \
	"write http://HOST:8123 or https://HOST:8443, and ?database=NAME for another than " USUAL_DATABASE

bool pp_is_plain_name(const char *name, const char *others)
{
	for (const char *at = name; *at; at++)
		if (!(isascii(*at) && isalnum(*at)) && *at != '_' &&
		    !strchr(others, *at))
			return false;
	return *name;
}

static const char *skip_scheme(const char *url)
{
	static const char *const schemes[] = { "http://", "https://" };

	for (size_t i = 0; i < OP_COUNT(schemes); i++)
		if (strncasecmp(url, schemes[i], strlen(schemes[i])) == 0)
			return url + strlen(schemes[i]);
	return NULL;
}

static bool has_odd_byte(const char *url)
{
	while (isgraph((unsigned char)*url) && *url != '#')
		url++;
	return *url;
}

struct op_error *pp_address_parse(const char *url, struct pp_address *address)
{
	const char *host = skip_scheme(url), *parameters = strchrnul(url, '?');
	const char *database =
		*parameters ? op_skip_prefix(parameters, "?database=") :
			      USUAL_DATABASE;

	if (strchr(url, '@') || strcasestr(parameters, "password=") ||
	    strcasestr(parameters, "user="))
		return op_error_new(
			0, PP_GIVE_CREDENTIALS,
			"the fleet's URL holds credentials, where every user of this machine can see them");
	if (!host || !*host || strchr("/?:", *host) || has_odd_byte(url))
		return op_error_new(
			0, HOW_TO_WRITE,
			"the fleet's URL is not one of HTTP or HTTPS");
	if (!database || !pp_is_plain_name(database, ""))
		return op_error_new(
			0, HOW_TO_WRITE,
			"the fleet's URL takes one parameter, a database's name of letters, digits and underscores");
	address->base = strndup(url, parameters - url);
	address->database = strdup(database);
	return address->base && address->database ? NULL : op_error_nomem();
}

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static struct op_error *set_credentials(struct pp_address *address,
					const char *user, const char *password)
{
	address->user = strdup(user);
	address->password = strdup(password);
	return address->user && address->password ? NULL : op_error_nomem();
}

/* Blanks may belong to a password, so only those around the user are dropped.
 */
static struct op_error *parse_credentials(struct pp_address *address,
					  char *text, size_t size)
{
	bool is_text = strlen(text) == size;

	if (op_skip_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	text += strspn(text, " \t\r\n");

	char *password = strsep(&text, "\r\n");
	char *user = strsep(&password, ":");
	if (!is_text || !password || !*user ||
	    (text && text[strspn(text, " \t\r\n")]))
		return op_error_new(0, "write it in UTF-8, with nothing else",
				    "it is not one line, USER:PASSWORD");
	return set_credentials(address, user, password);
}

/* By a slip the variable may hold the secret itself, so it is never shown. */
static struct op_error *read_credentials(struct pp_address *address,
					 const char *path)
{
	OP_AUTO(free) char *text = NULL;
	size_t size = 0;
	OP_AUTO(op_error_free)
	struct op_error *err =
		op_file_read(path, CREDENTIALS_MAX, &text, &size);

	return op_error_wrap(err ? op_error_new(err->code, PP_GIVE_CREDENTIALS,
						"cannot read it") :
				   parse_credentials(address, text, size),
			     "the file that $" PP_ENV_CREDENTIALS " names");
}

struct op_error *pp_address_complete(struct pp_address *address)
{
	const char *user = setting(PP_ENV_USER), *ca = setting(PP_ENV_CA);
	const char *password = setting(PP_ENV_PASSWORD);
	const char *file = setting(PP_ENV_CREDENTIALS);
	const char *timeout = setting(PP_ENV_TIMEOUT);
	uint64_t timeout_ns = USUAL_TIMEOUT_S * OP_NS_PER_S;

	if (timeout && !op_duration_parse(timeout, &timeout_ns))
		return op_error_new(0, "give seconds, or a time such as 10m",
				    "$" PP_ENV_TIMEOUT " is '%s'", timeout);
	address->timeout_s = (timeout_ns - 1) / OP_NS_PER_S + 1;
	address->ca_file = ca ? strdup(ca) : NULL;
	if (ca && !address->ca_file)
		return op_error_nomem();
	if (file)
		return read_credentials(address, file);
	return user || password ? set_credentials(address, user ?: "default",
						  password ?: "") :
				  NULL;
}

void pp_address_release(struct pp_address *address)
{
	free(address->base);
	free(address->database);
	free(address->user);
	free(address->password);
	free(address->ca_file);
}
