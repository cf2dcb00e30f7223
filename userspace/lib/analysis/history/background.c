// SPDX-License-Identifier: GPL-2.0-only
/*
 * Estimates background work: the application time that would be left with no traffic. Network
 * overhead is never background work, because a NIC could take it over however steady it is.
 */
#include <math.h>

#include "analysis/history/steps.h"
#include "util/statistics.h"

/* The fit goes through the median of each level of load, so that a nightly job cannot bend it. */
#define LEVELS 12
#define MIN_INTERVALS_PER_LEVEL 3

/* The evidence that a fit needs. */
#define MIN_LEVELS 4
#define MIN_RANGE 0.5 /* the load must vary by this share of its peak */
#define MIN_R_SQUARED 0.9
#define MAX_MARGIN 0.15 /* of the intercept, as a share of the time at the highest level */

#define NEGLIGIBLE 0.01	      /* less background work than this share of that time counts as none */
#define MAX_STEADY_SHARE 0.05 /* more steady overhead than this share suggests a second service */

static const struct background unknown = { NAN, NAN, NAN };

struct level {
	double bytes, cpus;
};

struct line {
	double slope, intercept;
	double margin; /* of the intercept */
	double top;    /* the line's value at the highest level */
	double lowest; /* the bytes per second at the lowest level */
};

/* Returns the number of levels that have enough intervals. */
static size_t find_levels(const struct history *h, struct level *a, struct level *o)
{
	double step = peak_bytes(h) / (LEVELS - 0.5);
	size_t count = 0;

	for (int level = 0; level < LEVELS && step > 0; level++) {
		struct sample bytes = {}, a_cpus = {}, o_cpus = {};

		for_each(p, h->points, h->count) {
			if (!(p->chosen && p->bytes >= level * step &&
			      p->bytes < (level + 1) * step))
				continue;
			sample_add(&bytes, p->bytes, p);
			sample_add(&a_cpus, p->a_cpus, p);
			sample_add(&o_cpus, p->o_cpus, p);
		}
		if (bytes.count >= MIN_INTERVALS_PER_LEVEL) {
			a[count].bytes = o[count].bytes = sample_percentile(&bytes, 0.5);
			a[count].cpus = sample_percentile(&a_cpus, 0.5);
			o[count++].cpus = sample_percentile(&o_cpus, 0.5);
		}
		sample_free(&bytes);
		sample_free(&a_cpus);
		sample_free(&o_cpus);
	}
	return count;
}

/* Least squares. Everything is unknown if the levels do not lie on a rising line. */
static struct line fit(const struct level *levels, size_t count)
{
	double n = (double)count, x = 0, y = 0, xx = 0, xy = 0, yy = 0, unexplained;
	struct line line;

	for_each(level, levels, count) {
		x += level->bytes / n;
		y += level->cpus / n;
	}
	for_each(level, levels, count) {
		xx += (level->bytes - x) * (level->bytes - x);
		xy += (level->bytes - x) * (level->cpus - y);
		yy += (level->cpus - y) * (level->cpus - y);
	}
	line.slope = xy / xx;
	unexplained = fmax(yy - line.slope * xy, 0);
	if (!(line.slope > 0 && unexplained <= (1 - MIN_R_SQUARED) * yy))
		return (struct line){ NAN, NAN, NAN, NAN, NAN };
	line.intercept = y - line.slope * x;
	line.margin = student_t(count - 2) * sqrt(unexplained / (n - 2) * (1 / n + x * x / xx));
	line.top = line.intercept + line.slope * levels[count - 1].bytes;
	line.lowest = levels[0].bytes;
	return line;
}

void fit_background(struct history *h)
{
	struct level a_levels[LEVELS], o_levels[LEVELS];
	size_t count = h->skip_background ? 0 : find_levels(h, a_levels, o_levels);
	struct line a, o;

	h->background = unknown;
	if (count < MIN_LEVELS || a_levels[0].bytes > (1 - MIN_RANGE) * a_levels[count - 1].bytes)
		return;
	a = fit(a_levels, count);
	o = fit(o_levels, count);
	/* If the bytes do not explain the network overhead, they are not a measure of the load. */
	if (!(a.margin <= MAX_MARGIN * a.top) || isnan(o.slope))
		return;
	if (a.intercept > fmax(a.margin, NEGLIGIBLE * a.top))
		h->background = (struct background){ a.intercept, a.slope, a.margin,
						     o.intercept > MAX_STEADY_SHARE * o.top,
						     a.lowest };
	else
		h->background = (struct background){ 0, a.slope };
}

void history_limit_background(struct history *h, double quiet_cpus)
{
	struct background *b = &h->background;

	if (!(b->cpus > 0))
		return;
	if (isnan(quiet_cpus) && b->needs_rows)
		*b = unknown;
	else if (quiet_cpus < NEGLIGIBLE * b->cpus)
		*b = (struct background){ 0, b->slope };
	else
		b->cpus = fmin(b->cpus, quiet_cpus);
	find_margins(h);
}
