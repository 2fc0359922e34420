/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/machine.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>

#include "libop/events/probe.h"
#include "libutil/clock.h"
#include "libutil/macros.h"

void opd_machine_read(struct opd_machine *machine)
{
	machine->cpu_count = sysconf(_SC_NPROCESSORS_ONLN);
	uname(&machine->system);
	op_cpu_read(&machine->cpu);
	/* An arm64 kernel without cpufreq, as in a guest, tells no speed. */
	if (!machine->cpu.khz)
		machine->cpu.khz = op_probe_khz();
}

struct odb_interval opd_machine_interval(const struct opd_machine *machine)
{
	return (struct odb_interval){
		.host = machine->system.nodename,
		.kernel_release = machine->system.release,
		.architecture = machine->system.machine,
		.cpu_label = machine->cpu.label,
		.cpu_type = machine->cpu.type,
		.cpu_count = machine->cpu_count,
		.cpu_khz = machine->cpu.khz,
	};
}

uint64_t opd_machine_busy_ns(void)
{
	OP_AUTO(fclose) FILE *in = fopen("/proc/stat", "re");
	char line[256], *at = line + strlen("cpu");
	uint64_t ticks = 0;

	if (!in || !fgets(line, sizeof(line), in))
		return 0;
	for (int column = 0; column < 3; column++) /* user, nice and system */
		ticks += strtoull(at, &at, 10);
	return ticks * (OP_NS_PER_S / sysconf(_SC_CLK_TCK));
}

int opd_hotplug_listen(void)
{
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK,
					    .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 &&
	    bind(fd, (const struct sockaddr *)&kernel, sizeof(kernel)) < 0)
		op_close(&fd);
	return fd;
}

bool opd_hotplug_heard(int fd)
{
	char message[64] = "";
	bool heard = false;

	if (fd < 0)
		return false;
	while (recv(fd, message, sizeof(message) - 1, 0) >= 0)
		heard |= strstr(message, "@/devices/system/cpu/") != NULL;
	return heard || errno == ENOBUFS;
}
