// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws/try/experiment/verdict.h"

/*
 * An operator tries several changes, and acts on any that seems to work. At the 95% of the printed
 * range, one in four who try six useless changes would be told that one of them has an effect.
 */
#define COST_CONFIDENCE 0.99

/* Three measures of the service can each decide the outcome, so each must be surer than the cost. */
#define SERVICE_CONFIDENCE 0.995

#define MIN_BENEFIT 0.02 /* a smaller effect is not worth a change */
#define NARROW 0.05	 /* a range within this of zero shows that little changed */

#define SAY(v, ...) APPEND((v)->text.text, __VA_ARGS__)

static const struct {
	const char *code, *words, *worsened;
} names[NR_METRICS] = {
	[METRIC_COST] = { "cost", "the CPU time per byte", "rose" },
	[METRIC_THROUGHPUT] = { "throughput", "throughput", "fell" },
	[METRIC_RETRANSMISSIONS] = { "retransmissions", "retransmissions", "rose" },
	[METRIC_RTT] = { "rtt", "the round-trip time", "rose" },
};

struct formatted format_metric(enum metric metric, double value)
{
	struct formatted text = {};

	if (isnan(value))
		return format_number(value);
	if (metric == METRIC_THROUGHPUT)
		return format_bit_rate(8 * value);
	if (metric == METRIC_RETRANSMISSIONS)
		APPEND(text.text, "%.2f%%", 100 * value);
	else if (metric == METRIC_RTT)
		APPEND(text.text, "%s ms", format_number(1000 * value).text);
	else
		APPEND(text.text, "%s ns", format_number(value).text);
	return text;
}

struct sentence describe_gain_range(double likely, struct range range)
{
	if (isinf(range.high))
		return format_text("%s (%s or more)", format_gain(likely).text,
				   format_gain(range.low).text);
	return format_text("%s (%s)", format_gain(likely).text,
			   format_range(format_gain, range.low, range.high).text);
}

static struct sentence describe_move(enum metric metric, const char *verb, double from, double to)
{
	return format_text("%s %s from %s to %s", names[metric].words, verb,
			   format_metric(metric, from).text, format_metric(metric, to).text);
}

static struct sentence describe_collapse(const struct experiment *e)
{
	enum metric metric = e->collapse.metric;

	return describe_move(metric, names[metric].worsened, metric_of(&e->usual, metric),
			     metric_of(&e->collapse.window, metric));
}

static void decide(struct trial_verdict *v, enum outcome outcome, const char *reason,
		   const char *title)
{
	v->outcome = outcome;
	v->reason = reason;
	if (outcome == OUTCOME_INCONCLUSIVE)
		SAY(v, "The trial of %s is inconclusive.", title);
	else
		SAY(v, "This host does %s with %s.", outcome_name(outcome), title);
}

/* Returns false if the experiment's pairs decide instead. */
static bool judge_ending(struct trial_verdict *v, const struct experiment *e, const char *title)
{
	if (e->ending == ENDING_COLLAPSE) {
		decide(v, OUTCOME_WORSE, names[e->collapse.metric].code, title);
		SAY(v,
		    " The trial was stopped early, because %s. That happened twice in a row with the change, and never without it.",
		    describe_collapse(e).text);
		v->harms_service = true;
	} else if (e->ending == ENDING_DISTURBED) {
		decide(v, OUTCOME_INCONCLUSIVE, "disturbed", title);
		SAY(v,
		    " It was stopped early, because the service got much worse for the second time while the change was made: %s. Other periods with the change were normal, so look for another cause before you repeat the trial.",
		    describe_collapse(e).text);
	} else if (e->ending == ENDING_NO_RECOVERY) {
		decide(v, OUTCOME_INCONCLUSIVE, "no_recovery", title);
		SAY(v,
		    " It was stopped early, because the service got much worse, and did not recover when the change was undone. Unless the load has simply ended, check the service now.");
	} else if (!experiment_can_be_judged(e) || isnan(v->benefit_range.low)) {
		decide(v, OUTCOME_INCONCLUSIVE, "unknown_margin", title);
		SAY(v,
		    " Too few periods had traffic to tell a change from noise. Let the trial run to its end, under load.");
	}
	return v->reason;
}

