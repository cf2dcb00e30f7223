// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the busy intervals: those in which the limiting resource was near its peak load. Network
 * overhead plays no part in the choice, or intervals in which it happened to be high would decide.
 */
#include <math.h>

#include "analysis/history/point.h"
#include "analysis/history/steps.h"

#define PEAK_PERCENTILE 0.99
#define NEAR_PEAK 0.8
#define NOTICEABLE_TIME 0.02 /* a share of the busy time */
#define SATURATED (0.9 * FULL_LOAD)
#define MAX_LINKS 32 /* the bits in a point's carriers */

/* A spike is one interval with half of the network work, or two with three quarters. */
#define SPIKE_OF_ONE 0.5
#define SPIKE_OF_TWO 0.75
#define MAX_SPIKE_TIME 0.25		 /* as a share of the chosen time */
#define MIN_SPIKE_LOAD (0.1 * FULL_LOAD) /* an idle host's traffic always comes in spikes */

const char *resource_name(enum resource resource)
{
	return (const char *const[]){ "quota", "cpus", "link", "one_thread" }[resource];
}

/* A load that only a few intervals come near is not the peak. The peak is then that of the next. */
static double peak_of(const struct history *h, enum resource resource)
{
	struct sample loads = {};
	bool any_traffic = FIND(p, h->points, h->count, p->chosen && p->has_traffic);
	double peak, last;

	for_each(p, h->points, h->count)
		if (p->chosen && (p->has_traffic || !any_traffic))
			sample_add(&loads, p->load[resource], p);
	peak = sample_percentile(&loads, PEAK_PERCENTILE);
	last = sample_nth_highest(&loads, MIN_BUSY_INTERVALS);
	sample_free(&loads);
	return last < NEAR_PEAK * peak ? last : peak;
}

static bool is_near_peak(const struct point *p, enum resource resource, const double *peaks)
{
	return p->chosen && p->load[resource] >= NEAR_PEAK * peaks[resource];
}

static double bytes_near_peak(const struct history *h, enum resource resource, const double *peaks)
{
	double bytes = 0, seconds = 0;

	for_each(p, h->points, h->count) {
		if (!is_near_peak(p, resource, peaks))
			continue;
		bytes += fmax(p->bytes, 0) * p->covered_s;
		seconds += p->covered_s;
	}
	return bytes / seconds;
}

static enum resource find_limiting_resource(const struct history *h, const double *peaks)
{
	enum resource fullest = peaks[RESOURCE_QUOTA] > 0 &&
						peaks[RESOURCE_QUOTA] >= peaks[RESOURCE_CPUS] ?
					RESOURCE_QUOTA :
					RESOURCE_CPUS;

	if (peaks[RESOURCE_LINK] > peaks[fullest] && peaks[RESOURCE_LINK] < OVER_FULL)
		fullest = RESOURCE_LINK;
	/* A thread that is as full at night as at noon is spinning, and does not limit traffic. */
	if (peaks[RESOURCE_THREAD] > SATURATED && peaks[fullest] < NEARLY_FULL * FULL_LOAD &&
	    bytes_near_peak(h, RESOURCE_THREAD, peaks) >=
		    NEAR_PEAK * bytes_near_peak(h, fullest, peaks))
		return RESOURCE_THREAD;
	return fullest;
}

/* One interval in which a link's counters were reset must not leave sigma unknown for a week. */
static void drop_unreadable(struct history *h)
{
	if (!FIND(p, h->points, h->count, p->busy && p->links_known))
		return;
	for_each(p, h->points, h->count)
		p->busy &= p->links_known;
}

/* If the traffic moved to another link, a sum would show two links that are half as full. */
static void drop_other_links(struct history *h)
{
	double seconds[MAX_LINKS + 1] = {};
	unsigned int usual = 1;

	for_each(p, h->points, h->count)
		seconds[p->limiting] += p->busy ? p->covered_s : 0;
	for (unsigned int link = 2; link <= MAX_LINKS; link++)
		usual = seconds[link] > seconds[usual] ? link : usual;
	for_each(p, h->points, h->count) {
		if (!p->busy || !p->limiting || p->carriers & 1U << (usual - 1))
			continue;
		p->busy = false;
		h->moved_s += p->covered_s;
	}
}

static double overhead_of(const struct point *p)
{
	return (double)p->o_cpus * p->covered_s;
}

static bool is_spike(const struct history *h)
{
	static const struct point none;
	const struct point *first = &none, *second = &none;
	double all = 0, max_s = MAX_SPIKE_TIME * h->chosen_s;

	for_each(p, h->points, h->count) {
		if (!p->busy)
			continue;
		all += overhead_of(p);
		if (overhead_of(p) > overhead_of(first)) {
			second = first;
			first = p;
		} else if (overhead_of(p) > overhead_of(second)) {
			second = p;
		}
	}
	if (!FIND(load, first->load, NR_RESOURCES, *load >= MIN_SPIKE_LOAD))
		return false;
	return (overhead_of(first) > SPIKE_OF_ONE * all && first->covered_s <= max_s) ||
	       (overhead_of(first) + overhead_of(second) > SPIKE_OF_TWO * all &&
		first->covered_s + second->covered_s <= max_s);
}

void find_busy_intervals(struct history *h)
{
	double peaks[NR_RESOURCES];

	for (enum resource resource = 0; resource < NR_RESOURCES; resource++)
		peaks[resource] = peak_of(h, resource);
	h->resource = find_limiting_resource(h, peaks);
	for_each(p, h->points, h->count)
		p->busy = is_near_peak(p, h->resource, peaks);
	drop_unreadable(h);
	drop_other_links(h);
	for_each(p, h->points, h->count) {
		h->nr_busy += p->busy;
		h->busy_s += p->busy ? p->covered_s : 0;
	}
	if (!h->shortage && is_spike(h))
		h->shortage = SHORTAGE_SPIKE;
}

double peak_bytes(const struct history *h)
{
	struct sample all = {};
	double peak;

	for_each(p, h->points, h->count)
		if (p->chosen)
			sample_add(&all, p->bytes, p);
	peak = sample_percentile(&all, PEAK_PERCENTILE);
	sample_free(&all);
	return peak;
}

bool history_busy_without_traffic(const struct history *h)
{
	double low = peak_bytes(h) / 2, seconds = 0;

	for_each(p, h->points, h->count)
		seconds += p->busy && p->bytes < low ? p->covered_s : 0;
	return seconds > NOTICEABLE_TIME * h->busy_s;
}
