/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_ADAPTER_H
#define LAWS_RDMA_TRANSPORT_ADAPTER_H

/* Finds and opens one port of an RDMA device, and registers memory with it. */
#include <infiniband/verbs.h>
#include <sys/socket.h>

#include "laws-rdma/transport/path.h"

#define MAX_SGE 16 /* scatter/gather entries in one work request */

/* The device, port, GID and path to use. */
struct port_spec {
	char device[IBV_SYSFS_NAME_MAX]; /* empty: the device that has the IP address */
	unsigned int port;		 /* 0: the first active port */
	int gid_index;			 /* -1: choose automatically */
	struct rdma_path path;
};

/*
 * Bits of has_ud. The first release tests that word only for zero, so a server that has UD, as every
 * InfiniBand and RoCE adapter should, can say more in it without a new version of the protocol.
 */
#define CAP_UD 1
#define CAP_TAKES_PATH 2 /* the server understands TEST_SET_PATH */
#define CAP_NEEDS_GRH 4

/* An adapter's capabilities. A server sends these to its client, as 64-bit words. */
struct adapter_caps {
	uint64_t has_uc, has_ud;
	uint64_t max_inline, max_sge, mtu;
	uint64_t software; /* a software provider, such as Soft-RoCE */
	uint64_t host;	   /* the same for all processes on one running kernel */
};

struct adapter {
	struct port_spec spec;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	union ibv_gid gid;
	struct adapter_caps caps;
};

/* Exits with an error if this host has no RDMA device. */
void adapter_require_any(void);

/* Fills in the unset fields of @spec, using the local IP address @local if it is not NULL. */
void adapter_choose(struct port_spec *spec, const struct sockaddr_storage *local);

/* The adapter stays open until the process exits. */
void adapter_open(struct adapter *adapter, const struct port_spec *spec);

/* Exits with the error "cannot @what", and advice that depends on errno. */
_Noreturn void fatal_verbs_error(const char *what);

/* Wraps a verb that returns a new object, or NULL on failure. */
static inline void *verbs_must(void *object, const char *what)
{
	if (!object)
		fatal_verbs_error(what);
	return object;
}

/* Allocates zeroed pages and faults them in. */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);

/*
 * Registers memory for local and remote reads and writes. On failure, adapter_try_register()
 * returns NULL and adapter_register() exits.
 */
struct ibv_mr *adapter_try_register(struct adapter *adapter, void *start, size_t size);
struct ibv_mr *adapter_register(struct adapter *adapter, void *start, size_t size);

/* Allocates pages and registers them as a memory region. mr_free() undoes both steps. */
struct ibv_mr *mr_alloc(struct adapter *adapter, size_t size);
void mr_free(struct ibv_mr *mr);

#endif /* LAWS_RDMA_TRANSPORT_ADAPTER_H */
