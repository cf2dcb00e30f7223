// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "offloads/workload.h"

/* The model needs some share to be offloaded before the NIC's speed can be a limit. */
#define MIN_SHARE 1e-12

void workload_begin(struct workload *w, const struct predictions *p)
{
	*w = (struct workload){ p, *p->measured };
	shape_make(&w->shape, p->measured->host);
}

static void hide_udp(struct breakdown *b)
{
	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			b->ns[part][unit] = fmax(b->ns[part][unit] - b->udp_ns[part][unit], 0);
}

struct effect workload_effect(const struct workload *w, const struct offload_rule *rule,
			      enum scenario scenario)
{
	struct effect effect = { .requirement = REQUIRES_PURCHASE,
				 .opt_in = rule->flags & OPT_IN,
				 .remedy = rule->remedy,
				 .udp_apart = rule->flags & (TCP_ONLY | UDP_APART),
				 .shape = w->shape };
	struct measurements seen = w->measured;
	const struct rule_context ctx = { &seen,     w->predicted,
					  &w->shape, &seen.interval->end->calibration,
					  scenario,  &effect };

	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			effect.left[part][unit] = effect.udp_left[part][unit] = 1;
	if (effect.udp_apart)
		hide_udp(&seen.breakdown);
	if (rule->flags & TCP_ONLY && is_all_udp(&seen))
		rule_out(&ctx, NOT_APPLICABLE,
			 "Nearly all of the traffic is UDP or QUIC, and it helps only TCP.");
	else
		rule->apply(&ctx);
	if (!effect.applicability && !isfinite(effect.added_ns + effect.link_gain))
		effect.applicability = APPLICABILITY_UNKNOWN;
	effect.risks |= effect.remedy->risks;
	/* Nothing that weakens security is recommended unless the user asks for it. */
	effect.opt_in |= !!(effect.risks & RISK_SECURITY);
	if (effect.requirement == REQUIRES_PURCHASE)
		effect.risks |= RISK_INTERRUPTS | RISK_REBOOT;
	return effect;
}

/* The share of one kind of work that remains, if the change leaves @left of the links' part of it. */
static double share_left(const struct measurements *m, enum work_unit unit, double left)
{
	/* The change does not help local traffic, but local traffic causes no frames or interrupts. */
	bool of_nic = unit == PER_FRAME_OUT || unit == PER_FRAME_IN || unit == PER_INTERRUPT;

	return 1 - (1 - left) * (of_nic && m->wire_share > 0.5 ? 1 : m->wire_share);
}

static double udp_left_ns(const struct effect *effect, const struct measurements *m,
			  enum work_part part, enum work_unit unit)
{
	return m->breakdown.udp_ns[part][unit] * share_left(m, unit,
							    effect->udp_apart ?
								    effect->udp_left[part][unit] :
								    effect->left[part][unit]);
}

double effect_left_ns(const struct effect *effect, const struct measurements *m,
		      enum work_part part, enum work_unit unit)
{
	return (m->breakdown.ns[part][unit] - m->breakdown.udp_ns[part][unit]) *
		       share_left(m, unit, effect->left[part][unit]) +
	       udp_left_ns(effect, m, part, unit);
}

/* Two standard errors of the time that was saved, from the number of samples. */
static double sampling_error_ns(double saved_ns, double of_ns, double samples)
{
	double share = fmin(saved_ns / of_ns, 1);

	return share > 0 ? 2 * of_ns * sqrt(share * (1 - share) / fmax(samples, 1)) : 0;
}

/* The traffic stays the same, so every figure that depends on the costs follows from them. */
static void set_costs(struct measurements *m, double a, double o, double link_gain)
{
	double a_cpus = m->a_cpus - (m->a - a) * m->bytes / NS_PER_S, o_cpus = m->o_cpus * o / m->o;

	m->busy *= (a_cpus + o_cpus) / (m->a_cpus + m->o_cpus);
	m->wire_share = fmax(1 - (1 - m->wire_share) * m->o / o, 0);
	m->sigma *= m->o / o / (1 + link_gain);
	m->gamma = a / o;
	m->a = a;
	m->o = o;
	m->a_cpus = a_cpus;
	m->o_cpus = o_cpus;
}

/* Work that leaves a subpart changes the shares of all the subparts in what remains. */
static void remove_subparts(struct measurements *m, const struct effect *effect,
			    enum work_subpart gone)
{
	for (size_t part = 0; part < FIRST_PART_OF_A; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			float *shares = m->breakdown.subpart_share[part][unit];
			double saved = shares[gone] *
				       (1 - share_left(m, unit, 1 - effect->subpart_saved[gone]));

			shares[gone] -= (float)saved;
			for_each(share, shares, NR_SUBPARTS)
				*share = saved < 1 ? fminf(*share / (float)(1 - saved), 1) : 0;
		}
	}
}

