// SPDX-License-Identifier: GPL-2.0-only
#include "laws-rdma/transport/path.h"

#define HOP_LIMIT 64

struct rdma_path path_with_defaults(struct rdma_path path, struct rdma_path defaults)
{
	return (struct rdma_path){
		path.traffic_class < 0 ? defaults.traffic_class : path.traffic_class,
		path.service_level < 0 ? defaults.service_level : path.service_level,
		path.global || defaults.global,
	};
}

bool port_needs_grh(const struct ibv_port_attr *port)
{
	return port->link_layer == IBV_LINK_LAYER_ETHERNET || port->flags & IBV_QPF_GRH_REQUIRED;
}

/* The traffic class is a field of the GRH, so choosing one adds that header. */
struct ibv_ah_attr path_address_vector(struct rdma_path path)
{
	return (struct ibv_ah_attr){
		.grh = { .hop_limit = HOP_LIMIT, .traffic_class = path.traffic_class },
		.sl = path.service_level,
		.is_global = path.global || path.traffic_class,
	};
}
