// SPDX-License-Identifier: GPL-2.0-only
/*
 * The host's defaults for a RoCE path. The kernel takes the traffic class from default_roce_tos in
 * configfs, and maps it to a service level through the VLAN's and the NIC's priorities.
 */
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <string.h>

#include "laws-rdma/transport/path.h"

#define RESOLVE_MS 2000

/* A RoCE GID is an IP address. */
static struct sockaddr_storage address_of_gid(const struct ibv_gid_entry *gid)
{
	struct sockaddr_in6 v6 = { AF_INET6, .sin6_scope_id = gid->ndev_ifindex };
	struct sockaddr_in v4 = { AF_INET };
	struct sockaddr_storage address = {};

	memcpy(&v6.sin6_addr, gid->gid.raw, sizeof(v6.sin6_addr));
	memcpy(&v4.sin_addr, gid->gid.raw + 12, sizeof(v4.sin_addr));
	if (IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr))
		memcpy(&address, &v4, sizeof(v4));
	else
		memcpy(&address, &v6, sizeof(v6));
	return address;
}

/* The marks depend only on the local device, so a route to its own address will do. It sends nothing. */
bool path_ask_host(const struct ibv_gid_entry *gid, struct rdma_path path, struct rdma_path *answer)
{
	struct sockaddr_storage own = address_of_gid(gid);
	uint8_t tos = path.traffic_class;
	struct rdma_cm_id *id;
	bool found;
	int err;

	if (rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP))
		return false;
	found = (path.traffic_class < 0 ||
		 !rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, sizeof(tos))) &&
		!rdma_resolve_addr(id, (struct sockaddr *)&own, (struct sockaddr *)&own,
				   RESOLVE_MS) &&
		!rdma_resolve_route(id, RESOLVE_MS) && id->route.num_paths;
	err = errno;
	if (found)
		*answer = (struct rdma_path){ id->route.path_rec->traffic_class,
					      id->route.path_rec->sl };
	rdma_destroy_id(id);
	errno = err;
	return found;
}
