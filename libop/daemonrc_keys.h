/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemonrc keys that the table of settings does not hold. */
#ifndef LIBOP_DAEMONRC_KEYS_H
#define LIBOP_DAEMONRC_KEYS_H

#define KEY_EVENT_PREFIX "CHOSEN_EVENTS_" /* and an index, from 0 */
#define KEY_EVENT_COUNT "NR_CHOSEN"
#define KEY_DAEMON_DIR "DAEMON_SESSION_DIR"

/* In the order of the bits of enum op_separate. */
static const struct separate_key {
	const char *key, *old_key, *name;
} separate_keys[] = {
	{ "SEPARATE_LIB", "SEPARATE_LIB_SAMPLES", "lib" },
	{ "SEPARATE_KERNEL", "SEPARATE_KERNEL_SAMPLES", "kernel" },
	{ "SEPARATE_THREAD", NULL, "thread" },
	{ "SEPARATE_CPU", NULL, "cpu" },
};

#endif
