// SPDX-License-Identifier: GPL-2.0-only
/*
 * Predicts the effect of moving the links' TCP traffic to RDMA. That removes the traffic's network
 * overhead, adds the cost of posting each call as a message, and makes the adapter a possible limit.
 */
#include <assert.h>
#include <math.h>

#include "offloads/predict.h"
#include "offloads/rdma_cost.h"

static_assert(RDMA_COST_BUCKETS == LAWS_SIZES, "the histograms must agree");

/* The histograms include local calls, which are assumed to be the same size as remote ones. */
static double share_of_calls_moved(const struct measurements *m)
{
	double local = (double)tcp_local_bytes(m->interval->counts.counter) / m->tcp.bytes;

	return (m->interval->link_is_local ? local : 1 - local) *
	       fmin(1, m->link_bytes / measured_remote_bytes(m));
}

static double share_of_o_moved(const struct measurements *m, double o_ns)
{
	double not_tcp = o_ns - m->tcp.o_ns + interval_state_ns(m->interval, LAWS_STATE_NET_VIRT) +
			 measured_other_protocols_ns(m);

	return fmax(m->wire_share - not_tcp / o_ns, 0);
}

static struct rdma_cost cost_of_calls(const struct measurements *m,
				      const struct rdma_profile *profile)
{
	const struct counts *counts = &m->interval->counts;
	const uint64_t *counter = counts->counter;

	return rdma_workload_cost(
		profile,
		(struct call_mix){ counts->tx_sizes, (double)counter[LAWS_C_TCP_TX_BYTES] },
		(struct call_mix){ counts->rx_sizes, (double)counter[LAWS_C_TCP_RX_BYTES] },
		(double)(counter[LAWS_C_TCP_CONNECTS] + counter[LAWS_C_TCP_ACCEPTS]));
}

struct prediction predict_rdma(struct predictions *p, struct ratios ratios)
{
	const struct measurements *m = p->measured;
	double o_ns = m->o_cpus * m->interval->watched_s * NS_PER_S, moved;
	struct rdma_cost cost = cost_of_calls(m, p->what_if->rdma_profile);
	struct prediction likely = prediction_unknown(PREDICTION_RDMA, "rdma");

	/* Forwarded traffic has no calls to turn into messages. */
	if (m->traffic != TRAFFIC_ENOUGH || m->bytes_from_links || isnan(cost.host_ns)) {
		likely.ratios.added = NAN;
		return likely;
	}
	ratios.share = m->tcp.bytes > 0 ? share_of_o_moved(m, o_ns) : 0;
	moved = ratios.share > 0 ? share_of_calls_moved(m) : 0;
	ratios.beta = 1;
	/* There is one adapter, but the overhead is spread over all the CPUs. */
	ratios.alpha = laws_alpha_for(ratios, moved * cost.adapter_ns * m->usable_cpus / o_ns);
	ratios.added = moved * cost.host_ns / o_ns;
	likely = prediction_make(m, likely.kind, likely.name, ratios, true);

	ratios.added = p->rdma_unbatched = moved * cost.host_high_ns / o_ns;
	likely.benefit.low = prediction_make(m, likely.kind, likely.name, ratios, true).benefit.low;
	return likely;
}
