// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "collect/sysfs.h"
#include "laws-rdma/base/fatal.h"
#include "laws-rdma/base/limits.h"
#include "laws-rdma/transport/adapter.h"
#include "laws-rdma/transport/address.h"

#define MAX_GIDS 256
#define SOFTWARE_VENDOR 0xffffff /* the vendor ID of rxe; older kernels report 0 */

static struct ibv_device **list_devices(void)
{
	struct ibv_device **all = ibv_get_device_list(NULL);

	if (!all || !*all)
		fatal("this host has no RDMA device; load the adapter's driver and ib_uverbs, install ibverbs-providers, and see 'rdma link'. To test with Soft-RoCE instead, run: rdma link add rxe0 type rxe netdev NAME");
	return all;
}

void adapter_require_any(void)
{
	ibv_free_device_list(list_devices());
}

void fatal_verbs_error(const char *what)
{
	int err = errno;
	struct rlimit limit;

	if ((err == ENOMEM || err == EPERM || err == EAGAIN) &&
	    !getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur != RLIM_INFINITY)
		fatal("cannot %s: %s. Locked memory is limited to %llu KiB; raise 'ulimit -l' (LimitMEMLOCK= in a service) to 65536 or more",
		      what, strerror(err), (unsigned long long)limit.rlim_cur / 1024);
	fatal("cannot %s: %s; check 'rdma link' and the kernel log", what, strerror(err));
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device **all = list_devices(), **device = all;
	struct ibv_context *context;
	char names[200] = "";

	for (; *device && strcmp(ibv_get_device_name(*device), name) != 0; device++)
		APPEND(names, " %s", ibv_get_device_name(*device));
	if (!*device)
		fatal("there is no RDMA device '%s'; set --device to one of:%s", name, names);
	if ((*device)->transport_type != IBV_TRANSPORT_IB)
		fatal("%s is neither InfiniBand nor RoCE, so it does not support RDMA writes with immediate data; choose another device with --device",
		      name);
	context = ibv_open_device(*device);
	if (!context)
		fatal("cannot open %s: %m; check the permissions in /dev/infiniband", name);
	ibv_free_device_list(all);
	return context;
}

/* Asks the RDMA connection manager which port has the address. Returns false if none has. */
static bool find_port_by_address(struct sockaddr_storage local, struct port_spec *owner,
				 union ibv_gid *gid)
{
	struct rdma_event_channel *events = rdma_create_event_channel();
	struct rdma_cm_id *id;
	bool found = false;

	/* The TCP port is at the same offset in IPv4 and IPv6 addresses. */
	((struct sockaddr_in *)&local)->sin_port = 0;
	if (events && !rdma_create_id(events, &id, NULL, RDMA_PS_TCP)) {
		found = !rdma_bind_addr(id, (struct sockaddr *)&local) && id->verbs;
		if (found) {
			APPEND(owner->device, "%s", ibv_get_device_name(id->verbs->device));
			owner->port = id->port_num;
			*gid = id->route.addr.addr.ibaddr.sgid;
		}
		rdma_destroy_id(id);
	}
	if (events)
		rdma_destroy_event_channel(events);
	return found;
}

static unsigned int active_port(struct ibv_context *context, const struct port_spec *spec)
{
	struct ibv_port_attr attr;

	for (unsigned int port = spec->port ?: 1; !ibv_query_port(context, port, &attr); port++) {
		if (attr.state == IBV_PORT_ACTIVE)
			return port;
		if (spec->port)
			break;
	}
	fatal("%s has no %sactive port; see 'rdma link', and bring the link up", spec->device,
	      spec->port ? "such " : "");
}

/* Prefers the GID of the local address, then RoCE v2, which is routable, then IPv4. */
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

static void choose_path(struct ibv_context *context, struct port_spec *spec)
{
	struct rdma_path defaults = {};
	struct ibv_port_attr port;
	struct ibv_gid_entry gid;

	if (ibv_query_port(context, spec->port, &port) ||
	    ibv_query_gid_ex(context, spec->port, spec->gid_index, &gid, 0))
		fatal_verbs_error("set up the RDMA device");
	if (port.link_layer == IBV_LINK_LAYER_ETHERNET &&
	    (spec->path.traffic_class < 0 || spec->path.service_level < 0) &&
	    !path_ask_host(&gid, spec->path, &defaults))
		log_error(
			format_text(
				"cannot ask rdma_cm for this host's traffic class and service level (%m), so their defaults are 0; on a lossless network, give --traffic-class and --service-level")
				.text);
	defaults.global = port_needs_grh(&port);
	spec->path = path_with_defaults(spec->path, defaults);
}

