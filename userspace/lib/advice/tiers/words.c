// SPDX-License-Identifier: GPL-2.0-only
/* Puts the decision of a tier, and the total of a fleet, into sentences. */
#include <math.h>
#include <string.h>

#include "advice/decision_words.h"
#include "advice/tiers/tiers.h"
#include "util/format.h"

#define MAX_NAMED_HOSTS 3

static const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

static struct sentence count_hosts(size_t count, const struct tier *tier)
{
	if (count == tier->nr_hosts)
		return format_text(count == 1 ? "the only host" : "every host");
	return format_text("%zu of the %zu hosts", count, tier->nr_hosts);
}

static void describe_free(struct tier *tier)
{
	struct decision *d = &tier->decision;
	const char *before = "First, at no cost: use ";

	for_each(c, tier->sum->changes, tier->sum->nr_changes) {
		if (c->change.kind != PREDICTION_FREE_STEP)
			continue;
		APPEND(d->about_free, "%s%s on %s%s", before, c->change.rule->title,
		       count_hosts(c->nr_hosts, tier).text,
		       remedy_risk_aside(&c->change.effect).text);
		before = ", and ";
	}
	APPEND(d->about_free, ". That would free %s CPUs in all.",
	       format_range(format_cpus, d->free->cpus_freed_range.low,
			    d->free->cpus_freed_range.high)
		       .text);
}

static void describe_purchase(struct tier *tier)
{
	struct decision *d = &tier->decision;

	if (d->card) {
		decision_describe_card(d, "in this tier", tier->sum->has_small_packets);
	} else if (d->obstacle == OBSTACLE_DISAGREEMENT) {
		APPEND(d->about_card,
		       "There is no decision, because it depends on measurements that disagree.");
	} else if (d->purchase == PURCHASE_UNKNOWN) {
		APPEND(d->about_card, "There is no decision%s.",
		       tier->nr_unknown < tier->nr_hosts ?
			       ", because it depends on hosts that could not be judged" :
			       "");
	} else {
		APPEND(d->about_card, "Do not buy a card.");
		if (d->best && tier->nr_blocked + tier->nr_unknown < tier->nr_hosts) {
			APPEND(d->about_card, " ");
			decision_describe_small_gain(d, &tier->predicted);
		}
	}
	if (tier->sum->nr_without_speed && isfinite(d->peak_bits_per_s))
		APPEND(d->about_card,
		       " The link's speed is unknown on %s. It would need to carry up to %s; give it with --link-speed.",
		       count_hosts(tier->sum->nr_without_speed, tier).text,
		       format_bit_rate(d->peak_bits_per_s).text);
}

/* Without --servers, the sizes of a small tier say nothing unless they differ. */
static void describe_size(struct decision *d, const struct what_if *what_if)
{
	const struct tier_size *t = &d->tier;

	if (what_if->servers || t->needed != t->servers || t->after_free < t->needed ||
	    t->with_card.low < t->after_free)
		tier_describe(d->about_tier, sizeof(d->about_tier), t);
}

static void name_unknown_hosts(struct tier *tier)
{
	size_t named = 0;

	APPEND(tier->about_hosts, " Not judged%s:",
	       tier->decision.purchase == PURCHASE_UNKNOWN ? "" :
	       tier->sum->reported[OBSTACLE_UNSEEN_WORK] ||
			       tier->sum->reported[OBSTACLE_DISAGREEMENT] ?
							     " in full" :
							     ", and counted as gaining nothing");
	for_each(host, tier->hosts, tier->nr_hosts)
		if (host->purchase == PURCHASE_UNKNOWN && named < MAX_NAMED_HOSTS)
			APPEND(tier->about_hosts, "%s %s (%.120s)", named++ ? "," : "", host->name,
			       host->file);
	if (tier->nr_unknown > named)
		APPEND(tier->about_hosts, " and %zu more", tier->nr_unknown - named);
	APPEND(tier->about_hosts, ". 'laws report FILE' says what to do.");
}