static void judge_harm(struct trial_verdict *v, const struct experiment *e, enum metric harm,
		       const char *title)
{
	decide(v, OUTCOME_WORSE, names[harm].code, title);
	SAY(v, " %s %s.",
	    e->ending == ENDING_HARM ? "The trial was stopped early, because" : "With the change,",
	    describe_move(harm, names[harm].worsened, v->effects[harm].before,
			  v->effects[harm].after)
		    .text);
	v->harms_service = harm != METRIC_COST;
}

static void judge_benefit(struct trial_verdict *v, const struct experiment *e, const char *title)
{
	const struct measured_effect *throughput = &v->effects[METRIC_THROUGHPUT];
	struct range range = v->benefit_range;
	struct range cost =
		effect_measure(e->pairs, e->nr_pairs, METRIC_COST, COST_CONFIDENCE).range;
	bool differs = fabs(v->benefit) >= MIN_BENEFIT && (cost.low > 0 || cost.high < 0);

	if (effects_raise_throughput(e->pairs, e->nr_pairs, SERVICE_CONFIDENCE)) {
		decide(v, OUTCOME_BETTER, "throughput", title);
		SAY(v, " With the change, %s.",
		    describe_move(METRIC_THROUGHPUT, "rose", throughput->before, throughput->after)
			    .text);
	} else if (differs) {
		decide(v, v->benefit > 0 ? OUTCOME_BETTER : OUTCOME_WORSE, "cost", title);
	} else if (range.low > -NARROW && range.high < NARROW) {
		decide(v, OUTCOME_INCONCLUSIVE, "no_difference", title);
		SAY(v, " The change makes no difference that matters.");
	} else {
		decide(v, OUTCOME_INCONCLUSIVE, "wide_margin", title);
		SAY(v,
		    " The CPU time per byte varied too much to be sure of a gain or a loss. Run a longer trial with -d, or choose a time with a steadier load.");
	}
	SAY(v, " If the CPUs are the limit, it changes peak throughput by %s.",
	    describe_gain_range(v->benefit, range).text);
}

static void warn_about_rtt(struct trial_verdict *v)
{
	const struct measured_effect *rtt = &v->effects[METRIC_RTT];

	SAY(v,
	    " However, %s. Delayed ACKs alone can do that with larger packets, so check the service's own latency.",
	    describe_move(METRIC_RTT, "rose", rtt->before, rtt->after).text);
}

static double benefit_of(double cost_change)
{
	return 1 / (1 + cost_change) - 1;
}

void trial_verdict_make(struct trial_verdict *v, const struct experiment *e, const char *title)
{
	const struct measured_effect *cost = &v->effects[METRIC_COST];
	enum metric harm = e->harm;

	*v = (struct trial_verdict){};
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		v->effects[metric] = effect_measure(e->pairs, e->nr_pairs, metric, CONFIDENCE);
	v->benefit = benefit_of(cost->change);
	v->benefit_range = (struct range){ benefit_of(cost->range.high),
					   benefit_of(cost->range.low) };
	if (e->ending != ENDING_HARM && judge_ending(v, e, title))
		return;
	v->has_figures = !isnan(v->benefit_range.low);
	if (e->ending != ENDING_HARM)
		harm = effects_find_harm(e->pairs, e->nr_pairs, SERVICE_CONFIDENCE,
					 e->schedule.rtt_slack_s);
	if (harm != NR_METRICS)
		judge_harm(v, e, harm, title);
	else
		judge_benefit(v, e, title);
	if (harm == NR_METRICS &&
	    effects_find_harm(e->pairs, e->nr_pairs, SERVICE_CONFIDENCE, 0) == METRIC_RTT)
		warn_about_rtt(v);
	if (e->collapse.happened)
		SAY(v,
		    " In one period with the change, which is left out, %s. That did not happen again.",
		    describe_collapse(e).text);
}
