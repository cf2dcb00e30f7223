// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the reply to LAWS_CMD_GET_COUNTERS. The snapshot is taken once, when the dump starts, and
 * every message comes from it. The put_*() functions return true if the message is full.
 */
#include <net/genetlink.h>

#include "core/gate.h"
#include "core/ledger.h"
#include "core/rdma_stats.h"
#include "core/status.h"
#include "core/watch.h"
#include "netlink/clients.h"
#include "netlink/dump.h"
#include "netlink/family.h"
#include "netlink/requests.h"
#include "owners/rows.h"

static void report_profiler(struct laws_counts *counts)
{
	struct laws_slot *kernel = &counts->slot[LAWS_SLOT(LAWS_STATE_KERNEL, 0)];
	struct laws_slot *profiler = &counts->slot[LAWS_SLOT_PROFILER];

	/* The counter has all of this time, so SELF_NS leaves out the hooks' part of it. */
	counts->counter[LAWS_C_PROFILER_NS] = profiler->time;
	kernel->time += profiler->time;
	*profiler = (struct laws_slot){};
}

/*
 * Hooks record whatever is cheapest for them. This adds the internal slots to their states, and
 * derives the counters that the protocol has but hooks do not write.
 */
static void convert_to_uapi(struct laws_counts *counts)
{
	u64 *counter = counts->counter;
	unsigned int i;

	report_profiler(counts);
	laws_move_slot(counts, LAWS_SLOT_CRYPTD, LAWS_SLOT(LAWS_STATE_KERNEL, 0));
	laws_move_slot(counts, LAWS_SLOT_NAPI, LAWS_SLOT(LAWS_STATE_NET_RX, 0));
	for (i = 0; i < 2; i++) {
		counter[LAWS_C_NOT_TCP_NS] += counts->slot[LAWS_SLOT(LAWS_STATE_NOT_TCP, i)].time;
		laws_move_slot(counts, LAWS_SLOT(LAWS_STATE_NOT_TCP, i),
			       LAWS_SLOT(LAWS_STATE_NET_RX, i));
		counter[LAWS_C_TCP_EMPTY_CALLS] += counts->sizes[i][0];
	}
	counter[LAWS_C_SPIN_NS] = counts->slot[LAWS_SLOT(LAWS_STATE_SPIN, 0)].time;
	laws_move_slot(counts, LAWS_SLOT(LAWS_STATE_SPIN, 0), LAWS_SLOT(LAWS_STATE_NET_RX, 0));
	for (i = 0; i < LAWS_SIZES; i++) {
		counter[LAWS_C_TCP_RX_CALLS] += counts->sizes[0][i];
		counter[LAWS_C_TCP_TX_CALLS] += counts->sizes[1][i];
	}
}

/* The first message is built in the sender's context, while its request is being handled. */
static bool put_costs(struct sk_buff *skb)
{
	struct laws_client_times clients = laws_clients_read();

	return nla_put_u64_64bit(skb, LAWS_A_ATTACH_NS, laws_requests_cost_ns(), LAWS_A_PAD) ||
	       nla_put_u64_64bit(skb, LAWS_A_STANDBY_NS, laws_gate_cost_ns(), LAWS_A_PAD) ||
	       nla_put_u64_64bit(skb, LAWS_A_INTERRUPTS, laws_status_interrupts(), LAWS_A_PAD) ||
	       nla_put_u64_64bit(skb, LAWS_A_OTHERS_NS, clients.others_ns, LAWS_A_PAD) ||
	       nla_put_u64_64bit(skb, LAWS_A_OWN_SOFTIRQ_NS, clients.own_softirq_ns, LAWS_A_PAD);
}

