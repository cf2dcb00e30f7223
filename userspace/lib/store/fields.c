// SPDX-License-Identifier: GPL-2.0-only
/*
 * These ids are the file format: never change or reuse one. Each struct member has its own id, so
 * members can be reordered. The only arrays are histograms and those that a uapi enum indexes.
 */
#include "store/fields.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of members. */
#define MEMBER(type, member) (((struct type *)NULL)->member)
#define LOCATION(type, member) offsetof(struct type, member), sizeof(MEMBER(type, member))
#define FIELD(id, type, member) { id, 1, LOCATION(type, member) }
#define ARRAY(id, type, member) { id, ARRAY_SIZE(MEMBER(type, member)), LOCATION(type, member[0]) }

#define FLOW(id, type, flow)								\
	FIELD((id) + 0, type, flow.rx_bytes),	FIELD((id) + 1, type, flow.tx_bytes),	\
	FIELD((id) + 2, type, flow.rx_packets),	FIELD((id) + 3, type, flow.tx_packets)
#define STATE(type, n)							\
	FIELD(176 + 4 * (n), type, counts.state[n].all),		\
	FIELD(177 + 4 * (n), type, counts.state[n].self),		\
	FIELD(178 + 4 * (n), type, counts.state[n].local),		\
	FIELD(179 + 4 * (n), type, counts.state[n].local_self)
#define STATES_4(t, n) STATE(t, n), STATE(t, (n) + 1), STATE(t, (n) + 2), STATE(t, (n) + 3)
#define STATES_8(t, n) STATES_4(t, n), STATES_4(t, (n) + 4)
#define COUNTS(type)									\
	ARRAY(32, type, counts.counter), ARRAY(96, type, counts.tx_sizes),		\
	ARRAY(136, type, counts.rx_sizes),						\
	STATES_8(type, 0), STATES_8(type, 8), STATES_8(type, 16), STATES_8(type, 24)
/* NOLINTEND(bugprone-macro-parentheses) */

_Static_assert(MAX_STATES == 32, "COUNTS() must list every state");
_Static_assert(__LAWS_C_MAX <= 64 && __LAWS_R_MAX <= 64 && LAWS_SIZES <= 40, "ids must not overlap");

static const struct field host[] = {
	FIELD(1, snapshot, has_ledger),			FIELD(2, snapshot, epoch),
	FIELD(3, snapshot, time_ns),			FIELD(4, snapshot, watched_ns),
	FIELD(5, snapshot, lost_probes),		FIELD(6, snapshot, has_rdma),
	FIELD(7, snapshot, links_time_ns),		FIELD(8, snapshot, wall_ns),
	FIELD(9, snapshot, reader_ns),			FIELD(10, snapshot, sampled_only),
	FIELD(11, snapshot, has_stack),			FIELD(12, snapshot, sampling),
	FIELD(20, snapshot, estimated_ns),		FIELD(27, snapshot, link_chosen),
	FIELD(28, snapshot, has_udp),
	FIELD(29, snapshot, hidden_ports),
	FIELD(32, snapshot, stack.packets_in),		FIELD(33, snapshot, stack.packets_out),
	FIELD(34, snapshot, stack.segments_out),	FIELD(35, snapshot, stack.data_segments_out),
	FIELD(36, snapshot, stack.acks_in),		FIELD(37, snapshot, stack.loopback_packets),
	FIELD(38, snapshot, stack.ipv6_packets_out),	FIELD(39, snapshot, stack.merged_in),
	FIELD(50, snapshot, stack.delivered),		FIELD(51, snapshot, stack.forwarded),
	FIELD(60, snapshot, stack.fragmented),		FIELD(61, snapshot, stack.fragments_out),
	FIELD(62, snapshot, stack.reassembled),		FIELD(63, snapshot, stack.fragments_in),
	FIELD(64, snapshot, calibration.sendfile_call),
	FIELD(65, snapshot, calibration.sendfile_byte),
	FIELD(66, snapshot, calibration.gro_frame),
	FIELD(72, snapshot, stack.polls),		{},
};

static const struct field state[] = { FIELD(1, state_info, class), {} };

static const struct field hook[] = {
	FIELD(1, hook_info, kind),		FIELD(2, hook_info, live),
	FIELD(3, hook_info, error),		{},
};

static const struct field cpu[] = {
	FIELD(1, cpu_sample, nr),		FIELD(2, cpu_sample, core),
	FIELD(3, cpu_sample, watched_ns),	FIELD(4, cpu_sample, steal_ns),
	FIELD(9, cpu_sample, reserved),		COUNTS(cpu_sample),			{},
};

static const struct field link[] = {
	FIELD(1, link_sample, index),		FIELD(2, link_sample, loopback),
	FIELD(3, link_sample, virtual),		FIELD(4, link_sample, counted),
	FIELD(5, link_sample, spare),		FIELD(6, link_sample, speed),
	FLOW(8, link_sample, flow),
	FIELD(31, link_sample, id),
	FIELD(32, link_sample, parent),		FIELD(33, link_sample, master),
	FIELD(34, link_sample, lower),		FIELD(35, link_sample, kind),
	FIELD(36, link_sample, bond_share),	{},
};

