// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/try/experiment/experiment.h"

#define MIN_PAIRS 8
#define MIN_JUDGED_PAIRS 4
#define GOOD_PERIOD_S 3.5 /* some NICs refresh their counters only every second or two */
#define MIN_WINDOWS 5
#define MAX_WINDOW_S 1.0
#define RECOVERY_S 10.0 /* TCP's retransmission timer backs off during an outage */

/* A window has collapsed if it is this much worse than the worst one without the change. */
#define COLLAPSE_FACTOR 3
#define COLLAPSE_RETRANSMISSIONS 0.05
#define COLLAPSE_SEGMENTS 20 /* fewer retransmissions than this show nothing */
#define COLLAPSE_RTT_S 0.01

/* The pairs are examined again after each one, so chance gets many tries to look like harm. */
#define STOPPING_CONFIDENCE 0.998
#define STOPPING_COST 0.1

struct schedule schedule_make(double seconds, bool interrupts, uint64_t seed)
{
	uint64_t mixed = seed * 0x9e3779b97f4a7c15; /* so that close seeds give unlike orders */
	unsigned short state[3] = { (uint16_t)(mixed >> 16), (uint16_t)(mixed >> 32),
				    (uint16_t)(mixed >> 48) };
	double pairs = interrupts ? MIN_PAIRS : 2 * floor(seconds / GOOD_PERIOD_S / 4);
	struct schedule s = { (size_t)fmin(fmax(pairs, MIN_PAIRS), MAX_PAIRS),
			      .interrupts = interrupts };
	/* One more period comes first, to learn what the service is usually like. */
	double period_s = seconds / (double)(2 * s.nr_pairs + 1);
	size_t left = s.nr_pairs / 2;

	s.nr_windows = (size_t)fmax(ceil(period_s / MAX_WINDOW_S), MIN_WINDOWS);
	s.window_s = period_s / (double)s.nr_windows;
	for (size_t i = 0; i < s.nr_pairs; i++) {
		s.change_first[i] = erand48(state) * (double)(s.nr_pairs - i) < (double)left;
		left -= s.change_first[i];
	}
	return s;
}

size_t schedule_switches(const struct schedule *s)
{
	size_t switches = 0;
	bool is_made = false;

	for_each(first, s->change_first, s->nr_pairs) {
		switches += 1 + (is_made != *first);
		is_made = !*first;
	}
	return switches + is_made;
}

static double retransmissions_of(const struct sums *window)
{
	return window->of[SUM_RETRANSMITTED] < COLLAPSE_SEGMENTS ?
		       0 :
		       metric_of(window, METRIC_RETRANSMISSIONS);
}

static void learn(struct experiment *e, const struct sums *window)
{
	double *worst = e->worst;

	sums_add(&e->usual, window);
	worst[METRIC_THROUGHPUT] = fmin(worst[METRIC_THROUGHPUT],
					metric_of(window, METRIC_THROUGHPUT));
	worst[METRIC_RETRANSMISSIONS] = fmax(worst[METRIC_RETRANSMISSIONS],
					     retransmissions_of(window));
	worst[METRIC_RTT] = fmax(worst[METRIC_RTT], metric_of(window, METRIC_RTT));
}

/* Returns the metric that has collapsed, or NR_METRICS. Nothing has until a window was learnt. */
static enum metric find_collapse(const struct experiment *e, const struct sums *window)
{
	double retransmissions = retransmissions_of(window), rtt = metric_of(window, METRIC_RTT);
	const double *worst = e->worst;

	if (metric_of(window, METRIC_THROUGHPUT) < worst[METRIC_THROUGHPUT] / COLLAPSE_FACTOR)
		return METRIC_THROUGHPUT;
	if (retransmissions > COLLAPSE_FACTOR * worst[METRIC_RETRANSMISSIONS] &&
	    retransmissions > COLLAPSE_RETRANSMISSIONS)
		return METRIC_RETRANSMISSIONS;
	if (rtt > COLLAPSE_FACTOR * worst[METRIC_RTT] &&
	    rtt > worst[METRIC_RTT] + COLLAPSE_RTT_S + e->schedule.rtt_slack_s)
		return METRIC_RTT;
	return NR_METRICS;
}

static bool has_collapsed(const struct experiment *e, const struct sums *window)
{
	return find_collapse(e, window) != NR_METRICS;
}

enum period_result {
	PERIOD_DONE,
	PERIOD_COLLAPSED,
	PERIOD_ENDED, /* the experiment has its ending */
};

static enum period_result end_with(struct experiment *e, enum ending ending)
{
	e->ending = ending;
	return PERIOD_ENDED;
}

