/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_LINKS_PATH_H
#define LAWS_ANALYSIS_LINKS_PATH_H

/*
 * The devices that the links' traffic passes through: the ports, the bonds, bridges and VLANs above
 * them, and tunnels. A change to a link is made on these.
 */
#include "snapshot/snapshot.h"

#define ANY_LINK SIZE_MAX

/* A device with a smaller share of the traffic is not on its path. */
#define MIN_PATH_SHARE 0.01

/* The interval's list has each device after those that it is stacked on, and a VF after its PF. */
struct path_device {
	const struct link_sample *sample;
	size_t link;  /* its place among the interval's links; ANY_LINK for a tunnel */
	bool is_port; /* it is hardware, and its features say what the NIC does */
	/* Per second, for the whole host. A port's bytes leave out those of its VFs. */
	double tx_bytes, rx_bytes, tx_packets, rx_packets;
};

enum way {
	WAY_OUT,
	WAY_IN,
	WAY_BOTH
};

struct interval;

/* Adds the devices to an interval that has its links, and finds the fullest port of each bond. */
void path_make(struct interval *interval, const struct snapshot *start);

/* The share of the links' bytes that passed through a device. For an owner, it is of its own bytes. */
double path_share(const struct interval *interval, const struct path_device *device, enum way way);

/* Whether a device carried traffic, or has the same master as a port that did and may take over. */
bool path_includes(const struct interval *interval, const struct path_device *device);

/* The share of the sent bytes that went through tunnels of one kind. */
double path_tunnel_share(const struct interval *interval, enum netdev_kind kind);

/* The share of the sent packets that is known to be IPv6. The rest is taken to be IPv4. */
double path_ipv6_share(const struct interval *interval);

#endif /* LAWS_ANALYSIS_LINKS_PATH_H */
