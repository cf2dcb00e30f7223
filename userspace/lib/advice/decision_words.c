// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "advice/decision_words.h"
#include "analysis/owners/owners.h"
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "offloads/trial.h"
#include "util/format.h"

#define SMALL_PACKET_BYTES 512
#define MIN_MENTIONED_GAIN 0.005

/* An option is to be tried before a card if it leaves less than this share of the card's gain. */
#define OPTION_OVERLAP 0.75

#define SAY(d, ...) APPEND((d)->about_card, __VA_ARGS__)

static void describe_free(struct decision *d, const struct predictions *p)
{
	static const char *const verbs[] = {
		[REQUIRES_SETTING] = "turn on",
		[REQUIRES_NETWORK] = "have the host, switches and peers use",
		[REQUIRES_APPLICATION] = "have the application use",
	};
	const char *before = "First, at no cost: ";

	for_each(step, p->list, p->count) {
		if (step->kind != PREDICTION_FREE_STEP)
			continue;
		APPEND(d->about_free, "%s%s %s%s", before, verbs[step->effect.requirement],
		       step->rule->title, remedy_risk_aside(&step->effect).text);
		before = step[1].kind == PREDICTION_FREE_STEP &&
					 step[2].kind == PREDICTION_FREE_STEP ?
				 ", " :
				 ", and ";
	}
	APPEND(d->about_free, ". That would free %s CPUs.",
	       format_range(format_cpus, d->free->cpus_freed_range.low,
			    d->free->cpus_freed_range.high)
		       .text);
}

void decision_describe_option(struct decision *d, const struct predictions *p)
{
	const struct prediction *option = d->has_options ? plan_best_option(p) : NULL;

	if (!option)
		return;
	APPEND(d->about_option, "Without a purchase, %s would likely free %s CPUs, %s.",
	       option->rule->title, format_cpus(option->cpus_freed).text,
	       !option->effect.opt_in ? "but the gain is uncertain" :
	       option->effect.requirement == REQUIRES_NETWORK ?
					"if you can change the switches and peers" :
					"if you can change the application");
	if (option->effect.opt_in && option->cpus_freed_range.low <= 0)
		APPEND(d->about_option, " It may also gain nothing.");
	if (d->card && d->card->benefit_after_option < OPTION_OVERLAP * d->card->likely.benefit)
		APPEND(d->about_option,
		       " Try it first, because the card would then gain about %s instead of %s.",
		       format_percent(fmax(d->card->benefit_after_option, 0)).text,
		       format_percent(d->card->likely.benefit).text);
	APPEND(d->about_option,
	       trial_can_run_live(option) ? " Test it with 'laws try %s'." : " See '--offload %s'.",
	       option->name);
}

static struct sentence describe_bound(const struct predictions *p)
{
	return format_text("Removing all the network overhead on the links would free %s CPUs.",
			   format_cpus(p->measured->o_cpus * p->measured->wire_share).text);
}

static void describe_no_samples(struct decision *d, const struct predictions *p)
{
	const struct measurements *m = p->measured;
	enum sampling sampling = m->interval->end->sampling;

	SAY(d, "There is no decision, because judging cards needs stack samples. %s %s",
	    describe_bound(p).text,
	    !m->breakdown.attempted ? "Run 'laws report' on this process or cgroup alone." :
	    !sampling		    ? "Run 'laws report' or 'laws record' with sampling on." :
	    sampling_problem(sampling) ?
			"Run 'laws doctor' to see why sampling failed." :
			"There were too few; measure for longer, at the busiest hour.");
}

static void describe_unseen(struct decision *d, const struct predictions *p)
{
	const struct prediction *card = FIND(c, p->list, p->count, c->unknown);
	const struct offload_rule *rule = &catalogue[__builtin_ctzll(card->unknown)];

	SAY(d,
	    "There is no decision, because laws cannot predict %s here, and no other offload pays. Add '--offload %s' to see what is missing.",
	    rule->title, rule->name);
}

