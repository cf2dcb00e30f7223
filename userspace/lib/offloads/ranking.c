// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "offloads/catalogue.h"
#include "offloads/ranking.h"
#include "offloads/workload.h"

double ranking_benefit(const struct prediction *p)
{
	struct ratios ratios = p->ratios;

	ratios.sigma = isnan(ratios.sigma) ? 0 : ratios.sigma;
	return laws_predict(ratios).benefit;
}

static double freed_share(const struct prediction *p, const struct measurements *m)
{
	return p->cpus_freed / (m->a_cpus + m->o_cpus);
}

bool ranking_shows(const struct prediction *p, const struct measurements *m)
{
	return p->kind == PREDICTION_RULE && !p->effect.applicability &&
	       (fabs(ranking_benefit(p)) >= MIN_SHOWN_GAIN ||
		fabs(freed_share(p, m)) >= MIN_SHOWN_GAIN || p->ratios.cpu_gain > 0 ||
		p->ratios.link_gain >= 1);
}

bool ranking_is_free_gain(const struct prediction *p, const struct measurements *m,
			  double min_share)
{
	return !p->effect.applicability && p->effect.requirement == REQUIRES_SETTING &&
	       !p->effect.opt_in && p->cpus_freed_range.low > 0 && freed_share(p, m) >= min_share;
}

static int best_first(const void *left, const void *right, void *m)
{
	const struct prediction *x = left, *y = right;

	return ORDER(!y->effect.applicability, !x->effect.applicability) ?:
		       ORDER(ranking_is_free_gain(y, m, MIN_SHOWN_GAIN), ranking_is_free_gain(x, m, MIN_SHOWN_GAIN)) ?:
		       ORDER(ranking_benefit(y), ranking_benefit(x)) ?:
		       ORDER(y->cpus_freed, x->cpus_freed)	     ?:
								       ORDER(x->rule, y->rule);
}

void ranking_add(struct predictions *p)
{
	const struct measurements *m = p->measured;
	size_t first = p->count;
	struct workload today;

	workload_begin(&today, p);
	p->packets_inferred = !today.shape.exact;
	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		predictions_add(p, workload_predict_rule(&today, rule, PREDICTION_RULE));
	qsort_r(p->list + first, p->count - first, sizeof(*p->list), best_first, (void *)m);
}
