// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "advice/decision.h"

#define NEARLY_IDLE 0.1 /* a load */
#define MOSTLY 0.5	/* a share of the bytes, or of the work */

/* Connections dominate if there were enough to tell, and each made only a few calls. */
#define MIN_CONNECTIONS 10
#define FEW_CALLS 16

const char *purchase_name(enum purchase purchase)
{
	return (const char *const[]){ "unknown", "no", "marginal", "trial", "buy" }[purchase];
}

const char *purchase_words(enum purchase purchase)
{
	return (const char *const[]){ "undecided", "do not buy", "marginal", "trial a card",
				      "buy a card" }[purchase];
}

const char *obstacle_name(enum obstacle obstacle)
{
	static const char *const names[] = {
		[OBSTACLE_NO_DATA] = "no_data",
		[OBSTACLE_LITTLE_TRAFFIC] = "little_traffic",
		[OBSTACLE_POLLING] = "polling",
		[OBSTACLE_NO_SAMPLES] = "no_samples",
		[OBSTACLE_UNSEEN_WORK] = "unseen_work",
		[OBSTACLE_DISAGREEMENT] = "disagreement",
		[OBSTACLE_FEW_INTERVALS] = "few_intervals",
		[OBSTACLE_OVERFLOW] = "overflow",
		[OBSTACLE_IDLE] = "idle",
		[OBSTACLE_LOCAL_TRAFFIC] = "local_traffic",
		[OBSTACLE_QUOTA] = "quota",
		[OBSTACLE_ONE_THREAD] = "one_thread",
		[OBSTACLE_PEER] = "peer",
		[OBSTACLE_LOSS] = "packet_loss",
		[OBSTACLE_LINK] = "link",
		[OBSTACLE_CONNECTIONS] = "connections",
		[OBSTACLE_SMALL_GAIN] = "small_gain",
		[OBSTACLE_FEW_SERVERS] = "few_servers",
	};

	return names[obstacle];
}

const char *obstacle_words(enum obstacle obstacle)
{
	static const char *const words[NR_OBSTACLES] = {
		[OBSTACLE_NO_DATA] = "nothing is known about the traffic",
		[OBSTACLE_LITTLE_TRAFFIC] = "there was too little traffic to judge",
		[OBSTACLE_POLLING] = "an application busy-polls",
		[OBSTACLE_NO_SAMPLES] = "there are too few stack samples",
		[OBSTACLE_UNSEEN_WORK] = "some of the work cannot be seen",
		[OBSTACLE_DISAGREEMENT] = "two measurements disagree",
		[OBSTACLE_FEW_INTERVALS] = "too few intervals were busy",
		[OBSTACLE_OVERFLOW] = "the module's table overflowed",
		[OBSTACLE_IDLE] = "the CPUs are nearly idle",
		[OBSTACLE_LOCAL_TRAFFIC] = "the traffic never leaves the host",
		[OBSTACLE_QUOTA] = "the CPU quota is the limit",
		[OBSTACLE_ONE_THREAD] = "one thread or CPU is the limit",
		[OBSTACLE_PEER] = "the peers are the limit",
		[OBSTACLE_LOSS] = "packet loss is the limit",
		[OBSTACLE_LINK] = "the link is the limit",
		[OBSTACLE_CONNECTIONS] = "the work is in opening connections",
		[OBSTACLE_SMALL_GAIN] = "no card gains enough to pay",
		[OBSTACLE_FEW_SERVERS] = "there are too few servers for a card to pay",
	};

	return words[obstacle];
}

static bool is_connection_bound(const struct measurements *m)
{
	double connections = measured_connections(m);

	if (m->handshakes_only)
		return true;
	return connections * m->interval->watched_s >= MIN_CONNECTIONS &&
	       measured_socket_calls(m) < FEW_CALLS * connections &&
	       m->bytes < MAX_PACKET_BYTES * connections;
}

/* Finds what holds most of the traffic back outside the host, while the host has room for more. */
static enum obstacle find_outside_limit(const struct measurements *m)
{
	if (m->traffic != TRAFFIC_ENOUGH || !(measured_load(m) < NEARLY_FULL))
		return OBSTACLE_NONE;
	if (m->peers.peer_limited > MOSTLY)
		return OBSTACLE_PEER;
	return m->peers.loss_limited > MOSTLY ? OBSTACLE_LOSS : OBSTACLE_NONE;
}