static const struct field verbs[] = {
	ARRAY(1, verbs_sample, counter),	ARRAY(65, verbs_sample, sizes),		{},
};

static const struct field port[] = {
	FIELD(1, port_sample, number),		FIELD(2, port_sample, software),
	FIELD(3, port_sample, has_bytes),	FIELD(4, port_sample, has_packets),
	FIELD(5, port_sample, has_netdev),	FLOW(8, port_sample, flow),
	FLOW(16, port_sample, netdev),		{},
};

static const struct field row[] = {
	FIELD(1, row_sample, id),		FIELD(2, row_sample, heir),
	FIELD(3, row_sample, kind),		FIELD(4, row_sample, pid),
	FIELD(5, row_sample, ifindex),		FIELD(6, row_sample, one_thread),
	FIELD(7, row_sample, start_ns),		FIELD(8, row_sample, limits.cpus),
	FIELD(9, row_sample, limits.quota),	COUNTS(row_sample),
	ARRAY(512, row_sample, counts.samples),	{},
};

static const struct field sample[] = {
	FIELD(1, work_count, work.state),	FIELD(2, work_count, work.part),
	FIELD(3, work_count, work.unit),	FIELD(4, work_count, samples),
	FIELD(5, work_count, work.subpart),	{},
};

static const struct field peers[] = {
	FIELD(1, peer_group, counts.bytes),		FIELD(2, peer_group, counts.nearby),
	FIELD(3, peer_group, counts.rdma_ready),	FIELD(4, peer_group, counts.tls),
	FIELD(5, peer_group, counts.ktls_visible),	FIELD(6, peer_group, counts.ktls_tx),
	FIELD(7, peer_group, counts.ktls_rx),		FIELD(8, peer_group, counts.ktls_13),
	FIELD(9, peer_group, counts.ktls_hw_tx),	FIELD(10, peer_group, counts.ktls_hw_rx),
	FIELD(11, peer_group, counts.peer_limited),	FIELD(12, peer_group, counts.loss_limited),
	FIELD(13, peer_group, counts.segments),		ARRAY(32, peer_group, counts.protocol),
	{},
};

static const struct field none[] = { {} };

#define LIST(type, member, max_count) sizeof(struct type), max_count,			\
	offsetof(struct snapshot, member), offsetof(struct snapshot, nr_##member)
#define EMBEDDED(type, offset, count) sizeof(struct type), count, offset, .embedded = true
#define TEXT(type, member) .texts = { { LOCATION(type, member) } }, 1

const struct section host_sections[] = {
	{ 1, host, EMBEDDED(snapshot, 0, 1),
	  .texts = { [0] = { LOCATION(snapshot, host) }, [1] = { LOCATION(snapshot, tier) } }, 2 },
	{ 2, state, EMBEDDED(state_info, offsetof(struct snapshot, states), MAX_STATES),
	  TEXT(state_info, name) },
	{ 3, hook, LIST(hook_info, hooks, 1024), TEXT(hook_info, name) },
	{ 4, cpu, LIST(cpu_sample, cpus, MAX_CPUS) },
	{ 5, link, LIST(link_sample, links, 4096), TEXT(link_sample, name) },
	{ 6, verbs, LIST(verbs_sample, verbs, 4096), TEXT(verbs_sample, name) },
	{ 7, port, LIST(port_sample, ports, 4096), TEXT(port_sample, device) },
	{ 8, none, LIST(setting, settings, 65536),
	  .texts = { [0] = { LOCATION(setting, name) }, [1] = { LOCATION(setting, value) } }, 2 },
	{ 10, sample, LIST(work_count, samples, 4096) },
	{ 16, peers, LIST(peer_group, peer_groups, MAX_PEER_GROUPS), TEXT(peer_group, cgroup) },
	{},
};

const struct section row_sections[] = {
	{ 9, row, LIST(row_sample, rows, 140000),
	  .texts = { { offsetof(struct row_sample, name) } }, 1 },
	{},
};
/* clang-format on */

bool snapshot_is_valid(const struct snapshot *s)
{
	for (size_t id = 0; id < MAX_STATES; id++)
		if ((unsigned int)s->states[id].class > LAWS_CLASS_OVERHEAD)
			return false;
	for (size_t i = 0; i < s->nr_cpus; i++)
		if (s->cpus[i].nr >= MAX_CPUS || s->cpus[i].core >= MAX_CPUS ||
		    (i && s->cpus[i].nr <= s->cpus[i - 1].nr))
			return false;
	for (size_t i = 0; i < s->nr_rows; i++)
		if (s->rows[i].heir >= s->rows[i].id || (i && s->rows[i].id <= s->rows[i - 1].id))
			return false;
	return s->wall_ns < INT64_MAX;
}
