// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "advice/comparison_report.h"
#include "util/format.h"

/* Two runs differ by a little even with no change, and the margins do not cover that. */
#define MIN_DIFFERENCE 0.02
#define NARROW 0.05 /* a range within this of zero shows that little changed */
#define THROUGHPUT_DIFFERS 0.1
#define CPUS_DIFFER 0.75 /* a CPU that was online for a part of the time counts as a fraction */

#define SAY(r, ...) APPEND((r)->about_outcome, __VA_ARGS__)

const char *outcome_name(enum outcome outcome)
{
	return (const char *const[]){ "inconclusive", "better", "worse" }[outcome];
}

const char *doubt_name(enum doubt doubt)
{
	return (const char *const[]){
		NULL,	     "unknown_margin", "wide_margin", "no_difference", "unlike_workloads",
		"throughput"
	}[doubt];
}

static double link_speed_of(const struct measurements *m)
{
	return m->limiting ? m->limiting->usage->speed : NAN;
}

static void warn_about_setup(struct warnings *w, const struct comparison *c)
{
	const struct interval *runs[] = { c->before->interval, c->after->interval };
	struct sentence files = {}, text = {};

	if (fabs(runs[1]->cpus - runs[0]->cpus) > CPUS_DIFFER)
		APPEND(text.text, " The number of CPUs was %s before and %s after.",
		       format_number(runs[0]->cpus).text, format_number(runs[1]->cpus).text);
	if (fabs(link_speed_of(c->after) - link_speed_of(c->before)) > 0)
		APPEND(text.text, " The link's speed was %s before and %s after.",
		       format_bit_rate(link_speed_of(c->before)).text,
		       format_bit_rate(link_speed_of(c->after)).text);
	if (*text.text)
		APPEND(text.text,
		       " The result leaves that out, and covers only the CPU time per byte.");
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		const struct history *h = interval_recording(runs[i]);

		if (h && history_has_changes(h))
			APPEND(files.text, "%s%.100s", *files.text ? " and " : "", h->path);
	}
	if (*files.text)
		APPEND(text.text,
		       " The host's setup changed during %s, so only the period that carried the most traffic is compared. 'laws report --verbose' lists the periods. Choose another with --from and --to.",
		       files.text);
	if (*text.text)
		add_warning(w, WARN_setup_changed, "%s", text.text + 1);
}

static void warn(struct warnings *w, const struct comparison *c)
{
	warn_about_setup(w, c);
	if (c->directions_differ)
		add_warning(
			w, WARN_directions_differ,
			"Sending made up %s of the bytes before and %s after, so the two runs had different workloads. Record the same workload twice.",
			format_percent(measured_sent_share(c->before)).text,
			format_percent(measured_sent_share(c->after)).text);
	if (c->calls_differ)
		add_warning(
			w, WARN_calls_differ,
			"Socket calls averaged %s before and %s after, which by itself changes network overhead. Record the same workload twice. If the change is what altered the calls, use --same-workload.",
			format_bytes(measured_call_bytes(c->before)).text,
			format_bytes(measured_call_bytes(c->after)).text);
	if (c->a_differs)
		add_warning(
			w, WARN_a_differs,
			"Application time went from %s to %s ns per byte. No recorded setting explains this, so the gain and the profile ignore it. If the change caused it, use --same-workload.",
			format_number(c->costs[COST_A].before).text,
			format_number(c->costs[COST_A].after).text);
	if (isnan(c->share.margin))
		add_warning(
			w, WARN_too_few_intervals,
			"One run has only a single busy interval, so the margin of error is unknown. Record for longer, or with a shorter interval.");
	if (c->hosts_differ)
		add_warning(
			w, WARN_hosts_differ,
			"The runs were on different processors, which changes every cost. Record both on one host.");
	if (c->loads_differ)
		add_warning(
			w, WARN_loads_differ,
			"The load was %s before and %s after. Network overhead per byte falls as the load rises, even with no change. Record both runs at a similar load.",
			format_percent(measured_load(c->before)).text,
			format_percent(measured_load(c->after)).text);
}

/* Returns 1 if all of the range is a gain, -1 if all of it is a loss, and otherwise 0. */
static int sign_of(struct range range)
{
	return (range.low > 0) - (range.high < 0);
}

static enum doubt find_doubt(const struct comparison *c)
{
	int sign = fabs(c->benefit) < MIN_DIFFERENCE ? 0 : sign_of(c->benefit_range);
	/* Overhead per byte falls as the load rises, so a higher load could pass for a gain. */
	bool load_explains = c->loads_differ &&
			     sign * (measured_load(c->after) - measured_load(c->before)) >= 0;