static enum obstacle find_traffic_obstacle(const struct measurements *m)
{
	if (m->traffic == TRAFFIC_UNKNOWN)
		return OBSTACLE_NO_DATA;
	if (m->traffic == TRAFFIC_POLLED)
		return OBSTACLE_POLLING;
	if (measured_load(m) < NEARLY_IDLE && !measured_one_cpu_full(m) &&
	    !measured_one_thread_full(m))
		return find_outside_limit(m) ?: OBSTACLE_IDLE;
	if (m->unseen_share > MOSTLY)
		return OBSTACLE_UNSEEN_WORK;
	if (m->traffic != TRAFFIC_ENOUGH)
		return is_connection_bound(m) ? OBSTACLE_CONNECTIONS : OBSTACLE_LITTLE_TRAFFIC;
	if (m->wire_share < 0.01)
		return OBSTACLE_LOCAL_TRAFFIC;
	return m->limiting ? OBSTACLE_NONE : OBSTACLE_NO_DATA;
}

/* Finds what makes the measurements unfit for any decision, even for "nearly idle". */
static enum obstacle find_missing_data(const struct measurements *m, const struct warnings *w)
{
	const struct history *h = interval_recording(m->interval);

	if (m->interval->unlisted || (m->interval->owner && m->traffic != TRAFFIC_ENOUGH &&
				      warnings_have(w, WARN_cgroups_overflowed)))
		return OBSTACLE_OVERFLOW;
	return h && h->shortage && m->traffic == TRAFFIC_ENOUGH ? OBSTACLE_FEW_INTERVALS :
								  OBSTACLE_NONE;
}

/* Finds a limit that no card could lift. */
static enum obstacle find_limit(const struct predictions *p, const struct prediction *free)
{
	const struct measurements *m = p->measured;
	enum limit limit = free ? free->likely.after : p->list->likely.before;

	if (limit == LIMIT_QUOTA)
		return OBSTACLE_QUOTA;
	if (measured_needs_spreading(m))
		return OBSTACLE_ONE_THREAD;
	return find_outside_limit(m) ?: limit == LIMIT_NETWORK ? OBSTACLE_LINK : OBSTACLE_NONE;
}

static bool is_profile(const struct prediction *card)
{
	return card->card->nr_offloads == 0 && card->is_measured;
}

bool card_is_in_place(const struct prediction *card, const struct warnings *w)
{
	return is_profile(card) && warnings_have(w, WARN_profile_in_place);
}

/* A profile from a different kind of workload is only another estimate. */
bool card_is_proven(const struct prediction *card, const struct warnings *w)
{
	if (is_profile(card) &&
	    (warnings_have(w, WARN_profile_direction) || warnings_have(w, WARN_profile_call_size)))
		return false;
	return card->is_measured;
}

static enum purchase judge_card(const struct prediction *card, double servers,
				const struct what_if *what_if, const struct warnings *w)
{
	double cost = judged_cost_share(card->card, what_if);

	if (card_is_in_place(card, w))
		return PURCHASE_NO;
	if (!gain_pays(card->benefit.low, cost, servers))
		return gain_pays(card->likely.benefit, cost, servers) ? PURCHASE_MARGINAL :
									PURCHASE_NO;
	return card_is_proven(card, w) ? PURCHASE_BUY : PURCHASE_TRIAL;
}

/* The best answer wins, and then the largest gain after the price. Earlier cards win near ties. */
void decision_choose_card(struct decision *d, const struct predictions *p, const struct warnings *w)
{
	double best_margin = -INFINITY;

	for_each(card, p->list, p->count) {
		enum purchase purchase;
		double margin;

		if (card->kind != PREDICTION_CARD || isnan(card->likely.benefit))
			continue;
		purchase = judge_card(card, d->servers_left, p->what_if, w);
		margin = (purchase >= PURCHASE_TRIAL ? card->benefit.low : card->likely.benefit) -
			 judged_cost_share(card->card, p->what_if);
		if (purchase > d->purchase ||
		    (purchase == d->purchase && margin > best_margin + CLEARLY_BETTER)) {
			d->purchase = purchase;
			d->best = card;
			best_margin = margin;
		}
	}
}

double decision_unseen_share(const struct decision *d, const struct measurements *m)
{
	return m->unseen_share * (1 + (d->free ? d->free->likely.benefit : 0));
}

