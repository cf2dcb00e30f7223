/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_PATH_H
#define LAWS_RDMA_TRANSPORT_PATH_H

/*
 * How packets are marked and addressed. A lossless RoCE network protects only one priority, which
 * switches read from the traffic class (DSCP and ECN) or from the service level (the VLAN priority).
 */
#include <infiniband/verbs.h>

#include "util/base.h"

#define MAX_TRAFFIC_CLASS 255
#define MAX_SERVICE_LEVEL 15

struct rdma_path {
	int traffic_class, service_level; /* -1: not chosen yet */
	bool global;			  /* packets have a global routing header (GRH) */
};

#define PATH_UNCHOSEN ((struct rdma_path){ -1, -1 })

/* Fills in what @path leaves open from @defaults. It has a GRH if either has. */
struct rdma_path path_with_defaults(struct rdma_path path, struct rdma_path defaults);

/* RoCE always has a GRH. On InfiniBand some ports require one, such as virtual functions. */
bool port_needs_grh(const struct ibv_port_attr *port);

/* The caller adds the port, the local GID's index and the destination. */
struct ibv_ah_attr path_address_vector(struct rdma_path path);

/*
 * Asks the RDMA connection manager how it would mark packets from a RoCE address. If @path has a
 * traffic class, the service level follows from that. Returns false, with errno set, on failure.
 */
bool path_ask_host(const struct ibv_gid_entry *gid, struct rdma_path path,
		   struct rdma_path *answer);

#endif /* LAWS_RDMA_TRANSPORT_PATH_H */
