// SPDX-License-Identifier: GPL-2.0-only
/*
 * The uncertainty of the sum of the busy intervals. Neighbouring intervals are correlated, so they
 * are grouped into consecutive batches. A jackknife then leaves out one batch at a time.
 */
#include <math.h>
#include <sys/param.h>

#include "analysis/history/steps.h"
#include "util/statistics.h"

#define MAX_BATCHES 10

/* Gamma is in proportion to a / o, and sigma to link / o. Each is a sum over time. */
struct batch {
	double a, link, o;
};

static void add(struct batch *sum, const struct point *p, double background)
{
	sum->a += (p->a_cpus - background) * p->covered_s;
	sum->link += isnan(p->link) ? 0 : p->link * p->covered_s;
	sum->o += p->o_cpus * p->covered_s;
}

/* Takes the logarithm of each estimate, and returns the margin of that. */
static double jackknife(const double *logs, size_t count)
{
	double n = (double)count, mean = 0, squares = 0;

	for_each(value, logs, count)
		mean += *value / n;
	for_each(value, logs, count)
		squares += (*value - mean) * (*value - mean);
	return student_t(count - 1) * sqrt(squares * (n - 1) / n);
}

static void include(struct range *range, double value)
{
	*range = (struct range){ fmin(range->low, value), fmax(range->high, value) };
}

void find_margins(struct history *h)
{
	struct batch batches[MAX_BATCHES] = {}, all = {};
	double gammas[MAX_BATCHES], sigmas[MAX_BATCHES];
	size_t count = MIN(h->nr_busy, MAX_BATCHES), seen = 0;

	h->busy_gamma = h->busy_sigma = h->busy_benefit = (struct range){ NAN, NAN };
	for_each(p, h->points, h->count) {
		if (!p->busy)
			continue;
		add(&batches[seen++ * count / h->nr_busy], p, fmax(h->background.cpus, 0));
		add(&all, p, fmax(h->background.cpus, 0));
		include(&h->busy_gamma, p->gamma);
		include(&h->busy_sigma, p->sigma);
		include(&h->busy_benefit, p->benefit);
	}
	h->margins = (struct margins){ NAN, NAN };
	if (count < MIN_BUSY_INTERVALS)
		return;
	for (size_t i = 0; i < count; i++) {
		gammas[i] = log((all.a - batches[i].a) / (all.o - batches[i].o));
		sigmas[i] = log((all.link - batches[i].link) / (all.o - batches[i].o));
	}
	h->margins.gamma = exp(
		hypot(jackknife(gammas, count), fmax(h->background.margin, 0) * h->busy_s / all.a));
	h->margins.sigma = exp(jackknife(sigmas, count));
}
