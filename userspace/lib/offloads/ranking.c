// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "offloads/catalogue.h"
#include "offloads/ranking.h"
#include "offloads/rules.h"

/* The allowance for effects that the rules do not model, such as those of caches and batching. */
#define MODEL_ERROR 0.1

double effect_left_ns(const struct effect *effect, const struct measurements *m,
		      enum work_part part, enum work_unit unit)
{
	/* The change does not help local traffic, but local traffic causes no frames or interrupts. */
	bool of_nic = unit == PER_FRAME_OUT || unit == PER_FRAME_IN || unit == PER_INTERRUPT;

	return m->breakdown.ns[part][unit] *
	       (1 - (1 - effect->left[part][unit]) *
			    (of_nic && m->wire_share > 0.5 ? 1 : m->wire_share));
}

/* Two standard errors of the time that was saved, from the number of samples. */
static double sampling_error_ns(const struct measurements *m, double saved_ns, double of_ns,
				double samples)
{
	double share = fmin(saved_ns / of_ns, 1);

	return share > 0 ? 2 * of_ns * sqrt(share * (1 - share) / fmax(samples, 1)) : 0;
}

static struct prediction apply_model(const struct rule_context *ctx, const char *name)
{
	const struct measurements *m = ctx->measured;
	const struct breakdown *b = &m->breakdown;
	struct ratios ratios = predictions_find(ctx->predicted, PREDICTION_IDEAL)->ratios;
	double sign = (int)ctx->scenario - SCENARIO_LIKELY, of_o = 0, of_a = 0;
	double after, error, error_of_a;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			*(part < FIRST_PART_OF_A ? &of_o : &of_a) +=
				b->ns[part][unit] - effect_left_ns(ctx->effect, m, part, unit);

	after = m->a + m->o - of_o - of_a + ctx->effect->added_ns;
	error_of_a = sampling_error_ns(m, of_a, m->a, (double)(b->samples - b->o_samples));
	error = hypot(MODEL_ERROR * fmin(of_o + of_a + ctx->effect->added_ns, after),
		      hypot(sampling_error_ns(m, of_o, m->o, (double)b->o_samples), error_of_a));
	/* Even the high estimate cannot remove more than all of the overhead. */
	if (ctx->scenario == SCENARIO_HIGH)
		error = fmin(error, m->o - of_o + ctx->effect->added_ns + error_of_a);

	ratios.share = of_o / m->o;
	ratios.added = (ctx->effect->added_ns - of_a - sign * fmin(error, after / 2)) / m->o;
	ratios.alpha = laws_alpha_for(ratios, ctx->effect->nic_time);
	ratios.link_gain = ctx->effect->link_gain;
	ratios.cpu_gain = ctx->effect->cpu_gain;
	return prediction_make(m, PREDICTION_RULE, name, ratios, true);
}

static struct prediction run_rule(struct rule_context ctx, const struct offload_rule *rule,
				  enum scenario scenario)
{
	struct effect effect = { .requirement = REQUIRES_PURCHASE };
	struct prediction p;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			effect.left[part][unit] = 1;
	ctx.scenario = scenario;
	ctx.effect = &effect;
	rule->apply(&ctx);
	if (!effect.applicability && !isfinite(effect.added_ns + effect.link_gain))
		effect.applicability = APPLICABILITY_UNKNOWN;

	p = effect.applicability ? prediction_unknown(PREDICTION_RULE, rule->name) :
				   apply_model(&ctx, rule->name);
	p.rule = rule;
	p.effect = effect;
	return p;
}

static struct prediction predict_with_range(struct rule_context ctx,
					    const struct offload_rule *rule)
{
	struct prediction p = run_rule(ctx, rule, SCENARIO_LIKELY), low, high;

	if (p.effect.applicability)
		return p;
	low = run_rule(ctx, rule, SCENARIO_LOW);
	high = run_rule(ctx, rule, SCENARIO_HIGH);
	p.benefit.low = fmin(p.benefit.low, low.benefit.low);
	p.benefit.high = fmax(p.benefit.high, high.benefit.high);
	p.cpus_freed_range = (struct range){ fmin(low.cpus_freed, p.cpus_freed),
					     fmax(high.cpus_freed, p.cpus_freed) };
	return p;
}

/* If the link's speed is unknown, the ranking assumes that the CPUs are the limit. */
static double ranked_benefit(const struct prediction *p)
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
	return p->rule && !p->effect.applicability &&
	       (fabs(ranked_benefit(p)) >= MIN_SHOWN_GAIN ||
		fabs(freed_share(p, m)) >= MIN_SHOWN_GAIN || p->ratios.cpu_gain > 0 ||
		p->ratios.link_gain >= 1);
}

bool ranking_is_free_gain(const struct prediction *p, const struct measurements *m,
			  double min_share)
{
	return !p->effect.applicability && p->effect.requirement == REQUIRES_SETTING &&
	       p->cpus_freed_range.low > 0 && freed_share(p, m) >= min_share;
}

static int best_first(const void *left, const void *right, void *m)
{
	const struct prediction *x = left, *y = right;

	return ORDER(!y->effect.applicability, !x->effect.applicability) ?:
		       ORDER(ranking_is_free_gain(y, m, MIN_SHOWN_GAIN), ranking_is_free_gain(x, m, MIN_SHOWN_GAIN)) ?:
		       ORDER(ranked_benefit(y), ranked_benefit(x)) ?:
		       ORDER(y->cpus_freed, x->cpus_freed)	   ?:
								     ORDER(x->rule, y->rule);
}

void ranking_add(struct predictions *p)
{
	const struct measurements *m = p->measured;
	struct shape shape;
	struct rule_context ctx = { m, p, &shape, &m->interval->end->calibration };
	size_t first = p->count;

	shape_make(&shape, m->host);
	p->packets_inferred = !shape.exact;
	for (const struct offload_rule *rule = catalogue; rule->name; rule++) {
		struct prediction prediction = predict_with_range(ctx, rule);

		*PUSH(p->list, p->count) = prediction;
	}
	qsort_r(p->list + first, p->count - first, sizeof(*p->list), best_first, (void *)m);
}
