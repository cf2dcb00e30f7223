// SPDX-License-Identifier: GPL-2.0-only
/* What a reader elsewhere needs to know of the host, and what tells two trials apart. */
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

static void add_driver(struct snapshot *snapshot, int fd, const char *device)
{
	struct ethtool_drvinfo driver = { ETHTOOL_GDRVINFO };
	struct ifreq call = { .ifr_data = (void *)&driver };

	append(call.ifr_name, sizeof(call.ifr_name), "%s", device);
	if (ioctl(fd, SIOCETHTOOL, &call) >= 0)
		add_setting(snapshot, device, "driver", driver.driver);
}

static void add_processor(struct snapshot *snapshot)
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
	add_processor(snapshot);
	for (size_t i = 0; i < snapshot->nr_links; i++)
		if (snapshot->links[i].index && !snapshot->links[i].spare)
			add_driver(snapshot, fd, snapshot->links[i].name);
	read_features(snapshot);
	if (fd >= 0)
		close(fd);
}
