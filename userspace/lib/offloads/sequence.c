// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "offloads/catalogue.h"
#include "offloads/sequence.h"

/* A sequence that is being applied in one scenario. */
struct progress {
	struct workload after;
	enum scenario scenario;
	struct saving saving;
	struct prediction notes; /* only the effect and the members that describe a card */
};

bool change_is_allowed(const struct what_if *what_if, const struct offload_rule *rule,
		       const struct effect *effect)
{
	return !effect->opt_in || what_if->allowed & catalogue_bit(rule);
}

void sequence_add(struct sequence *s, const struct offload_rule *rule)
{
	s->steps[s->nr_steps++] = rule;
	s->made |= catalogue_bit(rule);
}

static void apply(struct progress *p, const struct offload_rule *rule, const struct effect *effect)
{
	struct effect *all = &p->notes.effect;

	if (effect->applicability == APPLICABILITY_UNKNOWN)
		p->notes.unknown |= catalogue_bit(rule);
	if (effect->applicability)
		return;
	workload_apply(&p->after, effect, &p->saving);
	p->notes.credited |= catalogue_bit(rule);
	all->risks |= effect->risks;
	if (*effect->needs)
		APPEND(all->needs, "%s%s", *all->needs ? "; " : "", effect->needs);
}

/* A kernel protocol that moves to its RDMA transport takes only its share, and leaves the application alone. */
static void limit_to_share(struct effect *effect, double share)
{
	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			effect->left[part][unit] =
				part < FIRST_PART_OF_A ?
					1 - share * (1 - effect->left[part][unit]) :
					1;
	effect->added_ns *= share;
	effect->nic_time *= share;
	*effect->needs = '\0';
	APPEND(effect->needs, "RDMA on the peers");
}

/* The card's time per byte, in units of the measured o, at the first of its limits to be reached. */
static double card_time(const struct predictions *p, const struct card *card)
{
	const struct measurements *m = p->measured;
	double bits = m->limiting->bits / fmin(card->bits_per_s, p->what_if->nic_rate);
	double packets = measured_packets(m) / card->packets_per_s;
	double connections = measured_connections(m) / card->connections_per_s;

	return fmax(fmax(fmax(bits, packets), connections), 0) / (m->o_cpus / m->usable_cpus);
}

/* A card is credited only with what today's NIC cannot do, and what the user can deploy. */
static void apply_offload(struct progress *p, const struct offload_rule *rule)
{
	const struct what_if *what_if = p->after.predicted->what_if;
	struct effect effect = workload_effect(&p->after, rule, p->scenario);
	double ready = rule->apply == rule_rdma ? p->after.measured.peers.rdma_ready : 0;

	if (!effect.applicability && effect.requirement != REQUIRES_PURCHASE)
		return;
	if (!change_is_allowed(what_if, rule, &effect)) {
		if (!(ready > 0)) {
			p->notes.not_allowed |= effect.applicability ? 0 : catalogue_bit(rule);
			return;
		}
		limit_to_share(&effect, ready);
	}
	apply(p, rule, &effect);
	if (rule->apply == rule_rdma && !effect.applicability && what_if->rdma_profile)
		p->notes.is_measured = !what_if->rdma_profile->software;
}

static uint64_t offloads_of(const struct card *card)
{
	uint64_t set = 0;

	for (size_t i = 0; card && i < card->nr_offloads; i++) {
		const struct offload_rule *rule = catalogue_find(card->offloads[i]);

		set |= rule ? catalogue_bit(rule) : 0;
	}
	return set;
}

static struct prediction predict(const struct sequence *s, const struct workload *before,
				 enum scenario scenario)
{
	struct progress p = { *before, scenario };
	uint64_t offloads = offloads_of(s->card) & ~s->made;
	struct prediction all;

	for_each(step, s->steps, s->nr_steps) {
		struct effect effect = workload_effect(&p.after, *step, scenario);

		apply(&p, *step, &effect);
	}
	if (s->card)
		p.saving.nic_time = fmax(p.saving.nic_time, card_time(before->predicted, s->card));
	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (offloads & catalogue_bit(rule))
			apply_offload(&p, rule);

	all = workload_predict(before, p.saving, scenario);
	all.effect = p.notes.effect;
	all.credited = p.notes.credited;
	all.not_allowed = p.notes.not_allowed;
	all.unknown = p.notes.unknown;
	all.is_measured = p.notes.is_measured;
	return all;
}

void sequence_predict(const struct sequence *s, const struct workload *before,
		      struct prediction in[NR_SCENARIOS])
{
	for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++)
		in[scenario] = predict(s, before, scenario);
}
