// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the cgroups that get counters of their own. Each change creates new series in Prometheus,
 * so a cgroup is replaced only by one with a much higher load.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/metric_counters.h"
#include "util/escape.h"

#define DECAY_S 300.0 /* the time constant of a weight's moving average */
#define IDLE_S 900.0  /* a cgroup that has been idle for this long is dropped */
#define WARN_S 120.0  /* how long a warning about overflow lasts */
#define REPLACE_RATIO 4
#define APP_WEIGHT 0.01 /* application time counts a little, to rank cgroups that have no traffic */

/* The time in one class of states, without the cost of measuring and stolen time. */
static double class_seconds(const struct interval *in, const struct counts *counts,
			    enum laws_class class)
{
	uint64_t ns = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		if (in->end->states[id].class == class)
			ns += delta(counts->state[id].self, counts->state[id].all);
	return (double)ns * (1 - in->steal) / NS_PER_S;
}

static struct cgroup_counters work_of(const struct interval *in, const struct owner *owner)
{
	const uint64_t *c = owner->counts.counter;
	struct cgroup_counters work = {
		.name = owner->kind == OWNER_CGROUP ? escape(owner->name, true) : NULL,
		.a_s = class_seconds(in, &owner->counts, LAWS_CLASS_APP),
		.o_s = class_seconds(in, &owner->counts, LAWS_CLASS_OVERHEAD),
		.bytes.tx = (double)(c[LAWS_C_TCP_TX_BYTES] + c[LAWS_C_UDP_TX_BYTES] +
				     c[LAWS_C_RDMA_TX_BYTES] + c[LAWS_C_VIRT_TX_BYTES]),
		.bytes.rx = (double)(c[LAWS_C_TCP_RX_BYTES] + c[LAWS_C_UDP_RX_BYTES] +
				     c[LAWS_C_RDMA_RX_BYTES] + c[LAWS_C_VIRT_RX_BYTES]),
	};

	work.weight = (work.o_s + APP_WEIGHT * work.a_s) / in->watched_s;
	return work;
}

static void add_work(struct cgroup_counters *total, const struct cgroup_counters *work)
{
	total->a_s += work->a_s;
	total->o_s += work->o_s;
	total->bytes.tx += work->bytes.tx;
	total->bytes.rx += work->bytes.rx;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct cgroup_counters *x = left, *y = right;

	return ORDER(y->weight, x->weight);
}

static struct cgroup_counters *find_cgroup_counters(const struct metric_counters *mc,
						    const char *name)
{
	return name ? FIND(c, mc->cgroups, mc->nr_cgroups, !strcmp(c->name, name)) : NULL;
}

/* A weight is an exponential moving average of the load, in CPUs. */
static void decay_and_expire(struct metric_counters *mc, double kept)
{
	size_t count = 0;

	for_each(cgroup, mc->cgroups, mc->nr_cgroups) {
		cgroup->weight *= kept;
		if (mc->covered_s - cgroup->worked_s < IDLE_S)
			mc->cgroups[count++] = *cgroup;
		else
			free(cgroup->name);
	}
	mc->nr_cgroups = count;
}

/* Gives a new cgroup a free slot or that of the lightest one. Returns NULL if it gets neither. */
static struct cgroup_counters *admit(struct metric_counters *mc, const struct cgroup_counters *work)
{
	struct cgroup_counters *slot = mc->cgroups;

	if (mc->nr_cgroups < mc->max_cgroups) {
		slot = PUSH(mc->cgroups, mc->nr_cgroups);
	} else {
		for_each(cgroup, mc->cgroups, mc->nr_cgroups)
			if (cgroup->weight < slot->weight)
				slot = cgroup;
		if (work->weight <= REPLACE_RATIO * slot->weight)
			return NULL;
		free(slot->name);
	}
	*slot = (struct cgroup_counters){ must(strdup(work->name)), .weight = work->weight };
	return slot;
}

/* The reports that give the other warnings have no rows. */
static void add_overflow(struct metric_counters *mc, const struct interval *in)
{
	double share = in->overflow_share + in->deep_share;

	if (share > 0)
		mc->overflow_s += share * (class_seconds(in, &in->counts, LAWS_CLASS_APP) +
					   class_seconds(in, &in->counts, LAWS_CLASS_OVERHEAD));
	if (share > MIN_OVERFLOW_SHARE)
		mc->overflow_until_s = mc->covered_s + WARN_S;
}

void metric_counters_add_cgroups(struct metric_counters *mc, const struct interval *in)
{
	double kept = exp(-in->watched_s / DECAY_S);
	struct cgroup_counters *works;
	struct owners owners;

	add_overflow(mc, in);
	owners_make(&owners, in, VIEW_CGROUP, &(struct scope){});
	works = must(calloc(owners.count + 1, sizeof(*works)));
	for (size_t i = 0; i < owners.count; i++)
		works[i] = work_of(in, &owners.list[i]);
	qsort(works, owners.count, sizeof(*works), heaviest_first);

	/* Mark the active cgroups first, so that a long interval cannot expire them. */
	for_each(work, works, owners.count) {
		struct cgroup_counters *total = find_cgroup_counters(mc, work->name);

		if (total)
			total->worked_s = mc->covered_s;
	}
	decay_and_expire(mc, kept);

	for_each(work, works, owners.count) {
		struct cgroup_counters *total = find_cgroup_counters(mc, work->name);

		if (total)
			total->weight += (1 - kept) * work->weight;
		else
			total = (work->name ? admit(mc, work) : NULL) ?: &mc->others;
		add_work(total, work);
		total->worked_s = mc->covered_s;
		free(work->name);
	}
	free(works);
	owners_free(&owners);
}
