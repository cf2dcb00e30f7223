// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/history/steps.h"

void history_add(struct history *h, struct point point)
{
	*PUSH(h->points, h->count) = point;
}

static int64_t start_of(const struct point *p)
{
	return (int64_t)fmax((double)p->end_ns - p->seconds * 1e9, 0);
}

static void measure_period(const struct history *h, struct period *period)
{
	const struct point *first = &h->points[period->first];

	period->count = (period + 1 < h->periods + h->nr_periods ? period[1].first : h->count) -
			period->first;
	period->from_ns = period->to_ns = start_of(FIND(p, first, period->count, p->known) ?:
											     first);
	for_each(p, first, period->count) {
		if (p->known)
			period->to_ns = p->end_ns;
		if (!p->known || p->changing)
			continue;
		period->known_s += p->covered_s;
		period->bytes += fmax((double)p->bytes * p->covered_s, 0);
	}
}

static int by_setup(const void *left, const void *right)
{
	const struct period *x = left, *y = right;

	return ORDER(x->setup, y->setup);
}

/* The setup that carried the most bytes or, if none carried any, the one that lasted longest. */
static uint64_t main_setup(const struct history *h)
{
	struct period *sorted = duplicate(h->periods, h->nr_periods, sizeof(*sorted));
	struct period best = { .bytes = -1 }, total = {};

	qsort(sorted, h->nr_periods, sizeof(*sorted), by_setup);
	for_each(period, sorted, h->nr_periods) {
		if (period->setup != total.setup)
			total = (struct period){ .setup = period->setup };
		total.bytes += period->bytes;
		total.known_s += period->known_s;
		if ((ORDER(total.bytes, best.bytes) ?: ORDER(total.known_s, best.known_s)) > 0)
			best = total;
	}
	free(sorted);
	return best.setup;
}

static void choose_points(struct history *h, bool changing)
{
	for_each(period, h->periods, h->nr_periods) {
		for_each(p, &h->points[period->first], period->count) {
			p->chosen = period->chosen && p->known && p->changing == changing;
			h->chosen_s += p->chosen ? p->covered_s : 0;
		}
	}
}

static void choose_periods(struct history *h)
{
	uint64_t setup;

	for_each(period, h->periods, h->nr_periods)
		measure_period(h, period);
	setup = main_setup(h);
	for (size_t i = 0; i < h->nr_periods; i++)
		h->periods[i].chosen = h->wanted_period ? i + 1 == h->wanted_period :
							  h->periods[i].setup == setup;
	choose_points(h, false);
	if (h->chosen_s > 0)
		return;
	choose_points(h, true);
	if (h->chosen_s > 0)
		h->shortage = SHORTAGE_CHANGING;
}

static struct spread spread_of(const struct history *h, size_t offset)
{
	struct sample all = {};
	struct spread spread;

	for_each(p, h->points, h->count)
		if (p->chosen)
			sample_add(&all, *(const float *)((const char *)p + offset), p);
	spread = (struct spread){ sample_percentile(&all, 0.1), sample_percentile(&all, 0.5),
				  sample_percentile(&all, 0.9) };
	sample_free(&all);
	return spread;
}

void history_finish(struct history *h)
{
	if (h->count) {
		h->from_ns = start_of(&h->points[0]);
		h->to_ns = h->points[h->count - 1].end_ns;
	}
	if (h->nr_periods)
		choose_periods(h);
	for_each(p, h->points, h->count) {
		h->known_s += p->known ? p->covered_s : 0;
		h->unlisted_s += p->chosen && p->unlisted ? p->covered_s : 0;
		h->gaps += !p->known;
		h->clock_set_back |= p > h->points && p->end_ns < p[-1].end_ns;
	}
	h->gamma = spread_of(h, offsetof(struct point, gamma));
	h->sigma = spread_of(h, offsetof(struct point, sigma));
	find_busy_intervals(h);
	fit_background(h);
	find_margins(h);
}

bool history_has_changes(const struct history *h)
{
	return h->nr_periods > 1 || (h->nr_periods && h->periods[0].change);
}

void history_free(struct history *h)
{
	for_each(period, h->periods, h->nr_periods)
		free(period->change);
	free(h->periods);
	free(h->points);
	*h = (struct history){ h->path, h->wanted_period, h->skip_background };
}
