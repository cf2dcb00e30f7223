// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/history.h"

/* An interval is busy if its network overhead reaches this share of the 99th percentile. */
#define NEAR_PEAK 0.8
#define PEAK_PERCENTILE 0.99

/* The fit goes through the median of each level of load, so that a nightly job cannot bend it. */
#define LEVELS 12
#define MIN_INTERVALS_PER_LEVEL 3
#define MIN_RANGE 0.4 /* the load must vary by this share of its peak */
#define MIN_R_SQUARED 0.9

#define FIELD(name) offsetof(struct point, name)

void history_add(struct history *h, struct point point)
{
	*PUSH(h->points, h->count) = point;
}

struct value {
	float value, seconds;
};

static int ascending(const void *left, const void *right)
{
	return ORDER(((const struct value *)left)->value, ((const struct value *)right)->value);
}

struct sample {
	struct value *values;
	size_t count;
	double seconds;
};

/* Returns the sorted values of one field, from the points with @low <= bytes < @high. */
static struct sample gather(const struct history *h, size_t field, double low, double high)
{
	struct sample sample = { must(calloc(h->count + 1, sizeof(struct value))) };

	for_each(p, h->points, h->count) {
		float value = *(const float *)((const char *)p + field);

		if (p->known && !isnan(value) &&
		    (isinf(low) || (p->bytes >= low && p->bytes < high))) {
			sample.values[sample.count++] = (struct value){ value, p->covered_s };
			sample.seconds += p->covered_s;
		}
	}
	qsort(sample.values, sample.count, sizeof(struct value), ascending);
	return sample;
}

/* Values are weighted by time, because under a budget busy hours have longer intervals. */
static double percentile(struct sample sample, double rank)
{
	double mean = sample.seconds / (double)sample.count;
	double left = rank * (sample.seconds - mean) + mean / 2;
	size_t i = 0;

	while (i + 1 < sample.count && (left -= sample.values[i].seconds) >= 0)
		i++;
	return sample.count ? sample.values[i].value : NAN;
}

static struct spread spread_of(const struct history *h, size_t field)
{
	struct sample all = gather(h, field, -INFINITY, INFINITY);
	struct spread spread = { percentile(all, 0.1), percentile(all, 0.5), percentile(all, 0.9) };

	free(all.values);
	return spread;
}

static double peak_of(const struct history *h, size_t field)
{
	struct sample all = gather(h, field, -INFINITY, INFINITY);
	double peak = percentile(all, PEAK_PERCENTILE);

	free(all.values);
	return peak;
}

static double median_at(const struct history *h, size_t field, double low, double high)
{
	struct sample level = gather(h, field, low, high);
	double median = level.count >= MIN_INTERVALS_PER_LEVEL ? percentile(level, 0.5) : NAN;

	free(level.values);
	return median;
}

static struct line fit(const struct history *h, size_t field)
{
	double step = peak_of(h, FIELD(bytes)) / (LEVELS - 0.5), lowest = NAN, highest = NAN;
	double n = 0, sx = 0, sy = 0, sxx = 0, sxy = 0, syy = 0, slope;

	for (int level = 0; level < LEVELS && step > 0; level++) {
		double x = median_at(h, FIELD(bytes), level * step, (level + 1) * step);
		double y = median_at(h, field, level * step, (level + 1) * step);

		if (isnan(x + y))
			continue;
		lowest = fmin(lowest, x);
		highest = x;
		n++;
		sx += x;
		sy += y;
		sxx += x * x;
		sxy += x * y;
		syy += y * y;
	}
	slope = (n * sxy - sx * sy) / (n * sxx - sx * sx);
	if (!(highest - lowest >= MIN_RANGE * highest && slope > 0 &&
	      slope * (n * sxy - sx * sy) >= MIN_R_SQUARED * (n * syy - sy * sy)))
		return (struct line){ NAN, NAN };
	return (struct line){ slope, fmax((sy - slope * sx) / n, 0) };
}

/* One interval in which a link's counters were reset must not leave sigma unknown for a week. */
static void mark_busy(struct history *h)
{
	double low = NEAR_PEAK * peak_of(h, FIELD(o_cpus));
	bool links_known = false;

	for_each(p, h->points, h->count) {
		p->busy = p->known && p->o_cpus >= low;
		links_known |= p->busy && p->links_known;
	}
	for_each(p, h->points, h->count) {
		p->busy &= p->links_known || !links_known;
		h->busy_s += p->busy ? p->covered_s : 0;
		h->known_s += p->known ? p->covered_s : 0;
		h->gaps += !p->known;
	}
}

void history_finish(struct history *h)
{
	if (h->count) {
		h->from_ns = (int64_t)fmax((double)h->points[0].end_ns - h->points[0].seconds * 1e9,
					   0);
		h->to_ns = h->points[h->count - 1].end_ns;
	}
	mark_busy(h);
	h->gamma = spread_of(h, FIELD(gamma));
	h->sigma = spread_of(h, FIELD(sigma));
	h->a = fit(h, FIELD(a_cpus));
	h->o = fit(h, FIELD(o_cpus));
}

void history_free(struct history *h)
{
	free(h->points);
	*h = (struct history){};
}
