// SPDX-License-Identifier: GPL-2.0-only
#include <net/if.h>
#include <netlink/attr.h>
#include <netlink/genl/genl.h>
#include <netlink/msg.h>
#include <stdlib.h>
#include <string.h>

#include "collect/decode.h"

/* Attributes of unknown types are skipped, so that a newer module can be read. */
#define for_each_attr(attr, message, left) nlmsg_for_each_attr(attr, message, GENL_HDRLEN, left)

/* These return false, and leave the value alone, if the attribute is missing or the wrong size. */
static bool get_u32(const struct nlattr *attr, uint32_t *value)
{
	return attr && nla_len(attr) == sizeof(*value) && nla_memcpy(value, attr, sizeof(*value));
}

static bool get_u64(const struct nlattr *attr, uint64_t *value)
{
	return attr && nla_len(attr) == sizeof(*value) && nla_memcpy(value, attr, sizeof(*value));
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
	for_each_attr(attr, message, left) {
		if (nla_type(attr) == LAWS_A_STATE && !decode_state_info(attr, snapshot))
			return false;
		if (nla_type(attr) == LAWS_A_HOOK && !decode_hook(attr, snapshot))
			return false;
	}
	return true;
}

static bool decode_state_time(struct nlattr *nest, struct counts *counts)
{
	struct nlattr *attrs[LAWS_A_STATE_MAX + 1];
	uint32_t id;

	return !nla_parse_nested(attrs, LAWS_A_STATE_MAX, nest, NULL) &&
	       get_u32(attrs[LAWS_A_STATE_ID], &id) && id < MAX_STATES &&
	       get_u64(attrs[LAWS_A_STATE_TIME_NS], &counts->state[id].all) &&
	       get_u64(attrs[LAWS_A_STATE_SELF_NS], &counts->state[id].self) &&
	       get_u64(attrs[LAWS_A_STATE_LOCAL_NS], &counts->state[id].local) &&
	       get_u64(attrs[LAWS_A_STATE_LOCAL_SELF_NS], &counts->state[id].local_self);
}

static bool get_sizes(const struct nlattr *attr, uint64_t sizes[LAWS_SIZES])
{
	return nla_memcpy(sizes, attr, LAWS_SIZES * sizeof(*sizes)) == LAWS_SIZES * sizeof(*sizes);
}

/*
 * A row's message omits the counters that are zero. A CPU's message must have all those of the first
 * release, which end with LAWS_C_ROWLESS.
 */
static bool decode_counts(struct nlmsghdr *message, struct nlattr **attrs, struct nlattr **counters,
			  struct counts *counts)
{
	bool is_cpu = attrs[LAWS_A_CPU];
	struct nlattr *attr;
	int left;

	for (int i = LAWS_C_PAD + 1; i <= LAWS_C_MAX; i++)
		if (i != LAWS_C_LOST_PROBES && ((is_cpu && i <= LAWS_C_ROWLESS) || counters[i]) &&
		    !get_u64(counters[i], &counts->counter[i]))
			return false;
	if (((is_cpu || attrs[LAWS_A_TX_SIZES]) &&
	     !get_sizes(attrs[LAWS_A_TX_SIZES], counts->tx_sizes)) ||
	    ((is_cpu || attrs[LAWS_A_RX_SIZES]) &&
	     !get_sizes(attrs[LAWS_A_RX_SIZES], counts->rx_sizes)))
		return false;
	for_each_attr(attr, message, left)
		if (nla_type(attr) == LAWS_A_STATE && !decode_state_time(attr, counts))
			return false;
	return true;
}

static struct counts *decode_cpu(struct nlattr **attrs, struct snapshot *snapshot)
{
	struct cpu_sample *cpu = PUSH(snapshot->cpus, snapshot->nr_cpus);

	if (!get_u32(attrs[LAWS_A_CPU], &cpu->nr) || cpu->nr >= MAX_CPUS ||
	    (snapshot->nr_cpus > 1 && cpu->nr <= cpu[-1].nr) ||
	    !get_u64(attrs[LAWS_A_WATCHED_NS], &cpu->watched_ns))
		return NULL;
	cpu->core = cpu->nr;
	return &cpu->counts;
}

static struct counts *decode_row(struct nlattr *nest, struct snapshot *snapshot)
{
	struct nlattr *attrs[LAWS_A_ROW_MAX + 1];
	char name[LAWS_ROW_NAME_SIZE] = "";
	struct row_sample row = {};
	uint32_t kind;

