// SPDX-License-Identifier: GPL-2.0-only
/* What a reader elsewhere needs to know of the host, and what tells two trials apart. */
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/links.h"
#include "collect/sysfs.h"

#define MAX_FEATURES 256

static void add_fact(struct snapshot *snapshot, const char *device, const char *name,
		     const char *value)
{
	struct fact *fact;

	if (!*value)
		return;
	fact = PUSH(snapshot->facts, snapshot->nr_facts);
	append(fact->name, sizeof(fact->name), "%s%s%s", device, *device ? " " : "", name);
	append(fact->value, sizeof(fact->value), "%s", value);
}

static bool ask_driver(int fd, const char *device, void *request)
{
	struct ifreq call = { .ifr_data = request };

	append(call.ifr_name, sizeof(call.ifr_name), "%s", device);
	return ioctl(fd, SIOCETHTOOL, &call) >= 0;
}

/* Features are named as ethtool -K takes them. */
static void add_features(struct snapshot *snapshot, int fd, const char *device)
{
	static const char *const wanted[][2] = {
		{ "rx-checksum", "rx-checksum" },
		{ "tx-checksum-ip-generic", "tx-checksum-ip-generic" },
		{ "tx-checksum-ipv4", "tx-checksum-ipv4" },
		{ "tx-scatter-gather", "sg" },
		{ "tx-tcp-segmentation", "tso" },
		{ "tx-generic-segmentation", "gso" },
		{ "rx-gro", "gro" },
		{ "rx-gro-hw", "rx-gro-hw" },
		{ "rx-lro", "lro" },
		{ "tls-hw-tx-offload", "tls-hw-tx-offload" },
		{ "tls-hw-rx-offload", "tls-hw-rx-offload" },
	};
	struct ethtool_gfeatures *states =
		must(calloc(1, sizeof(*states) + MAX_FEATURES / 32 * sizeof(states->features[0])));
	struct ethtool_gstrings *names =
		must(calloc(1, sizeof(*names) + (size_t)MAX_FEATURES * ETH_GSTRING_LEN));
	bool known;

	*states = (struct ethtool_gfeatures){ ETHTOOL_GFEATURES, MAX_FEATURES / 32 };
	*names = (struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_FEATURES };
	/* The first says how many there are, and the second writes that many whatever the room. */
	known = ask_driver(fd, device, states) && states->size <= MAX_FEATURES / 32 &&
		ask_driver(fd, device, names);
	for (size_t i = 0; known && i < ARRAY_SIZE(wanted); i++)
		for (size_t bit = 0; bit < names->len; bit++)
			if (!strncmp((char *)names->data + bit * ETH_GSTRING_LEN, wanted[i][0],
				     ETH_GSTRING_LEN))
				add_fact(snapshot, device, wanted[i][1],
					 states->features[bit / 32].active >> bit % 32 & 1 ? "on" :
											     "off");
	free(states);
	free(names);
}

static void add_link_facts(struct snapshot *snapshot, int fd, const char *device)
{
	struct ethtool_drvinfo driver = { ETHTOOL_GDRVINFO };
	char mtu[16];

	if (ask_driver(fd, device, &driver))
		add_fact(snapshot, device, "driver", driver.driver);
	read_line(mtu, sizeof(mtu), NETDEV "/mtu", "", device);
	add_fact(snapshot, device, "mtu", mtu);
	add_features(snapshot, fd, device);
}

static void add_processor(struct snapshot *snapshot)
{
	char text[1024], *name;

	read_text(text, sizeof(text), "/proc/cpuinfo");
	name = strstr(text, "model name\t: ");
	if (name)
		add_fact(snapshot, "", "cpu", strsep(&(char *){ strchr(name, ':') + 2 }, "\n"));
}

void read_facts(struct snapshot *snapshot)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct utsname system;

	uname(&system);
	add_fact(snapshot, "", "kernel", system.release);
	add_fact(snapshot, "", "machine", system.machine);
	add_processor(snapshot);
	for (size_t i = 0; i < snapshot->nr_links; i++)
		if (snapshot->links[i].index && !snapshot->links[i].spare)
			add_link_facts(snapshot, fd, snapshot->links[i].name);
	if (fd >= 0)
		close(fd);
}