static bool put_host(struct sk_buff *skb, const struct laws_snapshot *snap)
{
	struct nlattr *nest;

	if (nla_put_u64_64bit(skb, LAWS_A_EPOCH, laws_epoch, LAWS_A_PAD) ||
	    nla_put_u32(skb, LAWS_A_DETAIL, snap->detail) ||
	    nla_put_u64_64bit(skb, LAWS_A_TIME_NS, snap->time_ns, LAWS_A_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_WATCHED_NS, snap->watched_ns, LAWS_A_PAD) ||
	    put_costs(skb))
		return true;
	nest = nla_nest_start(skb, LAWS_A_COUNTERS);
	if (!nest || nla_put_u64_64bit(skb, LAWS_C_LOST_PROBES, snap->lost_probes, LAWS_C_PAD))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_state_time(struct sk_buff *skb, unsigned int id, const struct laws_counts *counts)
{
	const struct laws_slot *other = &counts->slot[LAWS_SLOT(id, 0)];
	const struct laws_slot *local = &counts->slot[LAWS_SLOT(id, 1)];
	struct nlattr *nest = nla_nest_start(skb, LAWS_A_STATE);
	u64 local_self = local->hook_cost >> LAWS_COST_SHIFT;
	u64 hook_cost = (other->hook_cost >> LAWS_COST_SHIFT) + local_self;

	if (!nest || nla_put_u32(skb, LAWS_A_STATE_ID, id) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_TIME_NS, other->time + local->time,
			      LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_SELF_NS, hook_cost, LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_LOCAL_NS, local->time, LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_LOCAL_SELF_NS, local_self, LAWS_A_STATE_PAD))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_sizes(struct sk_buff *skb, int type, const u64 *sizes)
{
	return nla_put_64bit(skb, type, LAWS_SIZES * sizeof(*sizes), sizes, LAWS_A_PAD);
}

static bool put_counts(struct sk_buff *skb, const struct laws_counts *counts, u32 states,
		       bool with_zeros)
{
	const u64 *counter = counts->counter;
	struct nlattr *nest;
	unsigned int i;

	for (i = 1; i <= LAWS_STATE_MAX; i++)
		if (states & BIT(i) &&
		    (with_zeros ||
		     memchr_inv(&counts->slot[LAWS_SLOT(i, 0)], 0, 2 * sizeof(*counts->slot))) &&
		    put_state_time(skb, i, counts))
			return true;
	if (((with_zeros || counter[LAWS_C_TCP_TX_CALLS]) &&
	     put_sizes(skb, LAWS_A_TX_SIZES, counts->sizes[1])) ||
	    ((with_zeros || counter[LAWS_C_TCP_RX_CALLS]) &&
	     put_sizes(skb, LAWS_A_RX_SIZES, counts->sizes[0])))
		return true;

	nest = nla_nest_start(skb, LAWS_A_COUNTERS);
	if (!nest)
		return true;
	for (i = LAWS_C_PAD + 1; i <= LAWS_C_MAX; i++)
		if (i != LAWS_C_LOST_PROBES && (with_zeros || counter[i]) &&
		    nla_put_u64_64bit(skb, i, counter[i], LAWS_C_PAD))
			return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_cpu_totals(struct sk_buff *skb, const struct laws_snapshot *snap, unsigned int nr)
{
	const struct laws_cpu_totals *cpu = &snap->cpu[nr];

	return nla_put_u32(skb, LAWS_A_CPU, nr) ||
	       nla_put_u64_64bit(skb, LAWS_A_WATCHED_NS, cpu->watched_ns, LAWS_A_PAD) ||
	       put_counts(skb, &cpu->counts, snap->states, true);
}

static bool put_row(struct sk_buff *skb, const struct laws_snapshot *snap, unsigned int index)
{
	const struct laws_row_copy *row = &snap->rows->row[index];
	struct nlattr *nest = nla_nest_start(skb, LAWS_A_ROW);
	const struct laws_row_key *key = &row->key;

	if (!nest || nla_put_u64_64bit(skb, LAWS_A_ROW_ID, row->id, LAWS_A_ROW_PAD) ||
	    nla_put_u32(skb, LAWS_A_ROW_KIND, key->kind) ||
	    (row->parent && nla_put_u64_64bit(skb, LAWS_A_ROW_HEIR, row->parent, LAWS_A_ROW_PAD)) ||
	    (*row->name && nla_put_string(skb, LAWS_A_ROW_NAME, row->name)))
		return true;
	if (key->kind == LAWS_ROW_PROCESS &&
	    (nla_put_u32(skb, LAWS_A_ROW_PID, key->pid) ||
	     nla_put_u64_64bit(skb, LAWS_A_ROW_START_NS, key->start, LAWS_A_ROW_PAD)))
		return true;
	if (key->kind == LAWS_ROW_DEVICE && nla_put_u32(skb, LAWS_A_ROW_IFINDEX, key->object))
		return true;
	nla_nest_end(skb, nest);
	return put_counts(skb, &row->counts, snap->states, false);
}

static bool put_rdma_device(struct sk_buff *skb, const struct laws_rdma_stats_list *list,
			    unsigned int id)
{
	const struct laws_rdma_counts *counts = &list->row[id].counts;
	struct nlattr *device = nla_nest_start(skb, LAWS_A_RDMA_DEVICE), *nest;
	unsigned int i;

	if (!device || nla_put_u32(skb, LAWS_A_RDMA_ID, id) ||
	    nla_put_string(skb, LAWS_A_RDMA_NAME, list->row[id].name) ||
	    nla_put_64bit(skb, LAWS_A_RDMA_SIZES, sizeof(counts->sizes), counts->sizes,
			  LAWS_A_RDMA_PAD))
		return true;
	nest = nla_nest_start(skb, LAWS_A_RDMA_COUNTERS);
	if (!nest)
		return true;
	for (i = LAWS_R_PAD + 1; i <= LAWS_R_MAX; i++)
		if (nla_put_u64_64bit(skb, i, counts->counter[i], LAWS_R_PAD))
			return true;
	nla_nest_end(skb, nest);
	nla_nest_end(skb, device);
	return false;
}

struct dump {
	struct laws_snapshot *snap;
	struct laws_rdma_stats_list *devices;
	/*
	 * The index of the next message. The order is the host, each possible CPU, each RDMA
	 * device, and each row.
	 */
	unsigned int next;
};

static struct dump *dump_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump) > sizeof(cb->ctx));
	return (struct dump *)cb->ctx;
}

