// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws/try/experiment/effects.h"

/* Smaller changes do not count as harm, however certain they are. */
#define THROUGHPUT_MATTERS 0.05
#define RETRANSMISSIONS_MATTER 0.01 /* a share of the segments, and a doubling too */
#define RTT_MATTERS_S 0.001	    /* and a doubling too */

static const struct {
	enum sum numerator, denominator;
} metrics[NR_METRICS] = {
	[METRIC_COST] = { SUM_BUSY_NS, SUM_PAYLOAD },
	[METRIC_OVERHEAD] = { SUM_OVERHEAD_NS, SUM_PAYLOAD },
	[METRIC_THROUGHPUT] = { SUM_LINK_PAYLOAD, SUM_SECONDS },
	[METRIC_RETRANSMISSIONS] = { SUM_RETRANSMITTED, SUM_SEGMENTS },
	[METRIC_RTT] = { SUM_RTT_S, SUM_RTTS },
};

void sums_add(struct sums *total, const struct sums *more)
{
	for (size_t i = 0; i < NR_SUMS; i++)
		total->of[i] += more->of[i];
}

double metric_of(const struct sums *sums, enum metric metric)
{
	double denominator = sums->of[metrics[metric].denominator];

	return denominator > 0 ? sums->of[metrics[metric].numerator] / denominator : NAN;
}

/* The probability between -t and t, where t = sqrt(degrees) * tan(angle). It is a finite series. */
static double student_probability(double angle, size_t degrees)
{
	bool odd = degrees % 2;
	double term = odd ? cos(angle) : 1, sum = 0;

	for (size_t power = odd; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= pow(cos(angle), 2) * (double)(power + 1) / (double)(power + 2);
	}
	return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_quantile(double confidence, size_t degrees)
{
	double low = 0, high = M_PI_2;

	for (int step = 0; step < 32; step++) {
		double middle = (low + high) / 2;

		*(student_probability(middle, degrees) < confidence ? &low : &high) = middle;
	}
	return degrees ? sqrt((double)degrees) * tan(low) : NAN;
}

/* Adds up the pairs, without @left_out. */
static struct pair total_of(const struct pair *pairs, size_t count, const struct pair *left_out)
{
	struct pair total = {};

	for_each(pair, pairs, count) {
		if (pair == left_out)
			continue;
		sums_add(&total.before, &pair->before);
		sums_add(&total.after, &pair->after);
	}
	return total;
}

/* Like the logarithm of a ratio, this treats both sides alike, but it is finite if one is zero. */
static double contrast_of(struct pair total, enum metric metric)
{
	double before = metric_of(&total.before, metric), after = metric_of(&total.after, metric);

	return (after - before) / (metric == METRIC_RETRANSMISSIONS ? 1 : after + before);
}

static double change_of(double contrast, enum metric metric)
{
	if (metric == METRIC_RETRANSMISSIONS || isnan(contrast))
		return contrast;
	return contrast >= 1 ? INFINITY : fmax(2 * contrast / (1 - contrast), -1);
}

/*
 * The standard error comes from leaving out one pair at a time (the jackknife). Whatever both
 * periods of a pair share, such as the load of that minute, cancels. What they do not share is
 * noise and not bias, because their order is random.
 */
struct measured_effect effect_measure(const struct pair *pairs, size_t count, enum metric metric,
				      double confidence)
{
	struct pair total = total_of(pairs, count, NULL);
	double contrast = contrast_of(total, metric), n = (double)count, squares = 0, margin = NAN;

	for_each(pair, pairs, count)
		squares += pow(contrast_of(total_of(pairs, count, pair), metric) - contrast, 2);
	if (count > 1)
		margin = student_quantile(confidence, count - 1) * sqrt(squares * (n - 1) / n);
	return (struct measured_effect){
		metric_of(&total.before, metric),
		metric_of(&total.after, metric),
		change_of(contrast, metric),
		{ change_of(contrast - margin, metric), change_of(contrast + margin, metric) },
	};
}

bool effects_raise_throughput(const struct pair *pairs, size_t count, double confidence)
{
	struct measured_effect e = effect_measure(pairs, count, METRIC_THROUGHPUT, confidence);

	return e.range.low > 0 && e.change > THROUGHPUT_MATTERS;
}

static bool has_doubled(struct measured_effect e, double by_at_least)
{
	return e.range.low > 0 && e.after > 2 * e.before && e.after - e.before > by_at_least;
}

enum metric effects_find_harm(const struct pair *pairs, size_t count, double confidence,
			      double rtt_slack_s)
{
	struct measured_effect e = effect_measure(pairs, count, METRIC_THROUGHPUT, confidence);

	if (e.range.high < 0 && e.change < -THROUGHPUT_MATTERS)
		return METRIC_THROUGHPUT;
	if (has_doubled(effect_measure(pairs, count, METRIC_RETRANSMISSIONS, confidence),
			RETRANSMISSIONS_MATTER))
		return METRIC_RETRANSMISSIONS;
	/* More traffic means longer queues, which is not the change's fault. */
	if (!effects_raise_throughput(pairs, count, CONFIDENCE) &&
	    has_doubled(effect_measure(pairs, count, METRIC_RTT, confidence),
			RTT_MATTERS_S + rtt_slack_s))
		return METRIC_RTT;
	return NR_METRICS;
}