void adapter_choose(struct port_spec *spec, const struct sockaddr_storage *local)
{
	struct port_spec owner = { .gid_index = spec->gid_index, .path = spec->path };
	struct ibv_context *context;
	union ibv_gid gid = {};

	adapter_require_any();
	if (local && find_port_by_address(*local, &owner, &gid) && !*spec->device)
		*spec = owner;
	if (!*spec->device)
		fatal("no RDMA device has this host's address %s; use an address on the adapter's network, or name the adapter with --device (see 'rdma link')",
		      local ? address_of(local).host : "");
	context = open_device(spec->device);
	spec->port = active_port(context, spec);
	if (spec->gid_index < 0)
		spec->gid_index = best_gid(context, spec->port, &gid);
	if (ibv_query_gid(context, spec->port, spec->gid_index, &gid) ||
	    !(gid.global.subnet_prefix | gid.global.interface_id))
		fatal("%s has no GID %d; choose --gid-index from those in 'ibv_devinfo -v'",
		      spec->device, spec->gid_index);
	choose_path(context, spec);
	ibv_close_device(context);
}

static bool can_create_qp(struct adapter *adapter, struct ibv_cq *cq, enum ibv_qp_type type,
			  uint32_t inline_bytes)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1, inline_bytes }, .qp_type = type
	};
	struct ibv_qp *qp = ibv_create_qp(adapter->pd, &attr);

	return qp && !ibv_destroy_qp(qp);
}

static uint64_t boot_id_hash(void)
{
	uint64_t hash = 0;
	char id[64];

	read_text(id, sizeof(id), "/proc/sys/kernel/random/boot_id");
	for (const char *c = id; *c; c++)
		hash = hash * 131 + *c;
	return hash;
}

/* Verbs cannot query the inline limit or UC and UD support, so try to create such queue pairs. */
static void probe_caps(struct adapter *adapter)
{
	struct ibv_cq *cq = verbs_must(ibv_create_cq(adapter->context, 2, NULL, NULL, 0),
				       "create a completion queue");
	uint32_t vendor = adapter->device.vendor_id, inline_bytes = 128;
	uint64_t ud_bits = CAP_UD | CAP_TAKES_PATH |
			   (adapter->spec.path.global ? CAP_NEEDS_GRH : 0);

	while (inline_bytes && !can_create_qp(adapter, cq, IBV_QPT_RC, inline_bytes))
		inline_bytes /= 2;
	adapter->caps = (struct adapter_caps){
		.has_uc = can_create_qp(adapter, cq, IBV_QPT_UC, inline_bytes),
		.has_ud = can_create_qp(adapter, cq, IBV_QPT_UD, inline_bytes) ? ud_bits : 0,
		.max_inline = inline_bytes,
		.max_sge = min_u64(adapter->device.max_sge, MAX_SGE),
		.mtu = 128U << adapter->port.active_mtu,
		.software = !vendor || vendor == SOFTWARE_VENDOR,
		.host = boot_id_hash(),
	};
	ibv_destroy_cq(cq);
}

void adapter_open(struct adapter *adapter, const struct port_spec *spec)
{
	*adapter = (struct adapter){ .spec = *spec, .context = open_device(spec->device) };
	adapter->pd = ibv_alloc_pd(adapter->context);
	if (!adapter->pd || ibv_query_device(adapter->context, &adapter->device) ||
	    ibv_query_port(adapter->context, spec->port, &adapter->port) ||
	    ibv_query_gid(adapter->context, spec->port, spec->gid_index, &adapter->gid))
		fatal_verbs_error("set up the RDMA device");
	probe_caps(adapter);
}

void *pages_alloc(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (pages == MAP_FAILED)
		fatal("cannot allocate %zu bytes: %m; free some memory, or lower --max-size", size);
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
	return verbs_must(adapter_try_register(adapter, start, size), "register memory");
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
