// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/history/point.h"
#include "analysis/owners/owners.h"
#include "snapshot/rows.h"

/* A process does no network work if it is below both of these. */
#define QUIET_BYTES 0.001   /* a share of the scope's bytes */
#define QUIET_OVERHEAD 0.01 /* a share of its own application time */

#define ROOM_TO_SPREAD 0.6 /* above this load, one full CPU or thread is not the limit */

double quiet_cpus(const struct measurements *m, const struct scope *scope)
{
	const struct interval *host = m->interval->host;
	double few = QUIET_BYTES * (double)moved_bytes(m->interval->counts.counter), sum = 0;

	/* Rows cover every CPU, so they say nothing about the chosen ones. */
	if (!host->deltas || host->some_cpus)
		return NAN;
	for (size_t i = 0; i < host->end->nr_rows; i++) {
		const struct row_sample *row = &host->end->rows[i];
		const struct counts *counts = &host->deltas[i];
		double ns[LAWS_CLASS_OVERHEAD + 1] = {};

		if ((double)moved_bytes(counts->counter) > few ||
		    !row_is_in_scope(host->end, row, scope))
			continue;
		for (size_t id = 0; id < MAX_STATES; id++)
			ns[host->end->states[id].class] += (double)delta(counts->state[id].self,
									 counts->state[id].all);
		if (row->kind == LAWS_ROW_UNOWNED ||
		    ns[LAWS_CLASS_OVERHEAD] <= QUIET_OVERHEAD * ns[LAWS_CLASS_APP])
			sum += ns[LAWS_CLASS_APP];
	}
	return sum * (1 - host->steal) / NS_PER_S / host->watched_s;
}

double thread_load(const struct measurements *m, const struct scope *scope)
{
	const struct interval *host = m->interval->host;
	double load = 0;

	if (!(measured_load(m) < ROOM_TO_SPREAD))
		return 0;
	for (size_t i = 0; host->deltas && i < host->end->nr_rows; i++) {
		const struct row_sample *row = &host->end->rows[i];
		const struct counts *counts = &host->deltas[i];
		double ns = 0;

		if (!row->one_thread || !moved_bytes(counts->counter) ||
		    !row_is_in_scope(host->end, row, scope))
			continue;
		for (size_t id = 0; id < MAX_STATES; id++)
			ns += (double)counts->state[id].all;
		load = fmax(load, ns / NS_PER_S / host->watched_s);
	}
	return fmin(load, 1);
}

static uint16_t as_load(double share)
{
	return (uint16_t)round(fmin(fmax(share, 0), 2) * FULL_LOAD);
}

/*
 * A nightly job can fill the CPUs, but that hour is not the service's busiest. So this leaves out
 * quiet processes, and the cost of measuring too.
 */
static double cpu_load(const struct measurements *m, const struct scope *scope)
{
	double work = m->a_cpus + m->o_cpus;
	struct measurements without_link = *m;

	without_link.limiting = NULL;
	return measured_load(&without_link) * (work - fmax(quiet_cpus(m, scope), 0)) /
	       (work + m->self_cpus);
}

static void add_loads(uint16_t *load, const struct measurements *m, const struct scope *scope)
{
	const struct interval *in = m->interval;
	const struct link_load *link = m->limiting;

	load[RESOURCE_CPUS] = as_load(cpu_load(m, scope));
	load[RESOURCE_QUOTA] = in->quota > 0 ? as_load(m->quota_load) : 0;
	load[RESOURCE_THREAD] = as_load(
		fmax(thread_load(m, scope),
		     in->owner || measured_load(m) >= ROOM_TO_SPREAD ? 0 : in->max_busy_share));
	if (link && !isnan(link->stated_speed))
		load[RESOURCE_LINK] = isnan(link->speed) ? OVER_FULL : as_load(link->utilization);
}

struct point point_make(const struct measurements *m, const struct scope *scope, uint32_t number)
{
	const struct interval *in = m->interval;
	bool enough = m->traffic == TRAFFIC_ENOUGH;
	struct point point = {
		.end_ns = (int64_t)in->end->wall_ns,
		.number = number,
		.seconds = (float)in->seconds,
		.covered_s = (float)(in->windowed ? in->covered_s : in->seconds),
		.bytes = (float)m->bytes,
		.a_cpus = (float)m->a_cpus,
		.o_cpus = (float)m->o_cpus,
		.gamma = enough ? (float)m->gamma : NAN,
		.sigma = enough ? (float)m->sigma : NAN,
		.link = m->limiting ? (float)m->limiting->utilization : NAN,
		.benefit = NAN,
		.known = m->traffic != TRAFFIC_UNKNOWN || in->unlisted,
		.links_known = !isnan(m->link_bytes),
		.has_traffic = enough || m->traffic == TRAFFIC_POLLED,
		.unlisted = in->unlisted,
	};

	if (m->traffic != TRAFFIC_UNKNOWN)
		add_loads(point.load, m, scope);
	return point;
}
