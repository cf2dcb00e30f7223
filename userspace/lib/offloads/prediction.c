// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "offloads/prediction.h"

static struct range benefit_range(struct ratios ratios)
{
	double benefit = laws_predict(ratios).benefit;

	return isnan(ratios.sigma) ? laws_benefit_bounds(ratios) :
				     (struct range){ benefit, benefit };
}

struct prediction prediction_unknown(enum prediction_kind kind, const char *name)
{
	return (struct prediction){ kind,	  name,		{ NAN, NAN, NAN, NAN, NAN },
				    { NAN },	  { NAN, NAN }, NAN,
				    { NAN, NAN }, { NAN, NAN }, .benefit_after_option = NAN };
}

struct prediction prediction_make(const struct measurements *m, enum prediction_kind kind,
				  const char *name, struct ratios ratios, bool fixed_rate)
{
	struct prediction p = prediction_unknown(kind, name);
	/* At worst SMT siblings add nothing to their cores, but the CPUs can do today's work. */
	double min_capacity = fmax(m->interval->cores / m->interval->cpus, m->busy);
	struct range worst;

	p.ratios = ratios;
	if (m->traffic != TRAFFIC_ENOUGH)
		return p;
	p.likely = laws_predict(ratios);
	p.benefit = benefit_range(ratios);
	p.cpus_freed = (ratios.share - ratios.added) * m->o_cpus;
	/* If nothing changes, the benefit is known even when the link's speed is not. */
	if (ratios.share == 0 && ratios.added == 0 && ratios.link_gain == 0 && ratios.cpu_gain == 0)
		p.likely.benefit = 0;
	if (ratios.share == 0 && !m->limiting)
		p.likely.before = p.likely.after = LIMIT_HOST;

	ratios.sigma *= min_capacity;
	if (fixed_rate)
		ratios.alpha *= min_capacity;
	worst = benefit_range(ratios);
	p.benefit.low = fmin(p.benefit.low, worst.low);
	p.benefit.high = fmax(p.benefit.high, worst.high);
	ratios.sigma = 0;
	p.cpu_bound.low = p.cpu_bound.high = laws_predict(ratios).benefit;
	return p;
}

static void widen(struct range *range, double low, double high)
{
	*range = (struct range){ fmin(range->low, low), fmax(range->high, high) };
}

void prediction_widen(struct prediction *p, const struct prediction *low,
		      const struct prediction *high)
{
	widen(&p->benefit, low->benefit.low, high->benefit.high);
	widen(&p->cpu_bound, low->cpu_bound.low, high->cpu_bound.high);
	p->cpus_freed_range = (struct range){ p->cpus_freed, p->cpus_freed };
	widen(&p->cpus_freed_range, low->cpus_freed, high->cpus_freed);
}

struct range prediction_with_margins(const struct prediction *p, struct margins margins)
{
	struct range range = p->benefit;

	if (isnan(range.low) || (isnan(margins.gamma) && isnan(margins.sigma)))
		return range;
	for (int a = -1; a <= 1; a++) {
		for (int link = -1; link <= 1; link += 2) {
			double scale = pow(fmax(margins.gamma, 1), a);
			struct ratios ratios = p->ratios;
			struct range corner;

			ratios.gamma *= scale;
			ratios.sigma *= pow(fmax(margins.sigma, 1), link);
			/* Work that is taken from the application is a part of gamma. */
			ratios.added *= ratios.added < 0 ? scale : 1;
			corner = benefit_range(ratios);
			widen(&range, corner.low, corner.high);
		}
	}
	return range;
}

bool prediction_is_bound(const struct prediction *prediction)
{
	return isnan(prediction->likely.benefit) && isfinite(prediction->benefit.high);
}

const struct prediction *predictions_find(const struct predictions *p, enum prediction_kind kind)
{
	return FIND(prediction, p->list, p->count, prediction->kind == kind);
}

const struct prediction *predictions_explained(const struct predictions *p)
{
	return FIND(x, p->list, p->count,
		    x->kind == PREDICTION_RULE && !strcmp(x->name, p->what_if->offload ?: ""));
}

const struct prediction *predictions_nic(const struct predictions *p)
{
	return predictions_find(p, PREDICTION_CUSTOM) ?: p->list;
}

void predictions_add(struct predictions *p, struct prediction prediction)
{
	*PUSH(p->list, p->count) = prediction;
}
