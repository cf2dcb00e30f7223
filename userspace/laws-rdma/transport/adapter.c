// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/adapter.h"
#include "laws-rdma/transport/address.h"

#define MAX_GIDS 256
#define SOFTWARE_VENDOR 0xffffff /* what rxe reports; older kernels leave 0 */

static struct ibv_device **list_devices(void)
{
	struct ibv_device **all = ibv_get_device_list(NULL);

	if (!all || !*all)
		fatal("this host has no RDMA device; load the adapter's driver and ib_uverbs, install ibverbs-providers, and see 'rdma link'. To try it in software: rdma link add rxe0 type rxe netdev NAME");
	return all;
}

void adapter_require_any(void)
{
	ibv_free_device_list(list_devices());
}

void fatal_verbs_error(const char *what)
{
	int problem = errno;
	struct rlimit limit;

	if ((problem == ENOMEM || problem == EPERM || problem == EAGAIN) &&
	    !getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur != RLIM_INFINITY)
		fatal("cannot %s: %s. Locked memory is limited to %llu KiB; raise 'ulimit -l' (LimitMEMLOCK= in a service) to 65536 or more",
		      what, strerror(problem), (unsigned long long)limit.rlim_cur / 1024);
	fatal("cannot %s: %s; see 'rdma link' and the kernel's log", what, strerror(problem));
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **all = list_devices(), **device = all;
	struct ibv_context *context;
	char names[200] = "";

	for (; *device && strcmp(ibv_get_device_name(*device), name) != 0; device++)
		append(names, sizeof(names), " %s", ibv_get_device_name(*device));
	if (!*device)
		fatal("there is no RDMA device '%s'; give --device one of:%s", name, names);
	if ((*device)->transport_type != IBV_TRANSPORT_IB)
		fatal("%s is neither InfiniBand nor RoCE, and lacks writes with immediate data; name another with --device",
		      name);
	context = ibv_open_device(*device);
	if (!context)
		fatal("cannot open %s: %s; check the permissions in /dev/infiniband", name,
		      strerror(errno));
	ibv_free_device_list(all);
	return context;
}

/* Asks the connection manager which port has the address. Returns false if none does. */
static bool find_owner(struct sockaddr_storage local, struct port_spec *owner, union ibv_gid *gid)
{
	struct rdma_event_channel *events = rdma_create_event_channel();
	struct rdma_cm_id *id;
	bool found = false;

	/* The port number lies at the same place in both families. */
	((struct sockaddr_in *)&local)->sin_port = 0;
	if (events && !rdma_create_id(events, &id, NULL, RDMA_PS_TCP)) {
		found = !rdma_bind_addr(id, (struct sockaddr *)&local) && id->verbs;
		if (found) {
			append(owner->device, sizeof(owner->device), "%s",
			       ibv_get_device_name(id->verbs->device));
			owner->port = id->port_num;
			*gid = id->route.addr.addr.ibaddr.sgid;
		}
		rdma_destroy_id(id);
	}
	if (events)
		rdma_destroy_event_channel(events);
	return found;
}

static unsigned int active_port(struct ibv_context *context, const struct port_spec *choice)
{
	struct ibv_port_attr attr;

	for (unsigned int port = choice->port ?: 1; !ibv_query_port(context, port, &attr); port++) {
		if (attr.state == IBV_PORT_ACTIVE)
			return port;
		if (choice->port)
			break;
	}
	fatal("%s has no %sactive port; see 'rdma link', and bring the link up", choice->device,
	      choice->port ? "such " : "");
}

/* The address's own GID is best, then one that routes: RoCE v2, and IPv4. */
static int best_gid(struct ibv_context *context, unsigned int port, const union ibv_gid *wanted)
{
	int best = 0, best_score = -1;

	for (int i = 0; i < MAX_GIDS; i++) {
		struct ibv_gid_entry entry;
		struct in6_addr ip;
		int score;

		if (ibv_query_gid_ex(context, port, i, &entry, 0))
			continue;
		memcpy(&ip, &entry.gid, sizeof(ip));
		score = 4 * !memcmp(entry.gid.raw, wanted->raw, sizeof(wanted->raw)) +
			2 * (entry.gid_type == IBV_GID_TYPE_ROCE_V2) + IN6_IS_ADDR_V4MAPPED(&ip);
		if (score > best_score) {
			best = i;
			best_score = score;
		}
	}
	return best;
}

