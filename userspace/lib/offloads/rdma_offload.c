// SPDX-License-Identifier: GPL-2.0-only
/*
 * The offload that moves TCP's traffic on the links to RDMA. It takes away that traffic's part of
 * o, adds the cost of posting the same calls as messages, and has the adapter as a limit.
 */
#include <assert.h>
#include <math.h>

#include "model/rdma_cost.h"
#include "analysis/measurements.h"

static_assert(RDMA_COST_BUCKETS == LAWS_SIZES, "the histograms must agree");

/* The histograms hold local calls too, which are taken to be like the others. */
static double share_of_calls_moved(const struct report *r)
{
	double local = (double)tcp_local_bytes(r->interval->counts.counter) / r->tcp.bytes;

	return (r->interval->link_is_local ? local : 1 - local) *
	       fmin(1, r->link_bytes / report_linkward_bytes(r));
}

static double share_of_o_moved(const struct report *r, double o_ns)
{
	double not_tcp = o_ns - r->tcp.o_ns + report_state_ns(r, LAWS_STATE_NET_VIRT) +
			 (double)r->interval->counts.counter[LAWS_C_NOT_TCP_NS];

	return fmax(r->wire_share - not_tcp / o_ns, 0);
}

static struct rdma_cost cost_of_calls(const struct report *r)
{
	const struct counts *counts = &r->interval->counts;
	const uint64_t *counter = counts->counter;

	return rdma_workload_cost(
		r->rdma_profile,
		(struct call_mix){ counts->tx_sizes, (double)counter[LAWS_C_TCP_TX_BYTES] },
		(struct call_mix){ counts->rx_sizes, (double)counter[LAWS_C_TCP_RX_BYTES] },
		(double)(counter[LAWS_C_TCP_CONNECTS] + counter[LAWS_C_TCP_ACCEPTS]));
}

void predict_rdma(struct report *r, struct ratios ratios)
{
	double o_ns = r->o_cpus * r->interval->watched_s * NS_PER_S, moved;
	struct rdma_cost cost = cost_of_calls(r);
	struct offload unbatched;

	/* Forwarded traffic has no calls to price. */
	if (r->traffic != TRAFFIC_ENOUGH || r->bytes_from_links || isnan(cost.host_ns)) {
		ratios.alpha = ratios.beta = ratios.share = ratios.added = NAN;
		r->rdma_offload = (struct offload){ "rdma", ratios, { NAN }, { NAN, NAN }, NAN };
		return;
	}

	ratios.share = r->tcp.bytes > 0 ? share_of_o_moved(r, o_ns) : 0;
	moved = ratios.share > 0 ? share_of_calls_moved(r) : 0;
	ratios.beta = 1;
	/* There is one adapter, and o is spread over all the CPUs. */
	ratios.alpha = laws_alpha_for(ratios, moved * cost.adapter_ns * r->usable_cpus / o_ns);
	ratios.added = moved * cost.host_ns / o_ns;
	r->rdma_offload = report_judge_offload(r, "rdma", ratios, true);

	ratios.added = r->rdma_unbatched = moved * cost.host_high_ns / o_ns;
	unbatched = report_judge_offload(r, "rdma", ratios, true);
	r->rdma_offload.benefit.low = unbatched.benefit.low;
}
