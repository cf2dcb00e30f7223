/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_PEER_COUNTS_H
#define LAWS_SNAPSHOT_PEER_COUNTS_H

/* The payload of the sampled TCP sockets, by class. No address or port is kept. */
#include "snapshot/counts.h"

#define MAX_PEER_GROUPS 128
#define SEGMENT_UNITS 1024 /* segments are counted in fractions, since a socket may move one byte */

/* Recordings store counts by these values, so never change one. */
enum protocol {
	PROTOCOL_OTHER = 0,
	PROTOCOL_NVME = 1,
	PROTOCOL_NFS = 2,
	PROTOCOL_ISCSI = 3,
	PROTOCOL_SMB = 4,
	PROTOCOL_LUSTRE = 5,
	PROTOCOL_HTTP = 6,
	PROTOCOL_HTTPS = 7,
	PROTOCOL_OTHER_TLS = 8,
	PROTOCOL_SSH = 9,
	PROTOCOL_REDIS = 10,
	PROTOCOL_MEMCACHED = 11,
	PROTOCOL_POSTGRESQL = 12,
	PROTOCOL_MYSQL = 13,
	PROTOCOL_KAFKA = 14,
	NR_PROTOCOLS
};

/*
 * Bytes sent and received, scaled up from the sample to all sockets. The members after the first
 * are the parts of it that moved on sockets of one class. analysis/peers.h describes the classes.
 */
struct peer_counts {
	uint64_t bytes;
	uint64_t nearby, rdma_ready, tls;
	uint64_t ktls_visible; /* the kernel would have said if kTLS was on */
	uint64_t ktls_tx, ktls_rx, ktls_13, ktls_hw_tx, ktls_hw_rx;
	uint64_t peer_limited, loss_limited;
	uint64_t segments; /* not bytes, but the full segments that they fill, in SEGMENT_UNITS */
	uint64_t protocol[NR_PROTOCOLS];
};

/* The sockets that were created in one cgroup or, if the path is empty, all those of the host. */
struct peer_group {
	char cgroup[256];
	struct peer_counts counts;
};

struct snapshot;

/* Returns NULL if the snapshot has no such group. */
struct peer_group *snapshot_peer_group(const struct snapshot *snapshot, const char *cgroup);

/* Adds to a group in a list. In a full list, a new group replaces the smallest cgroup. */
void peer_groups_add(struct peer_group **groups, size_t *count, const char *cgroup,
		     const struct peer_counts *more);

/* Adds the increase of each group between two snapshots to the list @sum. */
void add_peer_deltas(struct peer_group **sum, size_t *count, const struct snapshot *start,
		     const struct snapshot *end);

#endif /* LAWS_SNAPSHOT_PEER_COUNTS_H */