static void describe_hosts(struct tier *tier)
{
	for (enum obstacle obstacle = OBSTACLE_SMALL_GAIN - 1; obstacle; obstacle--)
		if (tier->sum->reported[obstacle])
			APPEND(tier->about_hosts, "%sOn %s, %s.", *tier->about_hosts ? " " : "",
			       count_hosts(tier->sum->reported[obstacle], tier).text,
			       obstacle_words(obstacle));
	if (tier->sum->nr_with_tls_13)
		APPEND(tier->about_hosts,
		       "%sOn %s, the traffic uses TLS 1.3, and the kernel can offload only TLS 1.2.",
		       *tier->about_hosts ? " " : "",
		       count_hosts(tier->sum->nr_with_tls_13, tier).text);
	if (tier->nr_unknown)
		name_unknown_hosts(tier);
}

static void describe_asked(struct tier *tier, enum prediction_kind kind, const char *title)
{
	const struct change_sum *c = FIND(x, tier->sum->changes, tier->sum->nr_changes,
					  x->change.kind == kind);

	APPEND(tier->notes, "%sBy itself, %s ", *tier->notes ? " " : "",
	       c && c->change.rule ? c->change.rule->title : title);
	if (!c) {
		APPEND(tier->notes, "has no predicted gain on any of these hosts.");
		return;
	}
	APPEND(tier->notes, "would %s %s CPUs in all, on %s",
	       c->change.cpus_freed < 0 ? "cost" : "free",
	       format_cpus(fabs(c->change.cpus_freed)).text, count_hosts(c->nr_hosts, tier).text);
	if (!isnan(c->change.likely.benefit))
		APPEND(tier->notes, ", and change the tier's peak throughput by %s",
		       format_gain(c->change.likely.benefit).text);
	APPEND(tier->notes, ".");
}

void tier_put_in_words(struct tier *tier)
{
	const struct what_if *what_if = tier->predicted.what_if;
	struct decision *d = &tier->decision;
	const char *const parts[] = { d->about_free,	 d->about_card, d->about_option,
				      tier->about_hosts, d->about_tier, tier->notes };
	char message[sizeof(*d) + sizeof(*tier)] = "";

	if (d->free)
		describe_free(tier);
	describe_purchase(tier);
	decision_describe_option(d, &tier->predicted);
	describe_hosts(tier);
	describe_size(d, what_if);
	if (what_if->change_profile && !FIND(x, tier->predicted.list, tier->predicted.count,
					     x->card && !strcmp(x->name, "profile")))
		describe_asked(tier, PREDICTION_PROFILE, "the profiled change");
	if (what_if->offload)
		describe_asked(tier, PREDICTION_RULE, "the offload that you named");
	for_each(part, parts, ARRAY_SIZE(parts))
		APPEND(message, "%s%s", *message && **part ? " " : "", *part);
	tier->message = must(strdup(message));
}

void fleet_total_put_in_words(struct fleet_total *t, const struct fleet *fleet)
{
	APPEND(t->message, "In total, you have %.0f server%s. Today's traffic needs %.0f",
	       t->servers, plural(t->servers), t->needed);
	if (t->after_free < t->needed)
		APPEND(t->message, ", or %s after the free changes",
		       format_range(format_whole, t->after_free, t->after_free_at_most).text);
	if (t->cards.high > 0)
		APPEND(t->message, ", or %s with %s card%s",
		       format_range(format_whole, t->with_cards.low, t->with_cards.high).text,
		       format_range(format_whole, t->cards.low, t->cards.high).text,
		       plural(t->cards.high));
	APPEND(t->message, ".");
	if (t->cards.high > 0 && !isnan(t->net_saving.low))
		APPEND(t->message,
		       " After paying for the cards, you would save %s in your currency.",
		       format_range(format_whole, t->net_saving.low, t->net_saving.high).text);
	if (t->cards.high > 0 && t->with_cards.high >= t->after_free && !fleet->what_if->servers)
		APPEND(t->message,
		       " With so few servers, the cards may not save a whole one; if the recordings are a sample, add --servers.");
	if (t->nr_undecided)
		APPEND(t->message, " That counts no cards for the %zu tier%s without a decision.",
		       t->nr_undecided, plural((double)t->nr_undecided));
	if (fleet->nr_skipped)
		APPEND(t->message, " It leaves out %zu recording%s that could not be used.",
		       fleet->nr_skipped, plural((double)fleet->nr_skipped));
}
