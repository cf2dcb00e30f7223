// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/ranking.h"
#include "offloads/trial.h"
#include "output/phrases.h"

#define MAX_TITLE 20 /* a table shows the name of a card whose title is longer */

static struct sentence describe_link(const struct link_load *link)
{
	const char *way = link->usage->tx_bytes >= link->usage->rx_bytes ? "sending" : "receiving";

	if (isnan(link->speed))
		return format_text("%s speed unknown, %s %s", link->usage->name, way,
				   format_bit_rate(link->bits).text);
	return format_text("%s %s, %s full (%s)", link->usage->name,
			   format_bit_rate(link->speed).text,
			   format_percent(link->utilization).text, way);
}

struct sentence describe_host(const struct measurements *m)
{
	const struct interval *in = m->interval;
	struct sentence line = format_text("%s   ", in->end->host);

	if (in->owner)
		APPEND(line.text, "%s   ", in->owner->name);
	if (m->traffic != TRAFFIC_UNKNOWN)
		APPEND(line.text, "%s CPU%s, %s busy   ", format_number(in->cpus).text,
		       in->cpus == 1 ? "" : "s", format_percent(m->busy).text);
	if (in->quota > 0)
		APPEND(line.text, "quota %s CPUs   ", format_number(in->quota).text);
	if (m->limiting)
		APPEND(line.text, "%s   ", describe_link(m->limiting).text);
	return format_text("%s%s%s", line.text, format_duration(in->seconds).text,
			   in->end->sampled_only ? "   estimated without the module" : "");
}

const char *describe_state(const struct state_info *state, size_t id)
{
	static const char *const words[MAX_STATES] = {
		[LAWS_STATE_APP] = "user tasks",
		[LAWS_STATE_KERNEL] = "other kernel work",
		[LAWS_STATE_TCP_SEND] = "send calls",
		[LAWS_STATE_TCP_RECV] = "receive calls",
		[LAWS_STATE_TCP_CONN] = "opening and closing connections",
		[LAWS_STATE_NET_RX] = "receive softirq",
		[LAWS_STATE_NET_TX] = "transmit softirq and timers",
		[LAWS_STATE_NET_IRQ] = "interrupts",
		[LAWS_STATE_NET_VIRT] = "tap and vhost",
		[LAWS_STATE_RDMA_POST] = "RDMA posting",
		[LAWS_STATE_RDMA_CQ] = "RDMA completions",
		[LAWS_STATE_RDMA_MR] = "memory registration",
		[LAWS_STATE_RDMA_CTL] = "other RDMA verbs",
		[LAWS_STATE_RDMA_SOFT] = "software RDMA",
		[LAWS_STATE_UDP_SEND] = "UDP send calls",
		[LAWS_STATE_UDP_RECV] = "UDP receive calls",
		[LAWS_STATE_NET_TUNNEL] = "tunnel encryption",
	};

	return words[id] ?: state->name;
}

static int largest_first(const void *x, const void *y)
{
	return ORDER(((const struct slice *)y)->share, ((const struct slice *)x)->share);
}

size_t slices_by_state(struct slice slices[MAX_STATES], const struct interval *in)
{
	double total = 0;
	size_t count = 0;

	for (size_t id = 0; id < MAX_STATES; id++) {
		double time = (double)delta(in->counts.state[id].self, in->counts.state[id].all);

		if (in->end->states[id].class != LAWS_CLASS_OVERHEAD || time == 0)
			continue;
		slices[count++] = (struct slice){ describe_state(&in->end->states[id], id), time };
		total += time;
	}
	for (size_t i = 0; i < count; i++)
		slices[i].share /= total;
	qsort(slices, count, sizeof(*slices), largest_first);
	return count;
}

size_t slices_by_share(struct slice slices[NR_PARTS], const double parts[NR_PARTS],
		       const double subparts[NR_SUBPARTS], bool of_a)
{
	size_t count = 0;

	for (size_t part = 0; part < NR_PARTS; part++)
		if ((part >= FIRST_PART_OF_A) == of_a && parts[part] > 0)
			slices[count++] = (struct slice){ part_labels[part].words, parts[part] };
	for (size_t i = FIRST_SUBPART; i < NR_SUBPARTS && !of_a; i++)
		if (subparts[i] > 0)
			slices[count++] = (struct slice){ subpart_labels[i].words, subparts[i] };
	qsort(slices, count, sizeof(*slices), largest_first);
	return count;
}