static void describe_unknown(struct decision *d, const struct predictions *p)
{
	const struct measurements *m = p->measured;

	switch (d->obstacle) {
	case OBSTACLE_NO_SAMPLES:
		return describe_no_samples(d, p);
	case OBSTACLE_UNSEEN_WORK:
		return describe_unseen(d, p);
	case OBSTACLE_FEW_INTERVALS:
		return SAY(
			d, "There is no decision, because %s",
			m->interval->history->shortage == SHORTAGE_SPIKE ?
				"one or two intervals of many hold most of the network work. Record for longer or, if that short time is the load to judge, choose it with --from and --to." :
				"the host's setup changed in every interval. Record for longer.");
	case OBSTACLE_OVERFLOW:
		return SAY(
			d,
			"There is no decision, because the module's table overflowed, and any work that this %s did may be counted in another row. Check its name too.",
			m->interval->owner->kind == OWNER_CGROUP ? "cgroup" : "process");
	case OBSTACLE_POLLING:
		return SAY(
			d,
			"There is no decision. An application appears to busy-poll, so CPU time says nothing about its cost per byte. Measure with polling turned off.");
	case OBSTACLE_LITTLE_TRAFFIC:
		return SAY(d, "There is no decision, because there was %s to judge. %s",
			   m->traffic == TRAFFIC_NONE ? "no traffic" : "too little traffic",
			   m->interval->owner && m->interval->host->host_bytes ?
				   "'laws --by process' shows who has traffic." :
				   "Measure for longer, at the busiest hour.");
	default:
		if (measured_links_are_hidden(m))
			return SAY(
				d,
				"There is no decision, because the traffic may have crossed a network port in another namespace, which laws could not read. Run laws in the host's namespace, as root.");
		SAY(d, "There is no decision, because %s. Measure again.",
		    m->traffic == TRAFFIC_UNKNOWN ? "nothing is known about this interval" :
						    "the traffic on the links is unknown");
	}
}

void decision_describe_small_gain(struct decision *d, const struct predictions *p)
{
	const struct prediction *best = d->best;
	double cost = card_cost_share(best, p->what_if);

	if (d->obstacle == OBSTACLE_FEW_SERVERS)
		SAY(d,
		    "The best one, %s, would raise peak throughput by about %s, but you have too few servers for that to save more than the cards cost. It may pay once the load grows.",
		    best->card->title, format_percent(best->likely.benefit).text);
	else if (best->likely.benefit < -MIN_MENTIONED_GAIN)
		SAY(d, "At its speed, %s would lower peak throughput by %s.", best->card->title,
		    format_percent(-best->likely.benefit).text);
	else if (best->likely.benefit < MIN_MENTIONED_GAIN)
		SAY(d, "No card that you can deploy would remove much of the work%s.",
		    d->free ? " that is left" : "");
	else
		SAY(d,
		    "The best one, %s, would raise peak throughput by about %s, which does not pay for a card that %s %s of a server.",
		    best->card->title, format_percent(best->likely.benefit).text,
		    isnan(cost) ? "is assumed to cost" : "costs",
		    format_percent(isnan(cost) ? ASSUMED_COST_SHARE : cost).text);
	if (p->what_if->nr_cards && best->not_allowed)
		SAY(d, " To count %s too, add '--allow %s'.",
		    catalogue[__builtin_ctzll(best->not_allowed)].title,
		    catalogue[__builtin_ctzll(best->not_allowed)].name);
}

const char *tls_version_obstacle(const struct predictions *p)
{
	const struct prediction *tls = FIND(x, p->list, p->count,
					    x->kind == PREDICTION_RULE && !strcmp(x->name, "tls"));

	return tls && tls->effect.applicability == NOT_APPLICABLE &&
			       p->measured->peers.ktls_13 > 0.5 ?
		       tls->effect.reason :
		       NULL;
}

static void describe_connections(struct decision *d, const struct measurements *m)
{
	if (m->failed_connections > 0)
		SAY(d,
		    "The work is in about %s attempts to connect per second, which carry no data, as in a SYN flood. Find their source, and filter them before they reach TCP.",
		    format_count(m->failed_connections).text);
	else
		SAY(d,
		    "The work is in opening connections (%s per second, each with few calls), and no card takes that over. Reuse connections and TLS sessions instead.",
		    format_number(measured_connections(m)).text);
}

static void describe_no(struct decision *d, const struct predictions *p)
{
	const struct measurements *m = p->measured;

	SAY(d, "Do not buy a card. ");
	switch (d->obstacle) {
	case OBSTACLE_IDLE:
		return SAY(d, "This %s is nearly idle%s. If it has busier hours, measure then.",
			   m->interval->owner ? "service" : "host",
			   m->traffic == TRAFFIC_NONE && !m->handshakes_only ? ", with no traffic" :
									       "");
	case OBSTACLE_LOCAL_TRAFFIC:
		return SAY(d, "This traffic never leaves the host.");
	case OBSTACLE_QUOTA:
		return SAY(d, "The CPU quota is the limit, and raising it is free.");
	case OBSTACLE_ONE_THREAD:
		return SAY(
			d,
			"One %s is saturated while other CPUs are idle. Spread the load first, with more threads or NIC queues.",
			measured_one_cpu_full(m) ? "CPU" : "thread");
	case OBSTACLE_PEER:
		return SAY(d,
			   "The peers are the limit: %s of the traffic waits for them to read it.",
			   format_percent(m->peers.peer_limited).text);
	case OBSTACLE_LOSS:
		return SAY(d, "Packet loss is the limit: it holds back %s of the traffic.",
			   format_percent(m->peers.loss_limited).text);
	case OBSTACLE_LINK:
		return SAY(
			d,
			"%s link fills before the CPUs do, so only a faster link would raise throughput.",
			d->free ? "After that, the" : "The");
	case OBSTACLE_CONNECTIONS:
		return describe_connections(d, m);
	default:
		decision_describe_small_gain(d, p);
		/* A server that encrypts in bulk would expect a TLS card, so say why it gets none. */
		if (tls_version_obstacle(p))
			SAY(d, " %s", tls_version_obstacle(p));
	}
}

