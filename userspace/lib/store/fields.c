// SPDX-License-Identifier: GPL-2.0-only
#include "store/fields.h"

#define SIZE_OF(type, member) sizeof(((struct type *)NULL)->member)
#define ONE(id, type, member)                                               \
	{                                                                   \
		id, 1, offsetof(struct type, member), SIZE_OF(type, member) \
	}
#define WORDS(id, type, member)                                                                \
	{                                                                                      \
		id, SIZE_OF(type, member) / 8, offsetof(struct type, member), sizeof(uint64_t) \
	}
#define COUNTS(type)                                                       \
	WORDS(32, type, counts.counter), WORDS(96, type, counts.tx_sizes), \
		WORDS(136, type, counts.rx_sizes), WORDS(176, type, counts.state)

#define TEXT(type, member)                                           \
	{                                                            \
		offsetof(struct type, member), SIZE_OF(type, member) \
	}
#define LIST(number, type, member, limit)                             \
	.id = (number), .size = sizeof(struct type), .most = (limit), \
	.array = offsetof(struct snapshot, member),                   \
	.count = offsetof(struct snapshot, nr_##member)

_Static_assert(__LAWS_C_MAX <= 96 - 32 && __LAWS_R_MAX <= 64 &&
		       176 + 4 * MAX_STATES <= MAX_FIELD_ID,
	       "the ids must not overlap");

static const struct field host[] = {
	ONE(1, snapshot, has_ledger),	  ONE(2, snapshot, epoch),
	ONE(3, snapshot, time_ns),	  ONE(4, snapshot, watched_ns),
	ONE(5, snapshot, lost_probes),	  ONE(6, snapshot, has_rdma),
	ONE(7, snapshot, links_time_ns),  ONE(8, snapshot, wall_ns),
	ONE(9, snapshot, reader_ns),	  ONE(10, snapshot, sampled_only),
	ONE(11, snapshot, has_stack),	  ONE(12, snapshot, sampling),
	ONE(20, snapshot, estimated_ns),  WORDS(32, snapshot, stack),
	WORDS(64, snapshot, calibration), {},
};

static const struct field state[] = { ONE(1, state_info, class), {} };

static const struct field hook[] = {
	ONE(1, hook_info, kind),
	ONE(2, hook_info, live),
	ONE(3, hook_info, error),
	{},
};

static const struct field cpu[] = {
	ONE(1, cpu_sample, nr),	      ONE(2, cpu_sample, core), ONE(3, cpu_sample, watched_ns),
	ONE(4, cpu_sample, steal_ns), COUNTS(cpu_sample),	{},
};

static const struct field link[] = {
	ONE(1, link_sample, index),   ONE(2, link_sample, loopback),
	ONE(3, link_sample, virtual), ONE(4, link_sample, counted),
	ONE(5, link_sample, spare),   ONE(6, link_sample, speed),
	WORDS(8, link_sample, flow),  {},
};

static const struct field verbs[] = {
	WORDS(1, verbs_sample, counter),
	WORDS(65, verbs_sample, sizes),
	{},
};

static const struct field port[] = {
	ONE(1, port_sample, number),	 ONE(2, port_sample, software),
	ONE(3, port_sample, has_bytes),	 ONE(4, port_sample, has_packets),
	ONE(5, port_sample, has_netdev), WORDS(8, port_sample, flow),
	WORDS(16, port_sample, netdev),	 {},
};

static const struct field row[] = {
	ONE(1, row_sample, id),
	ONE(2, row_sample, heir),
	ONE(3, row_sample, kind),
	ONE(4, row_sample, pid),
	ONE(5, row_sample, ifindex),
	ONE(6, row_sample, one_thread),
	ONE(7, row_sample, start_ns),
	ONE(8, row_sample, limits.cpus),
	ONE(9, row_sample, limits.quota),
	COUNTS(row_sample),
	{},
};

static const struct field tally[] = {
	ONE(1, work_count, work.state),
	ONE(2, work_count, work.part),
	ONE(3, work_count, work.unit),
	ONE(4, work_count, samples),
	{},
};

static const struct field none[] = { {} };

const struct section host_sections[] = {
	{ 1, host, sizeof(struct snapshot), 1, .fixed = true, { TEXT(snapshot, host) }, 1 },
	{ 2,
	  state,
	  sizeof(struct state_info),
	  MAX_STATES,
	  offsetof(struct snapshot, states),
	  .fixed = true,
	  { TEXT(state_info, name) },
	  1 },
	{ LIST(3, hook_info, hooks, 1024), .fields = hook, .texts = { TEXT(hook_info, name) }, 1 },
	{ LIST(4, cpu_sample, cpus, MAX_CPUS), .fields = cpu },
	{ LIST(5, link_sample, links, 4096), .fields = link, .texts = { TEXT(link_sample, name) },
	  1 },
	{ LIST(6, verbs_sample, verbs, 4096), .fields = verbs,
	  .texts = { TEXT(verbs_sample, name) }, 1 },
	{ LIST(7, port_sample, ports, 4096), .fields = port, .texts = { TEXT(port_sample, device) },
	  1 },
	{ LIST(8, setting, settings, 65536), .fields = none,
	  .texts = { TEXT(setting, name), TEXT(setting, value) }, 2 },
	{ LIST(10, work_count, samples, 4096), .fields = tally },
	{},
};

const struct section row_sections[] = {
	{ LIST(9, row_sample, rows, 140000), .fields = row,
	  .texts = { { offsetof(struct row_sample, name) } }, 1 },
	{},
};

bool snapshot_is_sound(const struct snapshot *s)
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
