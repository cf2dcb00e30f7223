// SPDX-License-Identifier: GPL-2.0-only
/* Reads the settings that describe a recorded host, and that tell two trials apart. */
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/features.h"
#include "collect/host.h"
#include "collect/sysfs.h"

bool ethtool_ioctl(int fd, const char *device, void *command)
{
	struct ifreq request = { .ifr_data = command };

	APPEND(request.ifr_name, "%s", device);
	return ioctl(fd, SIOCETHTOOL, &request) >= 0;
}

static void add_cpu_model(struct snapshot *snapshot)
{
	char text[1024], *name;

	read_text(text, sizeof(text), "/proc/cpuinfo");
	name = strstr(text, "model name\t: ");
	if (name)
		add_setting(snapshot, "", "cpu", strsep(&(char *){ strchr(name, ':') + 2 }, "\n"));
}

void read_settings(struct snapshot *snapshot)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct utsname system;

	uname(&system);
	add_setting(snapshot, "", "kernel", system.release);
	add_setting(snapshot, "", "machine", system.machine);
	add_cpu_model(snapshot);
	for_each(link, snapshot->links, snapshot->nr_links) {
		struct ethtool_drvinfo info = { ETHTOOL_GDRVINFO };

		if (link->index && !link->spare && ethtool_ioctl(fd, link->name, &info))
			add_setting(snapshot, link->name, "driver", info.driver);
	}
	read_features(snapshot);
	if (fd >= 0)
		close(fd);
}
