/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a session records about the machine that it was made on. */
#ifndef DAEMON_MACHINE_H
#define DAEMON_MACHINE_H

#include <sys/utsname.h>

#include "libdb/records.h"
#include "libop/events/cpu.h"

struct opd_machine {
	struct utsname system;
	struct op_cpu cpu;
	uint64_t cpu_count;
};

/** Whatever cannot be learnt is left empty or 0. */
void opd_machine_read(struct opd_machine *machine);

/** An interval with only the machine filled in; it borrows from @machine. */
struct odb_interval opd_machine_interval(const struct opd_machine *machine);

/** The time that all CPUs have worked since boot, or 0. */
uint64_t opd_machine_busy_ns(void);

/** A socket on which the kernel tells of devices, or -1. */
int opd_hotplug_listen(void);

/** Empty that socket. Whether a CPU may have come or gone. */
bool opd_hotplug_heard(int fd);

#endif
