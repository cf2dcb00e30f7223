// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/owners/owner_interval.h"
#include "analysis/owners/quotas.h"
#include "snapshot/rows.h"

/* The bytes of the ACKs in one direction, as a share of the payload in the other. */
#define ACK_SHARE 0.02

struct both_ways {
	double tx, rx; /* bytes */
};

static void take_rdma(struct rdma_usage *usage, const struct rdma_usage *host,
		      const struct owner *owner)
{
	const uint64_t *counter = owner->counts.counter;

	*usage = (struct rdma_usage){ .counted = host->counted,
				      .tx_bytes = (double)counter[LAWS_C_RDMA_TX_BYTES],
				      .rx_bytes = (double)counter[LAWS_C_RDMA_RX_BYTES] };
	if (owner->rdma) {
		usage->devices = must(malloc(sizeof(*usage->devices)));
		usage->devices[usage->nr_devices++] = *owner->rdma;
		usage->tx_bytes = owner->rdma->tx_bytes;
		usage->rx_bytes = owner->rdma->rx_bytes;
		usage->messages = owner->rdma->messages;
		usage->bypassed = host->bypassed && isnan(usage->messages);
		usage->user_events = (double)owner->rdma->verbs.counter[LAWS_R_USER_EVENTS];
	} else if (counts_rdma_ns(&owner->counts)) {
		usage->messages = NAN;
		/* A port's counters do not say which owner moved the bytes. */
		if (isnan(host->messages) && owner->kind != OWNER_NOBODY)
			usage->tx_bytes = usage->rx_bytes = NAN;
	}
}

static struct both_ways remote_bytes(const struct interval *in)
{
	const uint64_t *c = in->counts.counter;
	uint64_t tx = c[LAWS_C_TCP_TX_BYTES] + c[LAWS_C_UDP_TX_BYTES];
	uint64_t rx = c[LAWS_C_TCP_RX_BYTES] + c[LAWS_C_UDP_RX_BYTES];
	uint64_t local_tx = c[LAWS_C_TCP_TX_LOCAL_BYTES] + c[LAWS_C_UDP_TX_LOCAL_BYTES];
	uint64_t local_rx = c[LAWS_C_TCP_RX_LOCAL_BYTES] + c[LAWS_C_UDP_RX_LOCAL_BYTES];

	if (in->link_is_local)
		return (struct both_ways){ (double)local_tx, (double)local_rx };
	return (struct both_ways){
		(double)(delta(local_tx, tx) + c[LAWS_C_VIRT_TX_BYTES]) +
			fmax(in->rdma.tx_bytes, 0),
		(double)(delta(local_rx, rx) + c[LAWS_C_VIRT_RX_BYTES]) +
			fmax(in->rdma.rx_bytes, 0),
	};
}

/* The owner's share of each direction. Sockets do not say which link they use, so it applies to all. */
static struct both_ways link_shares(const struct interval *in, const struct measurements *host)
{
	struct both_ways own = remote_bytes(in), all = remote_bytes(host->interval);
	double total = all.tx + all.rx;
	/* Forwarded traffic and other protocols take a share of the links too. */
	double explained = fmin(total / (host->link_payload * in->watched_s), 1);

	if (total == 0)
		return (struct both_ways){};
	return (struct both_ways){
		fmin(explained * (own.tx + ACK_SHARE * own.rx) / (all.tx + ACK_SHARE * all.rx), 1),
		fmin(explained * (own.rx + ACK_SHARE * own.tx) / (all.rx + ACK_SHARE * all.tx), 1),
	};
}

static bool is_link(const struct owner *owner, const struct link_usage *link)
{
	return owner->kind == OWNER_DEVICE && !strcmp(owner->name, link->name);
}

static void take_links(struct interval *in, const struct measurements *host,
		       const struct owner *owner)
{
	struct both_ways share = link_shares(in, host);
	bool is_a_link = FIND(l, host->interval->links, in->nr_links, is_link(owner, l));

	in->links = must(calloc(in->nr_links + 1, sizeof(*in->links)));

	for (size_t i = 0; i < in->nr_links; i++) {
		const struct link_usage *whole = &host->interval->links[i];
		struct link_usage *link = &in->links[i];
		double bytes = whole->tx_bytes + whole->rx_bytes;

		if (is_a_link)
			share.tx = share.rx = is_link(owner, whole);
		*link = *whole;
		link->tx_bytes *= share.tx;
		link->rx_bytes *= share.rx;
		link->others_tx_bytes = whole->tx_bytes - link->tx_bytes;
		link->others_rx_bytes = whole->rx_bytes - link->rx_bytes;
		if (bytes > 0)
			link->packets *= (link->tx_bytes + link->rx_bytes) / bytes;
	}
}

static bool has_busiest_process(const struct owner *owner, const struct interval *host)
{
	if (owner->kind == OWNER_CGROUP)
		return cgroup_is_within(host->busiest_process.cgroup, owner->cgroup);
	return owner->pid && owner->pid == host->busiest_process.pid;
}

/* An owner may have used more CPUs than its tasks can run on, because its softirqs run anywhere. */
static void limit_cpus(struct interval *in, unsigned int allowed)
{
	double used = (double)(interval_class(in, LAWS_CLASS_APP).all +
			       interval_class(in, LAWS_CLASS_OVERHEAD).all) /
		      NS_PER_S / in->watched_s;
	double cpus = used > 1.005 * allowed ? used : allowed;

	if (allowed && cpus < in->cpus) {
		in->cores *= cpus / in->cpus;
		in->cpus = cpus;
	}
}

void owner_interval_make(struct interval *in, const struct measurements *host,
			 const struct owner *owner)
{
	*in = *host->interval;
	in->host = host->interval;
	in->owner = owner;
	in->history = owner->history;
	in->unlisted = owner->may_be_hidden;
	in->deltas = NULL;
	in->counts = owner->counts;
	in->nr_unrelated = 0;
	if (!has_busiest_process(owner, host->interval))
		in->busiest_process = (struct process_usage){};
	in->host_bytes = socket_bytes(in->counts.counter);
	in->host_remote_bytes = delta(socket_local_bytes(in->counts.counter), in->host_bytes);
	in->host_udp_bytes = udp_bytes(in->counts.counter);
	in->host_udp_remote_bytes = delta(udp_local_bytes(in->counts.counter), in->host_udp_bytes);
	in->host_overhead_ns = interval_class(in, LAWS_CLASS_OVERHEAD).all;
	limit_cpus(in, owner->limits.cpus);
	in->quota = owner->limits.quota < in->cpus ? owner->limits.quota : 0;
	in->others_quota_ns = delta(quota_time_ns(in->end, &in->counts), owner->quota_ns);
	take_rdma(&in->rdma, &host->interval->rdma, owner);
	take_links(in, host, owner);
}