	if (nla_parse_nested(attrs, LAWS_A_ROW_MAX, nest, NULL) ||
	    !get_u64(attrs[LAWS_A_ROW_ID], &row.id) || !get_u32(attrs[LAWS_A_ROW_KIND], &kind))
		return NULL;
	get_u64(attrs[LAWS_A_ROW_HEIR], &row.heir);
	if (row.heir >= row.id)
		return NULL;
	get_u32(attrs[LAWS_A_ROW_PID], &row.pid);
	get_u64(attrs[LAWS_A_ROW_START_NS], &row.start_ns);
	get_u32(attrs[LAWS_A_ROW_IFINDEX], &row.ifindex);
	get_name(attrs[LAWS_A_ROW_NAME], name, sizeof(name));
	row.kind = kind;
	row.name = must(strdup(name));
	*PUSH(snapshot->rows, snapshot->nr_rows) = row;
	return &snapshot->rows[snapshot->nr_rows - 1].counts;
}

static bool decode_verbs(struct nlattr *nest, struct snapshot *snapshot)
{
	struct verbs_sample *device = PUSH(snapshot->verbs, snapshot->nr_verbs);
	struct nlattr *attrs[LAWS_A_RDMA_MAX + 1], *counters[LAWS_R_MAX + 1];

	if (nla_parse_nested(attrs, LAWS_A_RDMA_MAX, nest, NULL) || !attrs[LAWS_A_RDMA_COUNTERS] ||
	    nla_parse_nested(counters, LAWS_R_MAX, attrs[LAWS_A_RDMA_COUNTERS], NULL) ||
	    !get_sizes(attrs[LAWS_A_RDMA_SIZES], device->sizes))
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
	if (!attrs[LAWS_A_CPU] && !attrs[LAWS_A_ROW] && !attrs[LAWS_A_EPOCH])
		return true;
	if (!attrs[LAWS_A_COUNTERS] ||
	    nla_parse_nested(counters, LAWS_C_MAX, attrs[LAWS_A_COUNTERS], NULL))
		return false;
	if (attrs[LAWS_A_CPU] || attrs[LAWS_A_ROW]) {
		struct counts *counts = attrs[LAWS_A_CPU] ? decode_cpu(attrs, snapshot) :
							    decode_row(attrs[LAWS_A_ROW], snapshot);

		snapshot->has_udp |= attrs[LAWS_A_CPU] && counters[LAWS_C_UDP_EMPTY_CALLS];
		return counts && decode_counts(message, attrs, counters, counts);
	}

	snapshot->has_rdma = get_u32(attrs[LAWS_A_DETAIL], &detail) && detail & LAWS_DETAIL_RDMA;
	snapshot->has_ledger = get_u64(attrs[LAWS_A_EPOCH], &snapshot->epoch) &&
			       get_u64(attrs[LAWS_A_TIME_NS], &snapshot->time_ns) &&
			       get_u64(attrs[LAWS_A_WATCHED_NS], &snapshot->watched_ns) &&
			       get_u64(counters[LAWS_C_LOST_PROBES], &snapshot->lost_probes);
	return snapshot->has_ledger;
}

static int by_id(const void *left, const void *right)
{
	const struct row_sample *x = left, *y = right;

	return ORDER(x->id, y->id);
}

void decode_finish(struct snapshot *snapshot)
{
	if (!snapshot->nr_rows)
		return;
	qsort(snapshot->rows, snapshot->nr_rows, sizeof(*snapshot->rows), by_id);

	/* A parent's id is lower than its children's, so its path is already complete. */
	for_each(row, snapshot->rows, snapshot->nr_rows) {
		const struct row_sample *parent = snapshot_row(snapshot, row->heir);
		char *name = row->name, device[IF_NAMESIZE];
		int length = 0;

		if (row->kind == LAWS_ROW_CGROUP && parent)
			length = asprintf(&row->name, "%s/%s", parent->heir ? parent->name : "",
					  name);
		else if (row->kind == LAWS_ROW_CGROUP)
			length = asprintf(&row->name, "/");
		else if (row->kind == LAWS_ROW_DEVICE && if_indextoname(row->ifindex, device))
			length = asprintf(&row->name, "%s", device);
		else if (row->kind == LAWS_ROW_DEVICE)
			length = asprintf(&row->name, "(removed device %u)", row->ifindex);
		if (length < 0)
			must(NULL);
		if (length)
			free(name);
	}
}
