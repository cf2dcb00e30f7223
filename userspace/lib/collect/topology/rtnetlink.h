/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_TOPOLOGY_RTNETLINK_H
#define LAWS_COLLECT_TOPOLOGY_RTNETLINK_H

/* The rtnetlink requests that look into other network namespaces. A refusal gives an empty answer. */
#include "collect/topology/namespaces.h"

/* Returns NULL on failure. Closing NULL does nothing. */
struct nl_sock *rtnl_open(void);
void rtnl_close(struct nl_sock *route);

/* Lists the ids that this namespace has for others, and perhaps unused ones. The caller frees @ids. */
size_t rtnl_namespace_ids(struct nl_sock *route, int **ids);

/* Returns the id of the namespace that @fd refers to, or -1 if it has none. */
int rtnl_namespace_id(struct nl_sock *route, int fd);

/* Lists a namespace's physical Ethernet ports: one, or all if @ifindex is 0. The caller frees @ports. */
size_t rtnl_ports(struct nl_sock *route, int nsid, unsigned int ifindex,
		  struct foreign_port **ports);

#endif /* LAWS_COLLECT_TOPOLOGY_RTNETLINK_H */
