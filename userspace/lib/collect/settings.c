// SPDX-License-Identifier: GPL-2.0-only
/* Reads the settings that describe a recorded host, and that tell two trials apart. */
#include <string.h>
#include <sys/utsname.h>

#include "collect/features.h"
#include "collect/host.h"
#include "collect/sysfs.h"

static void add_cpu_model(struct snapshot *snapshot)
{
	char text[1024], *name;

	read_text(text, sizeof(text), "/proc/cpuinfo");
	name = strstr(text, "model name\t: ");
	if (name)
		add_setting(snapshot, "", "cpu", strsep(&(char *){ strchr(name, ':') + 2 }, "\n"));
}

static void add_line(struct snapshot *snapshot, const char *name, const char *path)
{
	char line[sizeof(snapshot->settings->value)];

	if (read_line(line, sizeof(line), "%s", path))
		add_setting(snapshot, "", name, line);
}

void read_settings(struct snapshot *snapshot)
{
	struct utsname system;

	uname(&system);
	add_setting(snapshot, "", "kernel", system.release);
	add_setting(snapshot, "", "machine", system.machine);
	add_cpu_model(snapshot);
	add_line(snapshot, "numa_nodes", "/sys/devices/system/node/has_cpu");
	add_line(snapshot, "rps_sock_flow_entries", "/proc/sys/net/core/rps_sock_flow_entries");
}