int laws_dump_done(struct netlink_callback *cb)
{
	laws_snapshot_free(dump_of(cb)->snap);
	kvfree(dump_of(cb)->devices);
	return 0;
}

static unsigned int nr_rows(const struct dump *dump)
{
	return dump->snap->rows ? dump->snap->rows->count : 0;
}

int laws_dump_start(struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);
	unsigned int i;

	dump->snap = laws_status_read(laws_watch_detail(NETLINK_CB(cb->skb).portid));
	dump->devices = laws_rdma_stats_read();
	if (!dump->snap || !dump->devices) {
		laws_dump_done(cb);
		return -ENOMEM;
	}
	for (i = 0; i < nr_cpu_ids; i++)
		convert_to_uapi(&dump->snap->cpu[i].counts);
	for (i = 0; i < nr_rows(dump); i++) {
		convert_to_uapi(&dump->snap->rows->row[i].counts);
		cond_resched();
	}
	return 0;
}

static bool put_next(struct sk_buff *skb, const struct dump *dump)
{
	unsigned int index = dump->next;

	if (!index--)
		return put_host(skb, dump->snap);
	if (index < nr_cpu_ids)
		return put_cpu_totals(skb, dump->snap, index);
	index -= nr_cpu_ids;
	if (index < dump->devices->count)
		return put_rdma_device(skb, dump->devices, index);
	return put_row(skb, dump->snap, index - dump->devices->count);
}

int laws_dump_next(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);

	for (; dump->next <= nr_cpu_ids + dump->devices->count + nr_rows(dump); dump->next++) {
		unsigned int nr = dump->next - 1;
		void *header;

		if (nr < nr_cpu_ids && !dump->snap->cpu[nr].watched_ns)
			continue;
		header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				     &laws_family, NLM_F_MULTI, LAWS_CMD_GET_COUNTERS);
		if (!header || put_next(skb, dump)) {
			genlmsg_cancel(skb, header);
			return skb->len ?: -EMSGSIZE;
		}
		genlmsg_end(skb, header);
	}
	return 0;
}