/*
 * Runs one period, and leaves its last window in @window. After an interruption, or if it is
 * @recovering from a collapse, the period starts only when the service has returned.
 */
static enum period_result run_period(struct experiment *e, const struct subject *subject,
				     bool is_made, bool recovering, struct sums *counted,
				     struct sums *window)
{
	const struct schedule *s = &e->schedule;
	bool waiting = recovering || (s->interrupts && is_made != e->is_made);
	double waited_s = 0;

	if (is_made != e->is_made && !subject->set(subject->data, is_made))
		return end_with(e, ENDING_INTERRUPTED);
	e->is_made = is_made;
	*counted = (struct sums){};
	for (size_t i = 0; i < s->nr_windows;) {
		if (!subject->observe(subject->data, s->window_s, window))
			return end_with(e, ENDING_INTERRUPTED);
		if (waiting) {
			waited_s += window->of[SUM_SECONDS];
			waiting = has_collapsed(e, window);
			if (waiting && waited_s >= RECOVERY_S)
				return is_made ? PERIOD_COLLAPSED : end_with(e, ENDING_NO_RECOVERY);
			continue;
		}
		if (is_made && has_collapsed(e, window))
			return PERIOD_COLLAPSED;
		if (i++ < s->nr_windows / MIN_WINDOWS)
			continue;
		sums_add(counted, window);
		if (!is_made)
			learn(e, window);
	}
	return PERIOD_DONE;
}

/* One collapse may be chance. It is forgotten if the same then happens without the change. */
static void forget_usual_collapse(struct experiment *e)
{
	e->collapse.happened &= has_collapsed(e, &e->collapse.window);
}

static enum period_result handle_collapse(struct experiment *e, const struct subject *subject,
					  struct sums window)
{
	struct collapse earlier;
	struct sums ignored;

	forget_usual_collapse(e);
	earlier = e->collapse;
	e->collapse = (struct collapse){ true, find_collapse(e, &window), window, e->nr_pairs };
	if (earlier.happened)
		return end_with(e, earlier.nr_pairs == e->nr_pairs ? ENDING_COLLAPSE :
								     ENDING_DISTURBED);
	return run_period(e, subject, false, true, &ignored, &window);
}

bool experiment_can_be_judged(const struct experiment *e)
{
	const bool *order = e->schedule.change_first;

	return e->nr_pairs >= MIN_JUDGED_PAIRS && FIND(first, order, e->nr_pairs, *first != *order);
}

static enum period_result check_pairs(struct experiment *e)
{
	struct measured_effect cost;

	if (!experiment_can_be_judged(e) || e->nr_pairs == e->schedule.nr_pairs)
		return PERIOD_DONE;
	cost = effect_measure(e->pairs, e->nr_pairs, METRIC_COST, STOPPING_CONFIDENCE);
	e->harm = effects_find_harm(e->pairs, e->nr_pairs, STOPPING_CONFIDENCE,
				    e->schedule.rtt_slack_s);
	/* Spreading work over more CPUs can cost more for each byte, and still serve more. */
	if (e->harm == NR_METRICS && cost.range.low > 0 && cost.change > STOPPING_COST &&
	    !effects_raise_throughput(e->pairs, e->nr_pairs, CONFIDENCE))
		e->harm = METRIC_COST;
	return e->harm == NR_METRICS ? PERIOD_DONE : end_with(e, ENDING_HARM);
}

/* A pair that a collapse cuts short is run again. */
static enum period_result run_pair(struct experiment *e, const struct subject *subject)
{
	bool first = e->schedule.change_first[e->nr_pairs];
	struct pair *pair = &e->pairs[e->nr_pairs];
	struct sums window;

	for (int half = 0; half < 2; half++) {
		bool is_made = half ? !first : first;
		enum period_result result = run_period(e, subject, is_made, false,
						       is_made ? &pair->after : &pair->before,
						       &window);

		if (result)
			return result == PERIOD_ENDED ? result :
							handle_collapse(e, subject, window);
	}
	e->nr_pairs++;
	return check_pairs(e);
}

void experiment_run(struct experiment *e, struct schedule schedule, const struct subject *subject)
{
	struct sums ignored, window;
	enum period_result result;

	*e = (struct experiment){ schedule, .harm = NR_METRICS };
	for_each(worst, e->worst, NR_METRICS)
		*worst = NAN;
	result = run_period(e, subject, false, false, &ignored, &window);
	while (!result && e->nr_pairs < schedule.nr_pairs)
		result = run_pair(e, subject);
	forget_usual_collapse(e);
}