static struct formatted format_hundredths(double share)
{
	return format_number(round(100 * fmax(share, 0)));
}

bool has_small_packets(const struct measurements *m)
{
	return m->link_bytes < SMALL_PACKET_BYTES * measured_packets(m);
}

void decision_describe_card(struct decision *d, const char *which_servers, bool small_packets)
{
	const struct prediction *card = d->card;

	if (d->purchase == PURCHASE_MARGINAL)
		SAY(d, "%s %s is marginal.", d->free ? "After that, buying" : "Buying",
		    card->card->title);
	else
		SAY(d, "%s %s.",
		    d->purchase == PURCHASE_BUY ? d->free ? "Then buy" : "Buy" :
		    d->free			? "Then trial" :
						  "Trial",
		    card->card->title);
	SAY(d, " It would save %s of every 100 servers %s",
	    format_range(format_hundredths, d->servers_saved_share.low, d->servers_saved_share.high)
		    .text,
	    which_servers);
	if (d->purchase == PURCHASE_MARGINAL)
		SAY(d, ", so it probably pays, but not at the low estimate%s.",
		    card->benefit.low > d->cost_share ? ", because only whole servers can go" : "");
	else
		SAY(d, ", so it pays if it costs less than %s of a server.",
		    format_percent(d->break_even_cost_share).text);
	SAY(d,
	    d->price_assumed ? " A price of %s of a server is assumed." :
			       " It costs %s of a server.",
	    format_percent(d->cost_share).text);
	/* The TLS rule lists the version among its needs only if it could not see the version. */
	if (strstr(card->effect.needs, "TLS 1.2"))
		SAY(d, " The gain assumes TLS 1.2, so check the version first.");
	if (card->effect.risks & RISK_SECURITY)
		SAY(d, " The host's firewall would not see that traffic.");
	if (small_packets)
		SAY(d, " It must handle %s packets per second.",
		    format_count(d->peak_packets_per_s).text);
}

void tier_describe(char *text, size_t size, const struct tier_size *t)
{
	if (isnan(t->needed))
		return;
	append(text, size, "You have %.0f server%s. At %s load, today's traffic needs %.0f",
	       t->servers, t->servers == 1 ? "" : "s", format_percent(t->target_load).text,
	       t->needed);
	if (t->after_free < t->needed)
		append(text, size, ", or %s after the free changes",
		       format_range(format_whole, t->after_free, t->after_free_at_most).text);
	if (!isnan(t->with_card.low))
		append(text, size, ", or %s with the card",
		       format_range(format_whole, t->with_card.low, t->with_card.high).text);
	append(text, size, ".");
	if (t->after_free < t->servers)
		append(text, size, " So %s could go without any card.",
		       format_range(format_whole, fmax(t->servers - t->after_free_at_most, 0),
				    t->servers - t->after_free)
			       .text);
	if (!isnan(t->net_saving.low))
		append(text, size,
		       " After paying for the cards, you would save %s in your currency.",
		       format_range(format_whole, t->net_saving.low, t->net_saving.high).text);
}

void decision_describe(struct decision *d, const struct predictions *p,
		       const struct disagreement *disagreement)
{
	if (d->free)
		describe_free(d, p);
	if (disagreement)
		SAY(d, "There is no decision, because two measurements disagree. %s %s",
		    disagreement->finding, disagreement->next_step);
	else if (d->purchase == PURCHASE_UNKNOWN)
		describe_unknown(d, p);
	else if (d->purchase == PURCHASE_NO)
		describe_no(d, p);
	else
		decision_describe_card(d, "like this one", has_small_packets(p->measured));
	if (isnan(p->measured->sigma) && isfinite(d->peak_bits_per_s))
		SAY(d, " The link would need to carry %s; give its speed with --link-speed.",
		    format_bit_rate(d->peak_bits_per_s).text);
	decision_describe_option(d, p);
	tier_describe(d->about_tier, sizeof(d->about_tier), &d->tier);
}