/* Whether a card could pay, if it also removed the work of an unknown kind. */
static bool unseen_work_could_pay(const struct decision *d, const struct predictions *p)
{
	double unseen = decision_unseen_share(d, p->measured);

	return unseen > 0 &&
	       FIND(c, p->list, p->count,
		    c->kind == PREDICTION_CARD &&
			    saved_share(c->likely.benefit) + unseen >
				    saved_share(judged_cost_share(c->card, p->what_if)));
}

static enum obstacle explain_no_card(const struct decision *d, const struct predictions *p)
{
	if (!d->best)
		return is_connection_bound(p->measured) ? OBSTACLE_CONNECTIONS :
							  OBSTACLE_NO_SAMPLES;
	if (FIND(card, p->list, p->count, card->unknown) || unseen_work_could_pay(d, p))
		return OBSTACLE_UNSEEN_WORK;
	if (tier_is_too_small(d, p->what_if))
		return OBSTACLE_FEW_SERVERS;
	return is_connection_bound(p->measured) ? OBSTACLE_CONNECTIONS : OBSTACLE_SMALL_GAIN;
}

double saved_share(double benefit)
{
	return 1 - 1 / (1 + benefit);
}

double peak_growth(const struct measurements *m, const struct prediction *free,
		   const struct prediction *card)
{
	return m->usable_cpus / (m->a_cpus + m->o_cpus) * (1 + (free ? free->likely.benefit : 0)) *
	       (1 + (card ? card->benefit.high : 0));
}

void decision_take_card(struct decision *d, const struct what_if *what_if)
{
	d->card = d->best;
	d->cost_share = judged_cost_share(d->card->card, what_if);
	d->price_assumed = isnan(card_cost_share(d->card, what_if));
	d->servers_saved_share = (struct range){ saved_share(d->card->benefit.low),
						 saved_share(d->card->benefit.high) };
	d->break_even_cost_share = d->card->benefit.low;
}

void decision_make(struct decision *d, const struct predictions *p, const struct warnings *w)
{
	const struct measurements *m = p->measured;
	double servers = p->what_if->servers && m->traffic != TRAFFIC_UNKNOWN ?
				 (double)p->what_if->servers :
				 NAN;

	*d = DECISION_EMPTY;
	d->obstacle = find_missing_data(m, w) ?: find_traffic_obstacle(m);
	if (!d->obstacle) {
		d->free = predictions_find(p, PREDICTION_FREE);
		d->obstacle = find_limit(p, d->free);
		d->has_options = !obstacle_is_outside(d->obstacle);
	}
	if (!d->obstacle) {
		d->servers_left = servers_after(p->what_if, servers, measured_load(m), d->free);
		decision_choose_card(d, p, w);
		d->obstacle = d->purchase > PURCHASE_NO ? OBSTACLE_NONE : explain_no_card(d, p);
	}
	if (d->obstacle)
		d->purchase = obstacle_is_unknown(d->obstacle) ? PURCHASE_UNKNOWN : PURCHASE_NO;
	else
		decision_take_card(d, p->what_if);
	if (d->free || d->card) {
		d->peak_bits_per_s = peak_growth(m, d->free, d->card) * m->limiting->bits;
		d->peak_packets_per_s = peak_growth(m, d->free, d->card) * measured_packets(m);
	}
	d->tier = tier_size_for(p->what_if, servers, measured_load(m), d->free, d->card);
	d->first_obstacle = d->obstacle;
}

bool decision_is_confirmed(const struct decision *d, const struct decision *other,
			   const struct predictions *others, const struct warnings *w)
{
	const struct prediction *same;

	if (other->purchase != d->purchase)
		return false;
	/* If most of the work may be unseen, that is a better reason than any other for not knowing. */
	if (d->purchase == PURCHASE_UNKNOWN)
		return !(others->measured && others->measured->unseen_share > MOSTLY);
	if (!d->card)
		return true;
	same = FIND(c, others->list, others->count, c->card == d->card->card);
	return same && judge_card(same, other->servers_left, others->what_if, w) == d->purchase;
}

void decision_withdraw(struct decision *d, const struct what_if *what_if, double load)
{
	struct decision first = *d;

	*d = DECISION_EMPTY;
	d->obstacle = OBSTACLE_DISAGREEMENT;
	d->first_obstacle = first.obstacle;
	d->free = first.free;
	d->has_options = first.has_options;
	d->best = first.best;
	d->tier = tier_size_for(what_if, first.tier.servers, load, d->free, NULL);
}
