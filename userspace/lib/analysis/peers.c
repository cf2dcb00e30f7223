// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/owners/owners.h"
#include "analysis/peers.h"
#include "snapshot/rows.h"

/* The sample is believed only if its bytes are within this share of those that were counted. */
#define MAX_MISMATCH 0.3

/* An owner with this share of the host's bytes may use the host's sample. */
#define NEARLY_ALL 0.95

static const char *const protocol_names[NR_PROTOCOLS] = {
	[PROTOCOL_NVME] = "NVMe/TCP",
	[PROTOCOL_NFS] = "NFS",
	[PROTOCOL_ISCSI] = "iSCSI",
	[PROTOCOL_SMB] = "SMB",
	[PROTOCOL_LUSTRE] = "Lustre",
	[PROTOCOL_HTTP] = "HTTP",
	[PROTOCOL_HTTPS] = "HTTPS",
	[PROTOCOL_OTHER_TLS] = "TLS",
	[PROTOCOL_SSH] = "SSH",
	[PROTOCOL_REDIS] = "Redis",
	[PROTOCOL_MEMCACHED] = "memcached",
	[PROTOCOL_POSTGRESQL] = "PostgreSQL",
	[PROTOCOL_MYSQL] = "MySQL",
	[PROTOCOL_KAFKA] = "Kafka",
};

/* The TCP payload that crossed the links, by the module's count. */
static double counted_bytes(const struct interval *in)
{
	uint64_t remote = delta(in->host_udp_remote_bytes, in->host_remote_bytes);

	return (double)(in->link_is_local ? delta(remote + in->host_udp_bytes, in->host_bytes) :
					    remote);
}

static bool is_owners(const struct peer_group *group, const struct owner *owner)
{
	if (!owner)
		return !*group->cgroup;
	if (owner->kind != OWNER_CGROUP || !*group->cgroup)
		return false;
	return owner->has_descendants ? cgroup_is_within(group->cgroup, owner->cgroup) :
					!strcmp(group->cgroup, owner->cgroup);
}

static struct peer_counts sampled_counts(const struct interval *in)
{
	struct peer_counts sum = {};

	for_each(group, in->peer_groups, in->nr_peer_groups)
		if (is_owners(group, in->owner))
			add_deltas(&sum, NULL, &group->counts, sizeof(sum));
	return sum;
}

static const char *main_protocol(const struct peer_counts *c)
{
	size_t most = PROTOCOL_OTHER;

	for (size_t i = 0; i < NR_PROTOCOLS; i++)
		if (c->protocol[i] > c->protocol[most])
			most = i;
	return protocol_names[most];
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? fmin((double)part / (double)whole, 1) : NAN;
}

static struct peers find_shares(const struct interval *in)
{
	struct peer_counts c = sampled_counts(in);
	struct peers p = PEERS_UNKNOWN;

	if (in->nr_peer_groups && counted_bytes(in) > 0)
		p.explained = (double)c.bytes / counted_bytes(in);
	if (!(fabs(p.explained - 1) <= MAX_MISMATCH))
		return p;

	p.nearby = share(c.nearby, c.bytes);
	/* Storage connections last long, so the bytes that the sample missed are not theirs. */
	p.rdma_ready = share(c.rdma_ready, c.bytes) * fmin(p.explained, 1);
	p.tls = share(c.tls, c.bytes);
	p.ktls_tx = share(c.ktls_tx, c.ktls_visible);
	p.ktls_rx = share(c.ktls_rx, c.ktls_visible);
	p.ktls_13 = share(c.ktls_13, c.ktls_visible);
	p.ktls_hw_tx = share(c.ktls_hw_tx, c.ktls_visible);
	p.ktls_hw_rx = share(c.ktls_hw_rx, c.ktls_visible);
	p.peer_limited = share(c.peer_limited, c.bytes);
	p.loss_limited = share(c.loss_limited, c.bytes);
	p.mss = c.segments ? round((double)c.bytes * SEGMENT_UNITS / (double)c.segments) : NAN;
	p.protocol = main_protocol(&c);
	return p;
}

struct peers peers_of(const struct interval *in)
{
	struct peers own = find_shares(in);

	if (in->owner && isnan(own.nearby) &&
	    counted_bytes(in) >= NEARLY_ALL * counted_bytes(in->host))
		return find_shares(in->host);
	return own;
}