void workload_apply(struct workload *w, const struct effect *effect, struct saving *saving)
{
	struct measurements *m = &w->measured;
	double of_o = 0, of_a = effect->own_saved_ns;

	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			double left = effect_left_ns(effect, m, part, unit);

			*(part < FIRST_PART_OF_A ? &of_o : &of_a) += m->breakdown.ns[part][unit] -
								     left;
			m->breakdown.udp_ns[part][unit] = udp_left_ns(effect, m, part, unit);
			m->breakdown.ns[part][unit] = left;
		}
	}
	m->breakdown.ns[effect->added_as.part][effect->added_as.unit] += effect->added_ns -
									 effect->cipher_ns;
	m->breakdown.ns[PART_CRYPTO][PER_SEND] += effect->cipher_ns;
	for (size_t subpart = FIRST_SUBPART; subpart < NR_SUBPARTS; subpart++)
		if (effect->subpart_saved[subpart] > 0)
			remove_subparts(m, effect, subpart);
	m->breakdown.subpart_share[PART_DRIVER][PER_FRAME_OUT][SUBPART_IOMMU] *=
		(float)(1 + effect->iommu_growth);
	set_costs(m, fmax(m->a - of_a, 0), fmax(m->o - of_o + effect->added_ns, MIN_SHARE * m->o),
		  effect->link_gain);
	w->shape = effect->shape;

	saving->of_o += of_o;
	saving->of_a += of_a;
	saving->added_ns += effect->added_ns;
	saving->link_gain += effect->link_gain * (1 + saving->link_gain);
	saving->cpu_gain += effect->cpu_gain * (1 + saving->cpu_gain);
	saving->nic_time = fmax(saving->nic_time, effect->nic_time);
}

struct prediction workload_predict(const struct workload *before, struct saving s,
				   enum scenario scenario)
{
	const struct measurements *m = &before->measured;
	const struct breakdown *b = &m->breakdown;
	struct ratios ratios = { m->gamma,
				 m->sigma,
				 .beta = 1,
				 .quota = m->quota_cpus / m->usable_cpus,
				 .in_tasks = m->in_tasks,
				 .link_gain = s.link_gain,
				 .cpu_gain = s.cpu_gain };
	double after = m->a + m->o - s.of_o - s.of_a + s.added_ns;
	double error_of_a = sampling_error_ns(s.of_a, m->a, (double)(b->samples - b->o_samples));
	double error =
		hypot(MODEL_ERROR * fmin(s.of_o + s.of_a + s.added_ns, after),
		      hypot(sampling_error_ns(s.of_o, m->o, (double)b->o_samples), error_of_a));

	/* Even the high estimate cannot remove more than all of the overhead. */
	if (scenario == SCENARIO_HIGH)
		error = fmin(error, m->o - s.of_o + s.added_ns + error_of_a);
	ratios.share = s.nic_time > 0 ? fmax(s.of_o / m->o, MIN_SHARE) : s.of_o / m->o;
	ratios.added =
		(s.added_ns - s.of_a - ((int)scenario - SCENARIO_LIKELY) * fmin(error, after / 2)) /
		m->o;
	ratios.alpha = laws_alpha_for(ratios, s.nic_time * before->predicted->measured->o / m->o);
	return prediction_make(m, PREDICTION_RULE, NULL, ratios, true);
}

struct prediction workload_predict_rule(const struct workload *w, const struct offload_rule *rule,
					enum prediction_kind kind)
{
	struct effect likely = workload_effect(w, rule, SCENARIO_LIKELY);
	struct prediction in[NR_SCENARIOS], *p = &in[SCENARIO_LIKELY];

	for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++) {
		struct effect effect = scenario == SCENARIO_LIKELY || likely.applicability ?
					       likely :
					       workload_effect(w, rule, scenario);
		struct workload after = *w;
		struct saving saving = {};

		in[scenario] = prediction_unknown(kind, NULL);
		if (effect.applicability)
			continue;
		workload_apply(&after, &effect, &saving);
		in[scenario] = workload_predict(w, saving, scenario);
	}
	prediction_widen(p, &in[SCENARIO_LOW], &in[SCENARIO_HIGH]);
	p->kind = kind;
	p->name = rule->name;
	p->rule = rule;
	p->effect = likely;
	return *p;
}
