// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. uapi/laws.h describes the protocol. */
#include <linux/module.h>
#include <linux/random.h>
#include <net/genetlink.h>

#include "devices.h"
#include "hooks.h"
#include "ledger.h"
#include "netlink.h"
#include "watch.h"

#define INFO_SIZE 15000 /* the states and 150 hooks with the longest names would fit */

static struct genl_family family;
static u64 epoch;

static const struct {
	const char *name;
	enum laws_class class;
} states[__LAWS_STATE_MAX] = {
	[LAWS_STATE_IDLE] = { "idle", LAWS_CLASS_IDLE },
	[LAWS_STATE_APP] = { "app", LAWS_CLASS_APP },
	[LAWS_STATE_KERNEL] = { "kernel", LAWS_CLASS_APP },
	[LAWS_STATE_TCP_SEND] = { "tcp_send", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_TCP_RECV] = { "tcp_recv", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_TCP_CONN] = { "tcp_conn", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_RX] = { "net_rx", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_TX] = { "net_tx", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_IRQ] = { "net_irq", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_POST] = { "rdma_post", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_CQ] = { "rdma_cq", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_MR] = { "rdma_mr", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_CTL] = { "rdma_ctl", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_SOFT] = { "rdma_soft", LAWS_CLASS_OVERHEAD },
};

static int do_watch(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *detail = info->attrs[LAWS_A_DETAIL];
	const char *failed_hook = NULL;
	int err;

	if (detail && nla_get_u32(detail) & ~(LAWS_DETAIL_HOST | LAWS_DETAIL_RDMA)) {
		NL_SET_ERR_MSG_ATTR(info->extack, detail, "this module does not have that detail");
		return -EOPNOTSUPP;
	}

	err = laws_watch_add(info->snd_portid, detail ? nla_get_u32(detail) : 0, &failed_hook);
	if (failed_hook)
		GENL_SET_ERR_MSG(info, "a required hook is not working");
	else if (err == -EUSERS)
		GENL_SET_ERR_MSG(info, "too many clients are watching");
	return err;
}

static int do_unwatch(struct sk_buff *skb, struct genl_info *info)
{
	laws_watch_remove(info->snd_portid);
	return 0;
}

/* The put_*() functions return true when the message is full. */
static bool put_state_info(struct sk_buff *skb, unsigned int id)
{
	struct nlattr *nest = nla_nest_start(skb, LAWS_A_STATE);

	if (!nest || nla_put_u32(skb, LAWS_A_STATE_ID, id) ||
	    nla_put_string(skb, LAWS_A_STATE_NAME, states[id].name) ||
	    nla_put_u32(skb, LAWS_A_STATE_CLASS, states[id].class))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_hook(struct sk_buff *skb, const struct laws_hook *hook)
{
	struct nlattr *nest = nla_nest_start(skb, LAWS_A_HOOK);

	if (!nest || nla_put_string(skb, LAWS_A_HOOK_NAME, hook->name) ||
	    nla_put_u32(skb, LAWS_A_HOOK_KIND, hook->kind) ||
	    (hook->attached && !hook->error && nla_put_flag(skb, LAWS_A_HOOK_LIVE)) ||
	    (hook->error && nla_put_u32(skb, LAWS_A_HOOK_ERROR, -hook->error)))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool is_listed(const struct laws_hook *hook)
{
	return hook->error || (hook->module ? hook->attached : !(hook->flags & LAWS_DECOY));
}

static bool put_info(struct sk_buff *skb)
{
	const struct laws_hook *hook;
	unsigned int i;

	if (nla_put_u64_64bit(skb, LAWS_A_EPOCH, epoch, LAWS_A_PAD) ||
	    nla_put_u32(skb, LAWS_A_WATCHES, laws_watch_count()))
		return true;
	for (i = 1; i < laws_watch_nr_states(); i++)
		if (put_state_info(skb, i))
			return true;
	for_each_hook(hook, i)
		if (is_listed(hook) && put_hook(skb, hook))
			return true;
	return false;
}

static int do_get_info(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(INFO_SIZE, GFP_KERNEL);
	void *header;
	bool full;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &family, 0, LAWS_CMD_GET_INFO);

	mutex_lock(&laws_watch_mutex);
	full = !header || put_info(skb);
	mutex_unlock(&laws_watch_mutex);
	if (full) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static bool put_host(struct sk_buff *skb, const struct laws_snapshot *snap)
{
	struct nlattr *nest;

	if (nla_put_u64_64bit(skb, LAWS_A_EPOCH, epoch, LAWS_A_PAD) ||
	    nla_put_u32(skb, LAWS_A_DETAIL, snap->detail) ||
	    nla_put_u64_64bit(skb, LAWS_A_TIME_NS, snap->time_ns, LAWS_A_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_WATCHED_NS, snap->watched_ns, LAWS_A_PAD))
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
	u64 local_self = local->self >> LAWS_COST_SHIFT;
	u64 self = (other->self >> LAWS_COST_SHIFT) + local_self;

	if (!nest || nla_put_u32(skb, LAWS_A_STATE_ID, id) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_TIME_NS, other->time + local->time,
			      LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_SELF_NS, self, LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_LOCAL_NS, local->time, LAWS_A_STATE_PAD) ||
	    nla_put_u64_64bit(skb, LAWS_A_STATE_LOCAL_SELF_NS, local_self, LAWS_A_STATE_PAD))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_ledger(struct sk_buff *skb, const struct laws_snapshot *snap, unsigned int nr)
{
	const struct laws_cpu_totals *cpu = &snap->cpu[nr];
	struct nlattr *nest;
	unsigned int i;

	if (nla_put_u32(skb, LAWS_A_CPU, nr) ||
	    nla_put_u64_64bit(skb, LAWS_A_WATCHED_NS, cpu->watched_ns, LAWS_A_PAD))
		return true;
	for (i = 1; i < snap->nr_states; i++)
		if (put_state_time(skb, i, &cpu->counts))
			return true;

	nest = nla_nest_start(skb, LAWS_A_COUNTERS);
	if (!nest)
		return true;
	for (i = LAWS_C_PAD + 1; i <= LAWS_C_MAX; i++)
		if (i != LAWS_C_LOST_PROBES &&
		    nla_put_u64_64bit(skb, i, cpu->counts.counter[i], LAWS_C_PAD))
			return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_device_row(struct sk_buff *skb, const struct laws_device_list *list,
			   unsigned int id)
{
	const struct laws_device_counts *counts = &list->row[id].counts;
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
	struct laws_device_list *devices;
	unsigned int next; /* counts through the host, each possible CPU, then each device */
};

static struct dump *dump_of(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump) > sizeof(cb->ctx));
	return (struct dump *)cb->ctx;
}

static int dump_done(struct netlink_callback *cb)
{
	kvfree(dump_of(cb)->snap);
	kvfree(dump_of(cb)->devices);
	return 0;
}

static int dump_start(struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);

	dump->snap = laws_watch_read();
	dump->devices = laws_devices_read();
	if (dump->snap && dump->devices)
		return 0;
	dump_done(cb);
	return -ENOMEM;
}

