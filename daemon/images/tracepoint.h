/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Learns from tracefs how to open a tracepoint, and read a string of its. */
#ifndef DAEMON_IMAGES_TRACEPOINT_H
#define DAEMON_IMAGES_TRACEPOINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The only two that the broker opens. */
#define OPD_MODULE_LOAD "module/module_load"
#define OPD_MODULE_FREE "module/module_free"

struct opd_tracepoint {
	uint64_t id, field_offset;
};

/** Find "GROUP/EVENT", and its string @field. This needs privilege. */
bool opd_tracepoint_find(const char *event, const char *field,
			 struct opd_tracepoint *ret);

/** That string in a sample's raw @data; NULL if it is another tracepoint's. */
const char *opd_tracepoint_string(const struct opd_tracepoint *tracepoint,
				  const char *data, size_t size);

#endif
