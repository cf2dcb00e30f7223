// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which cgroups have counters of their own. Each change of the set makes new series in the
 * monitoring system, so a place is taken from its holder only for a clearly larger claim.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/metric_counters.h"
#include "util/escape.h"

#define MEMORY_S 300.0 /* of a weight */
#define IDLE_S 900.0   /* after which a cgroup is taken to be gone */
#define CLEARLY_MORE 4
#define WEIGHT_OF_A 0.01 /* beside o: it orders those that use no network */

static double net_seconds(const struct interval *in, const struct counts *counts,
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
		.a_s = net_seconds(in, &owner->counts, LAWS_CLASS_APP),
		.o_s = net_seconds(in, &owner->counts, LAWS_CLASS_OVERHEAD),
		.bytes.tx = (double)(c[LAWS_C_TCP_TX_BYTES] + c[LAWS_C_RDMA_TX_BYTES] +
				     c[LAWS_C_VIRT_TX_BYTES]),
		.bytes.rx = (double)(c[LAWS_C_TCP_RX_BYTES] + c[LAWS_C_RDMA_RX_BYTES] +
				     c[LAWS_C_VIRT_RX_BYTES]),
	};

	work.weight = (work.o_s + WEIGHT_OF_A * work.a_s) / in->watched_s;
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

	return (x->weight < y->weight) - (x->weight > y->weight);
}

static struct cgroup_counters *find(const struct metric_counters *t, const char *name)
{
	for (size_t i = 0; i < t->nr_cgroups; i++)
		if (!strcmp(t->cgroups[i].name, name))
			return &t->cgroups[i];
	return NULL;
}

/* A weight is a fading mean, in CPUs. */
static void age(struct metric_counters *t, double kept)
{
	size_t count = 0;

	for (size_t i = 0; i < t->nr_cgroups; i++) {
		t->cgroups[i].weight *= kept;
		if (t->covered_s - t->cgroups[i].worked_s < IDLE_S)
			t->cgroups[count++] = t->cgroups[i];
		else
			free(t->cgroups[i].name);
	}
	t->nr_cgroups = count;
}

static struct cgroup_counters *admit(struct metric_counters *t, const struct cgroup_counters *work)
{
	struct cgroup_counters *place = t->cgroups;

	if (t->nr_cgroups < t->max_cgroups) {
		place = PUSH(t->cgroups, t->nr_cgroups);
	} else {
		for (size_t i = 1; i < t->nr_cgroups; i++)
			if (t->cgroups[i].weight < place->weight)
				place = &t->cgroups[i];
		if (work->weight <= CLEARLY_MORE * place->weight)
			return NULL;
		free(place->name);
	}
	*place = (struct cgroup_counters){ must(strdup(work->name)), .weight = work->weight };
	return place;
}

void metric_counters_add_cgroups(struct metric_counters *t, const struct interval *in)
{
	double kept = exp(-in->watched_s / MEMORY_S);
	struct cgroup_counters *works;
	struct owners owners;

	owners_make(&owners, in, VIEW_CGROUP, &(struct scope){});
	works = must(calloc(owners.count + 1, sizeof(*works)));
	for (size_t i = 0; i < owners.count; i++)
		works[i] = work_of(in, &owners.list[i]);
	qsort(works, owners.count, sizeof(*works), heaviest_first);

	/* One that has just worked is not idle, however long the interval was. */
	for_each(work, works, owners.count) {
		struct cgroup_counters *total = work->name ? find(t, work->name) : NULL;

		if (total)
			total->worked_s = t->covered_s;
	}
	age(t, kept);

	for_each(work, works, owners.count) {
		struct cgroup_counters *total = work->name ? find(t, work->name) : NULL;

		if (total)
			total->weight += (1 - kept) * work->weight;
		else
			total = (work->name ? admit(t, work) : NULL) ?: &t->others;
		add_work(total, work);
		total->worked_s = t->covered_s;
		free(work->name);
	}
	free(works);
	owners_free(&owners);
}
