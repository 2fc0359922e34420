/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/machine.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define CPUFREQ "/sys/devices/system/cpu/cpu0/cpufreq/"

/* The value on a line "@key : VALUE", or NULL. */
static const char *value_of(const char *line, const char *key)
{
	const char *rest = op_skip_prefix(line, key);

	if (rest)
		rest = op_skip_prefix(rest + strspn(rest, " \t"), ": ");
	return rest;
}

/* Only the first processor's entry: the rest take long to make. */
static void read_cpuinfo(struct opd_machine *machine)
{
	OP_AUTO(fclose) FILE *in = fopen("/proc/cpuinfo", "re");
	OP_AUTO(free) char *line = NULL;
	size_t room = 0;

	while (in && getline(&line, &room, in) > 1) {
		const char *label = value_of(line, "model name");
		const char *mhz = value_of(line, "cpu MHz");

		if (label)
			snprintf(machine->cpu_label, sizeof(machine->cpu_label),
				 "%.*s", (int)strcspn(label, "\n"), label);
		if (mhz)
			machine->cpu_khz = (uint64_t)(strtod(mhz, NULL) * 1000);
	}
}

static uint64_t read_number(const char *path)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read(path, 64, &text, NULL));
	return text ? strtoull(text, NULL, 10) : 0;
}

void opd_machine_read(struct opd_machine *machine)
{
	*machine = (struct opd_machine){ .cpu_count = sysconf(
						 _SC_NPROCESSORS_ONLN) };
	uname(&machine->system);
	snprintf(machine->cpu_label, sizeof(machine->cpu_label), "%s",
		 machine->system.machine);
	read_cpuinfo(machine);

	/* Where the speed varies, cpuinfo has only that of one moment. */
	uint64_t khz = read_number(CPUFREQ "base_frequency");
	if (!khz)
		khz = read_number(CPUFREQ "cpuinfo_max_freq");
	if (khz)
		machine->cpu_khz = khz;
}

struct odb_interval opd_machine_interval(const struct opd_machine *machine)
{
	return (struct odb_interval){
		.host = machine->system.nodename,
		.kernel_release = machine->system.release,
		.architecture = machine->system.machine,
		.cpu_label = machine->cpu_label,
		.cpu_type = "timer",
		.cpu_count = machine->cpu_count,
		.cpu_khz = machine->cpu_khz,
	};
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
