/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_FEATURES_H
#define LAWS_COLLECT_FEATURES_H

/* Reads the offload features and size limits of network devices. */
#include "snapshot/snapshot.h"

/* IFLA_* attributes that older kernel headers lack. */
#define LINK_GRO_MAX_SIZE 58
#define LINK_TSO_MAX_SIZE 59
#define LINK_GSO_IPV4_MAX_SIZE 63
#define LINK_GRO_IPV4_MAX_SIZE 64

struct nlmsghdr;

/* Adds the setting "DEVICE NAME", or "NAME" if @device is "". Does nothing if @value is "". */
void add_setting(struct snapshot *snapshot, const char *device, const char *name,
		 const char *value);

/* Sockets for asking about the devices of the namespace in which the reader was opened. */
struct feature_reader {
	struct nl_sock *generic, *route;
	int family;
	bool has_route;
};

void feature_reader_open(struct feature_reader *reader);
void feature_reader_close(struct feature_reader *reader);

/* Adds the driver, features and size limits of @link, which has this name and index here. */
void feature_reader_add(struct feature_reader *reader, const struct link_sample *link,
			const char *name, unsigned int ifindex, struct snapshot *snapshot);

/* The speed that a device of this namespace states, in bits per second, or NAN. */
double ethtool_speed(const char *device);

/* Runs one of the ethtool commands in <linux/ethtool.h>. @fd is any socket. */
bool ethtool_ioctl(int fd, const char *device, void *command);

struct feature_flags {
	bool changeable, requested, active;
};

/* Finds one feature, by the kernel's name for it, in a reply to ETHTOOL_MSG_FEATURES_GET. */
struct feature_flags decode_feature(struct nlmsghdr *reply, const char *name);

/* These decode the replies to ETHTOOL_MSG_FEATURES_GET and RTM_GETLINK. */
void decode_features(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);
void decode_sizes(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_FEATURES_H */
