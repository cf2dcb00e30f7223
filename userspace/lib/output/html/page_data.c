// SPDX-License-Identifier: GPL-2.0-only
/* The data that assets/main.js reads. Its type annotations explain each key. */
#include <math.h>

#include "output/html/page.h"

#define MAX_BUCKETS 288

struct json_object *page_data(void)
{
	struct json_object *data = must(json_object_new_object());
	struct json_object *rules = group_of(data, "rules"), *answers = add_list(rules, "answers");

	add_list(data, "marks");
	add_list(data, "timeline");
	add_list(data, "tiers");
	add_number(rules, "assumedCostShare", ASSUMED_COST_SHARE);
	add_number(rules, "clearlyBetter", CLEARLY_BETTER);
	for (enum purchase purchase = 0; purchase <= PURCHASE_BUY; purchase++) {
		struct json_object *answer = add_row(answers);

		add_text(answer, "name", purchase_name(purchase));
		add_text(answer, "words", purchase_words(purchase));
	}
	return data;
}

void page_data_add_model(struct json_object *data, struct ratios ratios,
			 const struct measurements *m)
{
	struct json_object *model = group_of(data, "model");

	add_number(model, "gamma", ratios.gamma);
	add_number(model, "sigma", ratios.sigma);
	add_number(model, "alpha", ratios.alpha);
	add_number(model, "beta", ratios.beta);
	add_number(model, "share", ratios.share);
	add_number(model, "quota", ratios.quota);
	add_number(model, "inTasks", ratios.in_tasks);
	add_flag(model, "measured", m);
	add_number(model, "hostRate", m ? measured_host_bit_rate(m) : NAN);
	add_number(model, "speed", m && m->limiting ? m->limiting->speed : NAN);
}

void page_data_add_mark(struct json_object *data, const char *name, double gamma, double sigma)
{
	struct json_object *mark = add_row(json_object_object_get(data, "marks"));

	add_text(mark, "name", name);
	add_number(mark, "gamma", gamma);
	add_number(mark, "sigma", sigma);
}

static void add_card(struct json_object *to, const struct prediction *card,
		     const struct warnings *w)
{
	add_text(to, "name", card->name);
	add_text(to, "title", card->card->title);
	add_number(to, "low", card->benefit.low);
	add_number(to, "likely", card->likely.benefit);
	add_number(to, "high", card->benefit.high);
	add_number(to, "price", card->card->price);
	add_number(to, "bestAnswer",
		   card_is_in_place(card, w) ? PURCHASE_NO :
		   card_is_proven(card, w)   ? PURCHASE_BUY :
					       PURCHASE_TRIAL);
}

static void add_plan(struct json_object *to, const struct decision *d, const struct predictions *p,
		     const struct warnings *w, double load)
{
	struct json_object *cards = add_list(to, "cards");

	add_list(to, "secondOpinions");
	add_number(to, "load", load);
	add_number(to, "freeBenefit", d->free ? d->free->likely.benefit : 0);
	add_number(to, "freeBenefitLow", d->free ? fmax(d->free->benefit.low, 0) : 0);
	add_flag(to, "serversGiven", p->what_if->servers);
	/* If the cards were not judged, no price changes the decision. */
	for_each(card, p->list, p->count)
		if (d->best && card->kind == PREDICTION_CARD && !isnan(card->likely.benefit))
			add_card(add_row(cards), card, w);
}

static void add_without_card(struct json_object *to, bool unknown, double unknown_share)
{
	add_number(to, "withoutCard", unknown ? PURCHASE_UNKNOWN : PURCHASE_NO);
	add_number(to, "unknownShare", unknown_share > 0 ? unknown_share : NAN);
}

static void add_host_plan(struct json_object *to, const struct decision *d,
			  const struct predictions *p, const struct warnings *w)
{
	bool unseen = FIND(card, p->list, p->count, card->unknown);

	add_plan(to, d, p, w, measured_load(p->measured));
	add_without_card(to, d->best ? unseen : obstacle_is_unknown(d->first_obstacle),
			 decision_unseen_share(d, p->measured));
}

void page_data_add_decision(struct json_object *data, const struct report *r)
{
	struct json_object *to = add_row(json_object_object_get(data, "tiers"));

	add_host_plan(to, &r->advice.decision, &r->predicted, &r->advice.warnings);
	for_each(other, r->advice.second_opinions.of, NR_CROSS_CHECKS)
		if (*other)
			add_host_plan(add_row(json_object_object_get(to, "secondOpinions")),
				      &(*other)->decision, &(*other)->predicted,
				      &r->advice.warnings);
}

static void add_tier_plan(struct json_object *to, const struct tier *tier)
{
	static const struct warnings none;
	const struct decision *d = &tier->decision;

	add_plan(to, d, &tier->predicted, &none, tier->load);
	add_without_card(to, !d->best && obstacle_is_unknown(d->first_obstacle),
			 tier->unknown_share);
}

void page_data_add_tier(struct json_object *data, const struct tier *tier)
{
	struct json_object *to = add_row(json_object_object_get(data, "tiers"));

	add_tier_plan(to, tier);
	for_each(other, tier->second_opinions, NR_CROSS_CHECKS)
		if (*other)
			add_tier_plan(add_row(json_object_object_get(to, "secondOpinions")),
				      *other);
}

struct mean {
	double sum, weight;
};

static void weigh(struct mean *mean, double value, double seconds)
{
	if (isnan(value))
		return;
	mean->sum += value * seconds;
	mean->weight += seconds;
}

/* A bucket is as wide as what it holds, so a gap in the recording is a gap in the picture. */
static void add_bucket(struct json_object *list, const struct point *first, const struct point *end)
{
	struct mean a = {}, o = {}, link = {}, gamma = {}, sigma = {}, busy = {};
	struct json_object *row = add_row(list);

	for (const struct point *p = first; p < end; p++) {
		weigh(&a, p->a_cpus, p->seconds);
		weigh(&o, p->o_cpus, p->seconds);
		weigh(&link, p->link, p->seconds);
		weigh(&gamma, log((double)p->gamma), p->seconds);
		weigh(&sigma, log((double)p->sigma), p->seconds);
		weigh(&busy, p->busy, p->seconds);
	}
	add_number(row, "from", (double)first->end_ns / NS_PER_S - first->seconds);
	add_number(row, "to", (double)end[-1].end_ns / NS_PER_S);
	add_number(row, "a", a.sum / a.weight);
	add_number(row, "o", o.sum / o.weight);
	add_number(row, "link", link.sum / link.weight);
	add_number(row, "gamma", exp(gamma.sum / gamma.weight));
	add_number(row, "sigma", exp(sigma.sum / sigma.weight));
	add_number(row, "busy", busy.sum / busy.weight);
}

void page_data_add_timeline(struct json_object *data, const struct history *h)
{
	size_t each = (h->count + MAX_BUCKETS - 1) / MAX_BUCKETS;
	const struct point *end = h->points + h->count;

	for (const struct point *first = h->points, *p; first < end; first = p) {
		for (p = first + 1; p < end && p < first + each && p->known == first->known; p++)
			;
		if (first->known)
			add_bucket(json_object_object_get(data, "timeline"), first, p);
	}
}