	if (c->directions_differ || c->calls_differ || c->hosts_differ)
		return DOUBT_WORKLOADS;
	if (isnan(c->benefit_range.low))
		return DOUBT_UNKNOWN_MARGIN;
	if (!sign && (c->benefit_range.low < -NARROW || c->benefit_range.high > NARROW))
		return DOUBT_WIDE_MARGIN;
	if (sign * c->throughput < -THROUGHPUT_DIFFERS)
		return DOUBT_THROUGHPUT;
	if (load_explains || (c->a_differs && (!sign || sign != sign_of(c->whole_benefit_range))))
		return DOUBT_WORKLOADS;
	if (!sign)
		return fabs(c->throughput) > THROUGHPUT_DIFFERS ? DOUBT_THROUGHPUT :
								  DOUBT_NO_DIFFERENCE;
	return DOUBT_NONE;
}

static struct sentence describe_throughput(const struct comparison *c)
{
	if (fabs(c->throughput) < 0.005)
		return format_text("Throughput stayed at %s.",
				   format_bit_rate(8 * c->before->bytes).text);
	return format_text(
		"Throughput %s by %s, from %s to %s.", c->throughput < 0 ? "fell" : "rose",
		c->throughput < -0.99 ? "over 99%" : format_percent(fabs(c->throughput)).text,
		format_bit_rate(8 * c->before->bytes).text,
		format_bit_rate(8 * c->after->bytes).text);
}

static struct sentence describe_gain(double likely, struct range range)
{
	if (isinf(range.high))
		return format_text("%s (%s or more)", format_gain(likely).text,
				   format_gain(range.low).text);
	return format_text("%s (%s to %s)", format_gain(likely).text, format_gain(range.low).text,
			   format_gain(range.high).text);
}

static void describe_doubt(struct comparison_report *r)
{
	const struct comparison *c = &r->measured;

	SAY(r, "The result is inconclusive. %s ", describe_throughput(c).text);
	switch (r->doubt) {
	case DOUBT_UNKNOWN_MARGIN:
		return SAY(
			r,
			"The runs are too short to tell a change from noise. Record both for longer.");
	case DOUBT_WIDE_MARGIN:
		return SAY(
			r,
			"The CPU time per byte varied too much within the runs to tell a gain from a loss. Record both for longer, under the same steady load.");
	case DOUBT_NO_DIFFERENCE:
		return SAY(
			r,
			"The change made no difference that matters: its effect on peak throughput is %s.",
			describe_gain(c->benefit, c->benefit_range).text);
	case DOUBT_THROUGHPUT:
		return SAY(
			r,
			"The CPU time per byte %s, so it does not explain that. Check that both runs were offered the same load, and look for another limit, such as packet loss.",
			fabs(c->benefit) < NARROW ? "hardly changed" :
			c->benefit > 0		  ? "fell too" :
						    "rose too");
	default:
		SAY(r, "The runs differ in more than the change, as the warnings explain.");
	}
}

static void describe_result(struct comparison_report *r)
{
	const struct comparison *c = &r->measured;
	bool better = r->outcome == OUTCOME_BETTER;

	SAY(r, "The host does %s after the change. %s", outcome_name(r->outcome),
	    describe_throughput(c).text);
	SAY(r, " At the earlier throughput, the change %s %s CPUs.", better ? "frees" : "costs",
	    format_cpus(fabs(c->cpus_freed)).text);
	SAY(r, " If the CPUs are the limit, it changes peak throughput by %s.",
	    describe_gain(c->benefit, c->benefit_range).text);
}

static void describe_prediction(struct comparison_report *r)
{
	const struct trial *t = &r->trial;
	struct range measured = r->measured.benefit_range, predicted = t->predicted.benefit;
	double benefit = r->measured.benefit;

	if (t->problem) {
		APPEND(r->about_prediction, "There is no prediction%s%s, because %s.",
		       *t->title ? " for " : "", t->title, t->problem);
		return;
	}
	APPEND(r->about_prediction, "From the first run, laws predicts %s for %s.",
	       describe_gain(t->predicted.likely.benefit, predicted).text, t->title);
	if (r->doubt && r->doubt != DOUBT_NO_DIFFERENCE)
		return;
	if (benefit >= predicted.low && benefit <= predicted.high)
		APPEND(r->about_prediction, " The result is within that range.");
	else
		APPEND(r->about_prediction, " The result is %s that range%s.",
		       benefit > predicted.high ? "above" : "below",
		       measured.low > predicted.high || measured.high < predicted.low ?
			       "" :
			       ", though by less than its margin of error");
}

void comparison_report_make(struct comparison_report *r, const struct run *before,
			    const struct run *after, bool same_workload)
{
	struct comparison *c = &r->measured;

	trial_make(&r->trial, &r->before->predicted, &r->after->predicted);
	comparison_make(c, before, after,
			same_workload		     ? ATTRIBUTE_ALL :
			r->trial.changes_application ? ATTRIBUTE_APPLICATION :
						       ATTRIBUTE_OVERHEAD);
	warn(&r->warnings, c);
	r->doubt = find_doubt(c);
	if (r->doubt) {
		describe_doubt(r);
	} else {
		r->outcome = c->benefit > 0 ? OUTCOME_BETTER : OUTCOME_WORSE;
		describe_result(r);
	}
	describe_prediction(r);
	/* The margin covers only noise. Without one, the profile cannot justify a purchase. */
	if (r->doubt)
		c->profile.share.margin = NAN;
}
