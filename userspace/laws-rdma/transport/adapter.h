/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_ADAPTER_H
#define LAWS_RDMA_TRANSPORT_ADAPTER_H

/* One port of an RDMA device: finding it, opening it, and registering memory with it. */
#include <infiniband/verbs.h>
#include <sys/socket.h>

#include "util/base.h"

#define MAX_SGE 16 /* the most pieces that one request gathers or scatters */

struct port_spec {
	char device[IBV_SYSFS_NAME_MAX]; /* empty to go by the address */
	unsigned int port;		 /* 0 for the first that is active */
	int gid_index;			 /* -1 to choose one */
};

/* What a process tells its client. On the wire, each is a word. */
struct adapter_caps {
	uint64_t has_uc, has_ud;
	uint64_t max_inline, max_sge, mtu;
	uint64_t software;
	uint64_t host; /* equal for processes on one running kernel */
};

struct adapter {
	struct port_spec name;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	union ibv_gid gid;
	struct adapter_caps caps;
};

/* Gives up if this host has no RDMA device. */
void adapter_require_any(void);

/* Fills in what @choice leaves open, from the local address @local, which may be NULL. */
void adapter_choose(struct port_spec *choice, const struct sockaddr_storage *local);

/* It stays open until the process ends. */
void adapter_open(struct adapter *adapter, const struct port_spec *choice);

/* Gives up because @what failed with errno. */
_Noreturn void fatal_verbs_error(const char *what);

/* Zeroed pages that are present already. */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);

/* For local and remote reads and writes. The first returns NULL where the second gives up. */
struct ibv_mr *adapter_try_register(struct adapter *adapter, void *start, size_t size);
struct ibv_mr *adapter_register(struct adapter *adapter, void *start, size_t size);

/* Both steps together. */
struct ibv_mr *mr_alloc(struct adapter *adapter, size_t size);
void mr_free(struct ibv_mr *mr);

#endif /* LAWS_RDMA_TRANSPORT_ADAPTER_H */
