// SPDX-License-Identifier: GPL-2.0-only
/* From each rule's effect to a ceiling with its range, and the order in which to try them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "util/format.h"

#define MENTIONED 0.02 /* of the ceiling, or of the CPU time */
#define RECOMMENDED 0.05

/* How far a change's effect may be from what the rules see, such as through caches and batching. */
#define LEEWAY 0.1

double offer_left_ns(const struct effect *effect, const struct report *r, enum work_part part,
		     enum work_unit unit)
{
	/* Local traffic keeps its share of everything that is not the NIC's own. */
	bool of_nic = unit == PER_FRAME_OUT || unit == PER_FRAME_IN || unit == PER_INTERRUPT;

	return r->breakdown.ns[part][unit] *
	       (1 - (1 - effect->left[part][unit]) *
			    (of_nic && r->wire_share > 0.5 ? 1 : r->wire_share));
}

/* Two standard errors of the time that was saved, from the number of samples. */
static double chance_ns(const struct report *r, double saved_ns, double of_ns, double samples)
{
	double share = fmin(saved_ns / of_ns, 1);

	return share > 0 ? 2 * of_ns * sqrt(share * (1 - share) / fmax(samples, 1)) : 0;
}

static struct offload judge(const struct rule_context *s, const char *name)
{
	const struct report *r = s->report;
	const struct breakdown *b = &r->breakdown;
	struct ratios ratios = r->offloads[0].ratios;
	double toward = (int)s->scenario - SCENARIO_LIKELY, of_o = 0, of_a = 0;
	double after, doubt, doubt_of_a;

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			*(part < FIRST_PART_OF_A ? &of_o : &of_a) +=
				b->ns[part][unit] - offer_left_ns(s->effect, r, part, unit);

	after = r->a + r->o - of_o - of_a + s->effect->added_ns;
	doubt_of_a = chance_ns(r, of_a, r->a, (double)(b->samples - b->o_samples));
	doubt = hypot(LEEWAY * fmin(of_o + of_a + s->effect->added_ns, after),
		      hypot(chance_ns(r, of_o, r->o, (double)b->o_samples), doubt_of_a));
	/* At best, none of o is left. */
	if (s->scenario == SCENARIO_HIGH)
		doubt = fmin(doubt, r->o - of_o + s->effect->added_ns + doubt_of_a);

	ratios.share = of_o / r->o;
	ratios.added = (s->effect->added_ns - of_a - toward * fmin(doubt, after / 2)) / r->o;
	ratios.alpha = laws_alpha_for(ratios, s->effect->nic_time);
	ratios.link_gain = s->effect->link_gain;
	ratios.cpu_gain = s->effect->cpu_gain;
	return report_judge_offload(r, name, ratios, true);
}

static struct offload suppose(struct rule_context s, const struct offload_rule *entry,
			      enum scenario scenario, struct effect *effect)
{
	*effect = (struct effect){ .requirement = REQUIRES_PURCHASE };
	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			effect->left[part][unit] = 1;
	s.scenario = scenario;
	s.effect = effect;
	entry->rule(&s);
	if (!effect->applicability && !isfinite(effect->added_ns + effect->link_gain))
		effect->applicability = APPLICABILITY_UNKNOWN;
	if (effect->applicability)
		return (struct offload){
			entry->name, { NAN, NAN, NAN, NAN, NAN }, { NAN }, { NAN, NAN }, NAN
		};
	return judge(&s, entry->name);
}

static void make_offer(struct offer *offer, const struct offload_rule *entry, struct rule_context s)
{
	struct offload *likely = &offer->offload, low, high;
	struct effect other;

	offer->entry = entry;
	*likely = suppose(s, entry, SCENARIO_LIKELY, &offer->effect);
	offer->cpus_freed = (struct range){ NAN, NAN };
	if (offer->effect.applicability)
		return;
	low = suppose(s, entry, SCENARIO_LOW, &other);
	high = suppose(s, entry, SCENARIO_HIGH, &other);
	likely->benefit.low = fmin(likely->benefit.low, low.benefit.low);
	likely->benefit.high = fmax(likely->benefit.high, high.benefit.high);
	offer->cpus_freed = (struct range){ fmin(low.cpus_freed, likely->cpus_freed),
					    fmax(high.cpus_freed, likely->cpus_freed) };
}

/* With the link's speed unknown, the CPUs are taken to be the limit. */
static double worth(const struct offer *offer)
{
	struct ratios ratios = offer->offload.ratios;

	ratios.sigma = isnan(ratios.sigma) ? 0 : ratios.sigma;
	return laws_predict(ratios).benefit;
}

static double freed_share(const struct offer *offer, const struct report *r)
{
	return offer->offload.cpus_freed / (r->a_cpus + r->o_cpus);
}

bool offer_matters(const struct offer *offer, const struct report *r)
{
	return !offer->effect.applicability &&
	       (fabs(worth(offer)) >= MENTIONED || fabs(freed_share(offer, r)) >= MENTIONED ||
		offer->offload.ratios.cpu_gain > 0 || offer->offload.ratios.link_gain >= 1);
}

static bool is_free_gain(const struct offer *offer, const struct report *r)
{
	return !offer->effect.applicability && offer->effect.requirement == REQUIRES_SETTING &&
	       offer->cpus_freed.low > 0 && freed_share(offer, r) >= MENTIONED;
}

static int compare(double x, double y)
{
	return (x < y) - (x > y);
}

static int best_first(const void *left, const void *right, void *report)
{
	const struct offer *x = left, *y = right;

	return compare(!x->effect.applicability, !y->effect.applicability)	 ?:
		       compare(is_free_gain(x, report), is_free_gain(y, report)) ?:
		       compare(worth(x), worth(y))				 ?:
		       compare(x->offload.cpus_freed, y->offload.cpus_freed)	 ?:
		       compare((double)(y->entry - catalogue), (double)(x->entry - catalogue));
}

static void recommend(struct report *r)
{
	const struct offer *best = r->offers;

	if (!is_free_gain(best, r) || freed_share(best, r) < RECOMMENDED)
		return;
	append(r->verdict, sizeof(r->verdict),
	       " Try %s first: it is only a setting, and would free about %s CPUs",
	       best->entry->words, format_cpus(best->offload.cpus_freed).text);
	if (best->offload.prediction.benefit >= MENTIONED)
		append(r->verdict, sizeof(r->verdict), " and raise peak throughput by %s to %s",
		       format_percent(best->offload.benefit.low).text,
		       format_percent(best->offload.benefit.high).text);
	append(r->verdict, sizeof(r->verdict), ".");
	r->try_first = best->effect.command;
}

void rank_offers(struct report *r, const struct report *host, const struct snapshot *start,
		 const struct what_if *what_if)
{
	struct shape shape;
	struct rule_context s = { r, &shape, &r->interval->end->calibration, what_if };

	if (!r->limiting)
		return;
	shape_make(&shape, host, start);
	r->packets_inferred = !shape.exact;
	for (const struct offload_rule *entry = catalogue; entry->name; entry++)
		make_offer(PUSH(r->offers, r->nr_offers), entry, s);
	qsort_r(r->offers, r->nr_offers, sizeof(*r->offers), best_first, r);
	recommend(r);
}

const struct offer *report_offer(const struct report *r, const char *name)
{
	for (size_t i = 0; i < r->nr_offers; i++)
		if (!strcmp(r->offers[i].entry->name, name))
			return &r->offers[i];
	return NULL;
}
