/* SPDX-License-Identifier: GPL-2.0-only */
/* Network devices in a made-up sysfs. */
#ifndef LAWS_UNIT_LINKS_NETDEVS_H
#define LAWS_UNIT_LINKS_NETDEVS_H

#include "../tree.h"

static void set(const char *device, const char *file, const char *text)
{
	put(path_to("sys/class/net", device, file), text);
}

/* @mark is the sysfs entry that shows the kind: "device" for a port, "bonding" for a bond. */
static void add_device(const char *name, const char *mark, const char *speed, const char *master)
{
	static int index;
	char text[32] = "";

	append(text, sizeof(text), "%d", ++index);
	set(name, "ifindex", text);
	set(name, "iflink", text);
	set(name, mark, "");
	set(name, "statistics/rx_bytes", "1000");
	set(name, "statistics/tx_bytes", "2000");
	set(name, "statistics/rx_packets", "1");
	set(name, "statistics/tx_packets", "2");
	if (speed)
		set(name, "speed", speed);
	if (master) {
		*text = '\0';
		append(text, sizeof(text), "../%s", master);
		assert_int_equal(symlink(text, path_to("sys/class/net", name, "master")), 0);
	}
}

#endif /* LAWS_UNIT_LINKS_NETDEVS_H */
