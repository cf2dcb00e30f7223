// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verdict. Its code is the LAWS result for the ideal NIC, or for the one that the user described.
 * Its text is the decision, followed by the answers to the user's other questions.
 */
#include <math.h>
#include <string.h>

#include "advice/advice.h"
#include "advice/decision_words.h"
#include "offloads/ranking.h"
#include "util/format.h"

#define WORTHWHILE 0.1	     /* the gain in peak throughput that counts as large */
#define MIN_RECOMMENDED 0.05 /* the share of the busy CPU time that try_first must free */

static const char *gain_code(const struct measurements *m, const struct prediction *nic)
{
	if (measured_load(m) < LIGHT_LOAD)
		return "light_load";
	if (nic->likely.before == LIMIT_NETWORK)
		return "link_limited";
	if (isnan(nic->likely.benefit) && !(nic->benefit.high < WORTHWHILE))
		return "unknown_link_speed";
	if (!(nic->likely.benefit >= WORTHWHILE))
		return "small_gain";
	return measured_load(m) < NEARLY_FULL ? "headroom" : "worth_a_trial";
}

static const char *verdict_code(const struct measurements *m, const struct prediction *nic)
{
	if (m->traffic == TRAFFIC_UNKNOWN)
		return "gap";
	if (m->traffic == TRAFFIC_POLLED)
		return "polling";
	if (m->traffic != TRAFFIC_ENOUGH)
		return m->traffic == TRAFFIC_NONE ? "no_traffic" : "little_traffic";
	if (nic->ratios.share < 0.01 && m->wire_share < 0.01)
		return "local_traffic";
	if (nic->likely.benefit < 0 || (isnan(nic->likely.benefit) && nic->benefit.low < 0))
		return "slower";
	if (nic->likely.before == LIMIT_QUOTA && m->quota_load > NEARLY_FULL)
		return "raise_the_quota";
	if (measured_needs_spreading(m))
		return "spread_the_load";
	return gain_code(m, nic);
}

static void note_profile(struct advice *a, const struct prediction *change)
{
	APPEND(a->notes, " The profiled change, by itself, would %s %s CPUs",
	       change->cpus_freed < 0 ? "cost" : "free",
	       format_cpus(fabs(change->cpus_freed)).text);
	if (!isnan(change->likely.benefit))
		APPEND(a->notes, " and change peak throughput by %s",
		       format_gain(change->likely.benefit).text);
	APPEND(a->notes, ".");
}

/* A NIC's speed says nothing about the work that it removes, so it promises no gain. */
static void note_nic(struct advice *a, const struct predictions *p, const struct prediction *nic)
{
	if (nic->benefit.low < 0 && isfinite(p->break_even_rate))
		APPEND(a->notes,
		       " A NIC at the speed that you gave %s be slower than the host; it needs at least %s.",
		       nic->likely.benefit < 0 ? "would" : "could",
		       format_bit_rate(p->break_even_rate).text);
	else if (isnan(p->what_if->share))
		APPEND(a->notes,
		       " A NIC's speed alone promises no gain. Describe what it offloads with --card or --offload-share.");
}

void verdict_make(struct advice *a, const struct predictions *p)
{
	const struct prediction *profile = predictions_find(p, PREDICTION_PROFILE);
	const struct prediction *best = predictions_find(p, PREDICTION_RULE);
	const struct prediction *nic = predictions_nic(p);
	const struct second_opinion *dissent;
	struct decision *d = &a->decision;

	a->verdict_code = verdict_code(p->measured, nic);
	a->try_first = best && *best->effect.command &&
				       ranking_is_free_gain(best, p->measured, MIN_RECOMMENDED) ?
			       best->effect.command :
			       NULL;
	decision_make(d, p, &a->warnings);
	dissent = second_opinions_find_dissent(&a->second_opinions, d, &a->warnings);
	if (dissent)
		decision_withdraw(d, p->what_if, measured_load(p->measured));
	decision_describe(d, p, dissent ? &dissent->disagreement : NULL);

	*a->notes = *a->verdict = '\0';
	if (nic->kind == PREDICTION_CUSTOM && p->measured->traffic == TRAFFIC_ENOUGH)
		note_nic(a, p, nic);
	if (profile && p->measured->traffic == TRAFFIC_ENOUGH &&
	    !FIND(x, p->list, p->count, x->card && !strcmp(x->name, profile->name)))
		note_profile(a, profile);
	APPEND(a->verdict, "%s%s%s%s%s%s%s%s", d->about_free, *d->about_free ? " " : "",
	       d->about_card, *d->about_option ? " " : "", d->about_option,
	       *d->about_tier ? " " : "", d->about_tier, a->notes);
}
