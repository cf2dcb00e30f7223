// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. uapi/laws.h describes the protocol. */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <net/genetlink.h>

#include "core/status.h"
#include "core/watch.h"
#include "netlink/clients.h"
#include "netlink/dump.h"
#include "netlink/family.h"
#include "netlink/requests.h"

#define INFO_SIZE 15000 /* enough for all states and LAWS_MAX_LISTED_HOOKS hooks */

/*
 * A random number that changes at each load, from which clients learn that the counters were reset.
 */
u64 laws_epoch;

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
	[LAWS_STATE_NET_VIRT] = { "net_virt", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_POST] = { "rdma_post", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_CQ] = { "rdma_cq", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_MR] = { "rdma_mr", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_CTL] = { "rdma_ctl", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_RDMA_SOFT] = { "rdma_soft", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_UDP_SEND] = { "udp_send", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_UDP_RECV] = { "udp_recv", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_TUNNEL] = { "net_tunnel", LAWS_CLASS_OVERHEAD },
};

#define ALL_DETAILS (LAWS_DETAIL_HOST | LAWS_DETAIL_RDMA | LAWS_DETAIL_OWNERS)

/*
 * A container that shares the host's network namespace must not learn about processes outside its
 * PID namespace.
 */
static int check_namespace(struct netlink_ext_ack *extack)
{
	if (task_active_pid_ns(current) == &init_pid_ns)
		return 0;
	NL_SET_ERR_MSG(extack, "laws can be used only from the initial PID namespace");
	return -EPERM;
}

static int do_watch(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *detail = info->attrs[LAWS_A_DETAIL];
	int err = check_namespace(info->extack);

	if (err)
		return err;
	if (detail && nla_get_u32(detail) & ~ALL_DETAILS) {
		NL_SET_ERR_MSG_ATTR(
			info->extack, detail,
			"LAWS_A_DETAIL has a bit that this version of laws.ko does not support");
		return -EOPNOTSUPP;
	}
	return laws_request(skb, info, LAWS_DETAIL_HOST | (detail ? nla_get_u32(detail) : 0));
}

static int do_end_watch(struct sk_buff *skb, struct genl_info *info)
{
	return check_namespace(info->extack) ?: laws_request(skb, info, 0);
}

static int do_exclude(struct sk_buff *skb, struct genl_info *info)
{
	return check_namespace(info->extack) ?: laws_client_add(info->snd_portid);
}

/* The put_*() functions return true if the message is full. */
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

static bool put_hook(struct sk_buff *skb, const struct laws_hook_status *hook)
{
	struct nlattr *nest = nla_nest_start(skb, LAWS_A_HOOK);

	if (!nest || nla_put_string(skb, LAWS_A_HOOK_NAME, hook->name) ||
	    nla_put_u32(skb, LAWS_A_HOOK_KIND, hook->kind) ||
	    (hook->live && nla_put_flag(skb, LAWS_A_HOOK_LIVE)) ||
	    (hook->error && nla_put_u32(skb, LAWS_A_HOOK_ERROR, -hook->error)))
		return true;
	nla_nest_end(skb, nest);
	return false;
}

static bool put_info(struct sk_buff *skb)
{
	unsigned int i;

	if (nla_put_u64_64bit(skb, LAWS_A_EPOCH, laws_epoch, LAWS_A_PAD) ||
	    nla_put_u32(skb, LAWS_A_WATCHES, laws_watch_count()))
		return true;
	for (i = 1; i <= LAWS_STATE_MAX; i++)
		if (laws_status.states & BIT(i) && put_state_info(skb, i))
			return true;
	for (i = 0; i < laws_status.nr_hooks; i++)
		if (put_hook(skb, &laws_status.hook[i]))
			return true;
	return false;
}

static int do_get_info(struct sk_buff *request, struct genl_info *info)
{
	int err = check_namespace(info->extack);
	struct sk_buff *skb;
	void *header;
	bool full;

	if (err)
		return err;
	skb = genlmsg_new(INFO_SIZE, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &laws_family, 0, LAWS_CMD_GET_INFO);

	mutex_lock(&laws_status_mutex);
	full = !header || put_info(skb);
	mutex_unlock(&laws_status_mutex);
	if (full) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int start_dump(struct netlink_callback *cb)
{
	return check_namespace(cb->extack) ?: laws_dump_start(cb);
}

static const struct nla_policy policy[LAWS_A_DETAIL + 1] = {
	[LAWS_A_DETAIL] = { .type = NLA_U32 },
};

static const struct genl_ops ops[] = {
	{ .cmd = LAWS_CMD_WATCH, .flags = GENL_ADMIN_PERM, .doit = do_watch },
	{ .cmd = LAWS_CMD_UNWATCH, .flags = GENL_ADMIN_PERM, .doit = do_end_watch },
	{ .cmd = LAWS_CMD_STANDBY, .flags = GENL_ADMIN_PERM, .doit = do_end_watch },
	{ .cmd = LAWS_CMD_EXCLUDE, .flags = GENL_ADMIN_PERM, .doit = do_exclude },
	{ .cmd = LAWS_CMD_GET_INFO, .flags = GENL_ADMIN_PERM, .doit = do_get_info },
	{
		.cmd = LAWS_CMD_GET_COUNTERS,
		.flags = GENL_ADMIN_PERM,
		.start = start_dump,
		.dumpit = laws_dump_next,
		.done = laws_dump_done,
	},
};

/* There is no module alias for the family, since one would let any user load the module. */
struct genl_family laws_family __ro_after_init = {
	.name = LAWS_GENL_NAME,
	.version = LAWS_GENL_VERSION,
	.maxattr = LAWS_A_DETAIL,
	.policy = policy,
	.module = THIS_MODULE,
	/* A dump waits for every CPU, so do not hold genl_mutex, which other families share. */
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

int __init laws_netlink_init(void)
{
	laws_epoch = get_random_u64();
	return genl_register_family(&laws_family);
}

void laws_netlink_exit(void)
{
	genl_unregister_family(&laws_family);
}
