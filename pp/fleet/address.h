/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a fleet's server is, and who we are to it. No error shows a secret. */
#ifndef PP_FLEET_ADDRESS_H
#define PP_FLEET_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

#define PP_ENV_CREDENTIALS "OPROFILE_FLEET_CREDENTIALS"
#define PP_ENV_USER "OPROFILE_FLEET_USER"
#define PP_ENV_PASSWORD "OPROFILE_FLEET_PASSWORD"
#define PP_ENV_CA "OPROFILE_FLEET_CA"
#define PP_ENV_TIMEOUT "OPROFILE_FLEET_TIMEOUT"
#define PP_GIVE_CREDENTIALS                                       \
	"put USER:PASSWORD in the file that $" PP_ENV_CREDENTIALS \
	" names, or set $" PP_ENV_USER " and $" PP_ENV_PASSWORD

/** It owns its strings. All zero is the empty one. */
struct pp_address {
	char *base; /* the URL without its parameters; fit to be shown */
	char *database; /* only letters, digits and underscores */
	char *user, *password; /* NULL for the server's default user */
	char *ca_file; /* NULL for the system's authorities */
	uint64_t timeout_s; /* for which the server may be silent */
};

/** Read http[s]://HOST[:PORT][/PATH][?database=NAME]. */
OP_MUST_CHECK struct op_error *pp_address_parse(const char *url,
						struct pp_address *address);

/** Add what the environment says. */
OP_MUST_CHECK struct op_error *pp_address_complete(struct pp_address *address);

/** Whether @name is only letters, digits, underscores and any of @others. */
bool pp_is_plain_name(const char *name, const char *others);

void pp_address_release(struct pp_address *address);
OP_DEFINE_AUTO_VALUE(struct pp_address, pp_address_release)

#endif
