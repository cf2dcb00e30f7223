// SPDX-License-Identifier: GPL-2.0-only
#include <netlink/attr.h>
#include <netlink/genl/genl.h>
#include <netlink/msg.h>

#include "collect/decode.h"

/* Whatever has an unknown type is skipped, so that a newer module can be read. */
#define for_each_attr(attr, message, left) nlmsg_for_each_attr(attr, message, GENL_HDRLEN, left)

static bool get_u32(const struct nlattr *attr, uint32_t *value)
{
	if (!attr || nla_len(attr) != sizeof(*value))
		return false;
	*value = nla_get_u32(attr);
	return true;
}

static bool get_u64(const struct nlattr *attr, uint64_t *value)
{
	if (!attr || nla_len(attr) != sizeof(*value))
		return false;
	*value = nla_get_u64(attr);
	return true;
}

static bool get_name(const struct nlattr *attr, char *name, size_t size)
{
	return attr && nla_len(attr) > 1 && nla_strlcpy(name, attr, size) && *name;
}

static bool decode_state_info(struct nlattr *nest, struct snapshot *snapshot)
{
	struct nlattr *attrs[LAWS_A_STATE_MAX + 1];
	uint32_t id, class;

	if (nla_parse_nested(attrs, LAWS_A_STATE_MAX, nest, NULL) ||
	    !get_u32(attrs[LAWS_A_STATE_ID], &id) || id >= MAX_STATES ||
	    !get_u32(attrs[LAWS_A_STATE_CLASS], &class) || class > LAWS_CLASS_OVERHEAD)
		return false;
	snapshot->states[id].class = class;
	return get_name(attrs[LAWS_A_STATE_NAME], snapshot->states[id].name, LAWS_NAME_SIZE);
}

static bool decode_hook(struct nlattr *nest, struct snapshot *snapshot)
{
	struct hook_info *hook = PUSH(snapshot->hooks, snapshot->nr_hooks);
	struct nlattr *attrs[LAWS_A_HOOK_MAX + 1];
	uint32_t kind, error = 0;

	if (nla_parse_nested(attrs, LAWS_A_HOOK_MAX, nest, NULL) ||
	    !get_u32(attrs[LAWS_A_HOOK_KIND], &kind))
		return false;
	get_u32(attrs[LAWS_A_HOOK_ERROR], &error);
	hook->kind = kind;
	hook->live = attrs[LAWS_A_HOOK_LIVE];
	hook->error = (int)error;
	return get_name(attrs[LAWS_A_HOOK_NAME], hook->name, LAWS_NAME_SIZE);
}

bool decode_info(struct nlmsghdr *message, struct snapshot *snapshot)
{
	struct nlattr *attr;
	int left;

	if (!genlmsg_valid_hdr(message, 0))
		return false;
	for_each_attr(attr, message, left)
	{
		if (nla_type(attr) == LAWS_A_STATE && !decode_state_info(attr, snapshot))
			return false;
		if (nla_type(attr) == LAWS_A_HOOK && !decode_hook(attr, snapshot))
			return false;
	}
	return true;
}

static bool decode_state_time(struct nlattr *nest, struct cpu_sample *cpu)
{
	struct nlattr *attrs[LAWS_A_STATE_MAX + 1];
	uint32_t id;

	return !nla_parse_nested(attrs, LAWS_A_STATE_MAX, nest, NULL) &&
	       get_u32(attrs[LAWS_A_STATE_ID], &id) && id < MAX_STATES &&
	       get_u64(attrs[LAWS_A_STATE_TIME_NS], &cpu->state[id].all) &&
	       get_u64(attrs[LAWS_A_STATE_SELF_NS], &cpu->state[id].self) &&
	       get_u64(attrs[LAWS_A_STATE_LOCAL_NS], &cpu->state[id].local) &&
	       get_u64(attrs[LAWS_A_STATE_LOCAL_SELF_NS], &cpu->state[id].local_self);
}

static bool decode_cpu(struct nlmsghdr *message, struct nlattr **attrs, struct nlattr **counters,
		       struct snapshot *snapshot)
{
	struct cpu_sample *cpu = PUSH(snapshot->cpus, snapshot->nr_cpus);
	struct nlattr *attr;
	int left;

	if (!get_u32(attrs[LAWS_A_CPU], &cpu->nr) || cpu->nr >= MAX_CPUS ||
	    (snapshot->nr_cpus > 1 && cpu->nr <= cpu[-1].nr) ||
	    !get_u64(attrs[LAWS_A_WATCHED_NS], &cpu->watched_ns))
		return false;
	cpu->core = cpu->nr;

	for (int i = LAWS_C_PAD + 1; i <= LAWS_C_MAX; i++)
		if (i != LAWS_C_LOST_PROBES && !get_u64(counters[i], &cpu->counter[i]))
			return false;
	for_each_attr(attr, message, left) if (nla_type(attr) == LAWS_A_STATE &&
					       !decode_state_time(attr, cpu)) return false;
	return true;
}

static bool decode_verbs(struct nlattr *nest, struct snapshot *snapshot)
{
	struct verbs_sample *device = PUSH(snapshot->verbs, snapshot->nr_verbs);
	struct nlattr *attrs[LAWS_A_RDMA_MAX + 1], *counters[LAWS_R_MAX + 1];

	if (nla_parse_nested(attrs, LAWS_A_RDMA_MAX, nest, NULL) || !attrs[LAWS_A_RDMA_COUNTERS] ||
	    nla_parse_nested(counters, LAWS_R_MAX, attrs[LAWS_A_RDMA_COUNTERS], NULL) ||
	    nla_memcpy(device->sizes, attrs[LAWS_A_RDMA_SIZES], sizeof(device->sizes)) !=
		    sizeof(device->sizes))
		return false;
	for (int i = LAWS_R_PAD + 1; i <= LAWS_R_MAX; i++)
		if (!get_u64(counters[i], &device->counter[i]))
			return false;
	return get_name(attrs[LAWS_A_RDMA_NAME], device->name, sizeof(device->name));
}

bool decode_counters(struct nlmsghdr *message, struct snapshot *snapshot)
{
	struct nlattr *attrs[LAWS_A_MAX + 1], *counters[LAWS_C_MAX + 1];
	uint32_t detail;

	if (genlmsg_parse(message, 0, attrs, LAWS_A_MAX, NULL))
		return false;
	if (attrs[LAWS_A_RDMA_DEVICE])
		return decode_verbs(attrs[LAWS_A_RDMA_DEVICE], snapshot);
	if (!attrs[LAWS_A_CPU] && !attrs[LAWS_A_EPOCH])
		return true;
	if (!attrs[LAWS_A_COUNTERS] ||
	    nla_parse_nested(counters, LAWS_C_MAX, attrs[LAWS_A_COUNTERS], NULL))
		return false;
	if (attrs[LAWS_A_CPU])
		return decode_cpu(message, attrs, counters, snapshot);

	snapshot->has_rdma = get_u32(attrs[LAWS_A_DETAIL], &detail) && detail & LAWS_DETAIL_RDMA;
	snapshot->has_ledger = get_u64(attrs[LAWS_A_EPOCH], &snapshot->epoch) &&
			       get_u64(attrs[LAWS_A_TIME_NS], &snapshot->time_ns) &&
			       get_u64(attrs[LAWS_A_WATCHED_NS], &snapshot->watched_ns) &&
			       get_u64(counters[LAWS_C_LOST_PROBES], &snapshot->lost_probes);
	return snapshot->has_ledger;
}