static bool put_next(struct sk_buff *skb, const struct dump *dump)
{
	if (!dump->next)
		return put_host(skb, dump->snap);
	if (dump->next <= nr_cpu_ids)
		return put_ledger(skb, dump->snap, dump->next - 1);
	return put_device_row(skb, dump->devices, dump->next - 1 - nr_cpu_ids);
}

static int dump_counters(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump *dump = dump_of(cb);

	for (; dump->next <= nr_cpu_ids + dump->devices->count; dump->next++) {
		unsigned int nr = dump->next - 1;
		void *header;

		if (nr < nr_cpu_ids && !dump->snap->cpu[nr].watched_ns)
			continue;
		header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
				     NLM_F_MULTI, LAWS_CMD_GET_COUNTERS);
		if (!header || put_next(skb, dump)) {
			genlmsg_cancel(skb, header);
			return skb->len ?: -EMSGSIZE;
		}
		genlmsg_end(skb, header);
	}
	return 0;
}

static const struct nla_policy policy[LAWS_A_DETAIL + 1] = {
	[LAWS_A_DETAIL] = { .type = NLA_U32 },
};

static const struct genl_ops ops[] = {
	{ .cmd = LAWS_CMD_WATCH, .flags = GENL_ADMIN_PERM, .doit = do_watch },
	{ .cmd = LAWS_CMD_UNWATCH, .flags = GENL_ADMIN_PERM, .doit = do_unwatch },
	{ .cmd = LAWS_CMD_GET_INFO, .flags = GENL_ADMIN_PERM, .doit = do_get_info },
	{
		.cmd = LAWS_CMD_GET_COUNTERS,
		.flags = GENL_ADMIN_PERM,
		.start = dump_start,
		.dumpit = dump_counters,
		.done = dump_done,
	},
};

/* There is no module alias for the family, since one would let any user load the module. */
static struct genl_family family __ro_after_init = {
	.name = LAWS_GENL_NAME,
	.version = LAWS_GENL_VERSION,
	.maxattr = LAWS_A_DETAIL,
	.policy = policy,
	.module = THIS_MODULE,
	/* Attaching is slow; do not hold the mutex that other families share meanwhile. */
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init laws_netlink_init(void)
{
	epoch = get_random_u64();
	return genl_register_family(&family);
}

void laws_netlink_exit(void)
{
	genl_unregister_family(&family);
}