void adapter_choose(struct port_spec *choice, const struct sockaddr_storage *local)
{
	struct port_spec owner = { .gid_index = choice->gid_index };
	struct ibv_context *context;
	union ibv_gid gid = {};

	adapter_require_any();
	if (local && find_owner(*local, &owner, &gid) && !*choice->device)
		*choice = owner;
	if (!*choice->device)
		fatal("no RDMA device has this host's address %s; use an address on the adapter's network, or name the adapter with --device (see 'rdma link')",
		      local ? address_of(local).host : "");
	context = open_device(choice->device);
	choice->port = active_port(context, choice);
	if (choice->gid_index < 0)
		choice->gid_index = best_gid(context, choice->port, &gid);
	if (ibv_query_gid(context, choice->port, choice->gid_index, &gid) ||
	    !(gid.global.subnet_prefix | gid.global.interface_id))
		fatal("%s has no GID %d; choose --gid-index from those in 'ibv_devinfo -v'",
		      choice->device, choice->gid_index);
	ibv_close_device(context);
}

static bool can_create(struct adapter *adapter, struct ibv_cq *cq, enum ibv_qp_type type,
		       uint32_t inline_bytes)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1, inline_bytes }, .qp_type = type
	};
	struct ibv_qp *qp = ibv_create_qp(adapter->pd, &attr);

	return qp && !ibv_destroy_qp(qp);
}

static uint64_t host_identity(void)
{
	FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
	uint64_t hash = 0;

	if (!file)
		return 0;
	for (int c; (c = fgetc(file)) != EOF;)
		hash = hash * 131 + c;
	fclose(file);
	return hash;
}

/* Verbs has no query for these. */
static void probe(struct adapter *adapter)
{
	struct ibv_cq *cq = ibv_create_cq(adapter->context, 2, NULL, NULL, 0);
	uint32_t vendor = adapter->device.vendor_id, inline_bytes = 128;

	if (!cq)
		fatal_verbs_error("create a completion queue");
	while (inline_bytes && !can_create(adapter, cq, IBV_QPT_RC, inline_bytes))
		inline_bytes /= 2;
	adapter->caps = (struct adapter_caps){
		.has_uc = can_create(adapter, cq, IBV_QPT_UC, inline_bytes),
		.has_ud = can_create(adapter, cq, IBV_QPT_UD, inline_bytes),
		.max_inline = inline_bytes,
		.max_sge = adapter->device.max_sge < MAX_SGE ? adapter->device.max_sge : MAX_SGE,
		.mtu = 128U << adapter->port.active_mtu,
		.software = !vendor || vendor == SOFTWARE_VENDOR,
		.host = host_identity(),
	};
	ibv_destroy_cq(cq);
}

void adapter_open(struct adapter *adapter, const struct port_spec *choice)
{
	*adapter = (struct adapter){ .name = *choice, .context = open_device(choice->device) };
	adapter->pd = ibv_alloc_pd(adapter->context);
	if (!adapter->pd || ibv_query_device(adapter->context, &adapter->device) ||
	    ibv_query_port(adapter->context, choice->port, &adapter->port) ||
	    ibv_query_gid(adapter->context, choice->port, choice->gid_index, &adapter->gid))
		fatal_verbs_error("set up the RDMA device");
	probe(adapter);
}

void *pages_alloc(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (pages == MAP_FAILED)
		fatal("cannot get %zu bytes of memory: %s; free some, or lower --max-size", size,
		      strerror(errno));
	return pages;
}

void pages_free(void *pages, size_t size)
{
	munmap(pages, size);
}

struct ibv_mr *adapter_try_register(struct adapter *adapter, void *start, size_t size)
{
	return ibv_reg_mr(adapter->pd, start, size,
			  IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				  IBV_ACCESS_REMOTE_WRITE);
}

struct ibv_mr *adapter_register(struct adapter *adapter, void *start, size_t size)
{
	struct ibv_mr *mr = adapter_try_register(adapter, start, size);

	if (!mr)
		fatal_verbs_error("register memory");
	return mr;
}

struct ibv_mr *mr_alloc(struct adapter *adapter, size_t size)
{
	return adapter_register(adapter, pages_alloc(size), size);
}

void mr_free(struct ibv_mr *mr)
{
	void *pages = mr->addr;
	size_t size = mr->length;

	ibv_dereg_mr(mr);
	pages_free(pages, size);
}