size_t slices_by_part(struct slice slices[NR_PARTS], const struct measurements *m, bool of_a)
{
	double parts[NR_PARTS], subparts[NR_SUBPARTS];

	for (size_t part = 0; part < NR_PARTS; part++)
		parts[part] = breakdown_part(&m->breakdown, part) / (of_a ? m->a : m->o);
	for (size_t subpart = 0; subpart < NR_SUBPARTS; subpart++)
		subparts[subpart] = breakdown_subpart(&m->breakdown, subpart) / m->o;
	return slices_by_share(slices, parts, subparts, of_a);
}

const char *greek(const char *name, struct style style)
{
	static const char *const letters[][2] = {
		{ "alpha", "α" },
		{ "beta", "β" },
		{ "gamma", "γ" },
		{ "sigma", "σ" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(letters) && style.utf8; i++)
		if (!strcmp(name, letters[i][0]))
			return letters[i][1];
	return name;
}

const char *describe_limit(enum limit limit)
{
	static const char *const words[] = {
		[LIMIT_UNKNOWN] = "-", [LIMIT_HOST] = "CPU",	[LIMIT_NETWORK] = "link",
		[LIMIT_NIC] = "NIC",   [LIMIT_QUOTA] = "quota",
	};

	return words[limit];
}

const char *describe_bottleneck(const struct report *r)
{
	const struct measurements *m = &r->measured;

	if (m->traffic == TRAFFIC_UNKNOWN)
		return "no data";
	if (m->handshakes_only)
		return "connecting";
	if (m->traffic == TRAFFIC_NONE)
		return "no traffic";
	switch (r->advice.decision.obstacle) {
	case OBSTACLE_LITTLE_TRAFFIC:
		return "too quiet";
	case OBSTACLE_POLLING:
		return "polling";
	case OBSTACLE_IDLE:
		return "near idle";
	case OBSTACLE_ONE_THREAD:
		return measured_one_cpu_full(m) ? "one CPU" : "one thread";
	case OBSTACLE_PEER:
		return "peers";
	case OBSTACLE_LOSS:
		return "packet loss";
	default:
		break;
	}
	if (r->predicted.list->likely.before != LIMIT_UNKNOWN)
		return describe_limit(r->predicted.list->likely.before);
	return m->busy >= NEARLY_FULL ? describe_limit(LIMIT_HOST) : "unknown";
}

struct formatted microseconds_each(double cpus, double per_second)
{
	return format_number(per_second > 0 ? cpus * 1e6 / per_second : NAN);
}

struct formatted describe_benefit(const struct prediction *p)
{
	struct formatted bound = { "<" };

	APPEND(bound.text, "%s", format_gain(p->benefit.high).text);
	return prediction_is_bound(p) ? bound : format_gain(p->likely.benefit);
}

struct formatted describe_benefit_range(const struct prediction *p)
{
	struct range range = isnan(p->ratios.sigma) ? p->cpu_bound : p->benefit;

	return format_range(format_gain, range.low, range.high);
}

const char *const *prediction_headings(bool ranked)
{
	static const char *const headings[][5] = {
		{ "what if", ">peak throughput", ">CPUs freed", "next limit" },
		{ "change", ">peak throughput", ">CPUs freed", "needs" },
	};

	return headings[ranked];
}

bool prediction_is_listed(const struct prediction *change, const struct predictions *p, bool ranked)
{
	if (ranked)
		return ranking_shows(change, p->measured);
	if (change->kind == PREDICTION_RDMA)
		return change->ratios.share > 0 &&
		       (p->what_if->rdma_profile || !predictions_find(p, PREDICTION_RULE));
	return change->kind < PREDICTION_RULE;
}

static struct sentence describe_prediction(const struct prediction *change,
					   const struct predictions *p, struct style style)
{
	struct ratios ratios = change->ratios;

	switch (change->kind) {
	case PREDICTION_IDEAL:
		return format_text("an ideal NIC (%s offloaded)",
				   format_percent(ratios.share).text);
	case PREDICTION_CUSTOM:
		return format_text("the same, at %s %s and %s %s", greek("alpha", style),
				   format_number(ratios.alpha).text, greek("beta", style),
				   format_number(ratios.beta).text);
	case PREDICTION_PROFILE:
		return format_text("the profiled change");
	case PREDICTION_RDMA:
		return format_text("RDMA, %s",
				   p->what_if->rdma_profile ? "as profiled" : "at assumed costs");
	case PREDICTION_FREE:
		return format_text("all the free changes");
	case PREDICTION_CARD:
		return format_text("%s%s", predictions_find(p, PREDICTION_FREE) ? "then " : "",
				   strlen(change->card->title) > MAX_TITLE ? change->name :
									     change->card->title);
	case PREDICTION_FREE_STEP:
		return format_text(
			"%s%s", change > p->list && change[-1].kind == change->kind ? "then " : "",
			change->rule->title);
	case PREDICTION_OPTION:
		return format_text("or %s", change->rule->title);
	default:
		return format_text("%s%s", change->rule->title,
				   change->rule->flags & VALIDATED ? " *" : "");
	}
}

static struct sentence describe_needs(const struct prediction *change, const struct predictions *p)
{
	static const char *const needs[] = {
		[REQUIRES_SETTING] = "a setting",
		[REQUIRES_NETWORK] = "a setting on every switch",
		[REQUIRES_APPLICATION] = "application support",
		[REQUIRES_PURCHASE] = "new hardware",
	};
	const char *more = change->effect.needs;
	const char *risk = risk_words(change->effect.risks & RISK_SECURITY);

	if (change->kind < PREDICTION_RULE)
		return format_text("%s", describe_limit(change->likely.after));
	if (change->kind == PREDICTION_FREE)
		return format_text("no purchase");
	if (change->card || change->effect.requirement == REQUIRES_PURCHASE)
		risk = NULL;
	return format_text("%s%s%s%s%s",
			   change->card ? "a card" : needs[change->effect.requirement],
			   *more ? "; " : "", more, risk ? "; " : "", risk ?: "");
}

struct prediction_row prediction_row(const struct prediction *change, const struct predictions *p,
				     struct style style)
{
	struct prediction_row row = { .benefit = describe_benefit_range(change) };

	APPEND(row.name, "%s", describe_prediction(change, p, style).text);
	APPEND(row.freed, "%s%s", change->cpus_freed < 0 ? "costs " : "",
	       change->cpus_freed == 0 ? "0" : format_cpus(fabs(change->cpus_freed)).text);
	APPEND(row.last, "%s", describe_needs(change, p).text);
	return row;
}

bool is_free_change(const struct prediction *change, const struct decision *d)
{
	return change->kind == PREDICTION_FREE_STEP ?
		       d->free != NULL :
		       change->kind == PREDICTION_OPTION && d->has_options;
}

struct sentence trial_command(const struct prediction *change)
{
	return trial_can_run_live(change) ? format_text("laws try %s", change->rule->name) :
					    (struct sentence){};
}

void describe_remedy(struct instruction lines[NR_INSTRUCTIONS], const struct prediction *change)
{
	const struct effect *effect = &change->effect;

	lines[0] = (struct instruction){ "Apply", remedy_apply_text(effect), effect->command };
	if (trial_can_run_live(change))
		APPEND(lines[0].words.text, " '%s' tests it first, and restores the setting.",
		       trial_command(change).text);
	lines[1] = (struct instruction){ "Undo", format_text("%s", effect->remedy->undo),
					 effect->undo };
	lines[2] = (struct instruction){ "Risk", remedy_risk_text(effect), "" };
}

/* The notes list the changes that the table leaves out, for each reason, and then explain the mark. */
struct sentence describe_ranking_note(const struct predictions *p, size_t note)
{
	static const char *const reasons[] = {
		[APPLICABLE] = "Gain under 2%",
		[ALREADY_IN_USE] = "Already in use",
		[NOT_APPLICABLE] = "Not applicable",
		[APPLICABILITY_UNKNOWN] = "Could not be predicted",
	};
	struct sentence names = {};

	if (note == ARRAY_SIZE(reasons))
		return format_text(
			"A prediction marked * has been checked against the real change, in emulation. Any other is only modelled.");
	for_each(change, p->list, p->count)
		if (change->kind == PREDICTION_RULE && change->effect.applicability == note &&
		    !ranking_shows(change, p->measured))
			append_item(names.text, sizeof(names.text), change->rule->title);
	return *names.text ? format_text("%s: %s", reasons[note], names.text) : names;
}
