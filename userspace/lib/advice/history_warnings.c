// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about changes over time, and how a recording's intervals were chosen and added up. */
#include <math.h>

#include "advice/advice.h"
#include "util/format.h"

#define TOLERANCE 0.01	 /* for rounding, in a ratio or in 1 + the benefit */
#define WIDE_MARGIN 0.25 /* between the low and the high estimate of peak throughput */
#define MUCH_BUSIER 1.5	 /* a factor */

static struct sentence describe_chosen(const struct history *h)
{
	const struct period *first = FIND(p, h->periods, h->nr_periods, p->chosen);
	struct sentence words = format_text("period %td of %zu", first - h->periods + 1,
					    h->nr_periods);
	size_t count = 0;

	for_each(period, h->periods, h->nr_periods)
		count += period->chosen;
	if (count > 1)
		APPEND(words.text, " and %zu more with the same setup", count - 1);
	else
		APPEND(words.text, ", from %s to %s", format_local_time(first->from_ns).text,
		       format_local_time(first->to_ns).text);
	return words;
}

/* A long quiet period can carry more bytes than a short one that holds the real peak. */
static struct sentence describe_busier(const struct history *h, const struct measurements *m)
{
	double rate = MUCH_BUSIER * m->bytes;
	const struct period *busiest = NULL;

	for_each(period, h->periods, h->nr_periods) {
		if (!period->chosen && period->known_s > 0 &&
		    period->bytes / period->known_s > rate) {
			rate = period->bytes / period->known_s;
			busiest = period;
		}
	}
	if (!busiest)
		return (struct sentence){};
	return format_text(" Period %td was much busier, at %s.", busiest - h->periods + 1,
			   format_bit_rate(8 * rate).text);
}

static void check_periods(struct warnings *w, const struct history *h, const struct measurements *m)
{
	const struct period *first = FIND(p, h->periods, h->nr_periods, p->change);

	if (!first)
		return;
	add_warning(
		w, WARN_setup_changed,
		"The host's setup changed %s by %s, %s. The verdict is for %s%s.%s%s",
		h->periods + h->nr_periods - first > 1 ? "more than once. First," :
							 "during the recording:",
		format_local_time(first->change_ns).text, first->change, describe_chosen(h).text,
		h->wanted_period || h->nr_periods == 1 ? "" : ", which carried the most traffic",
		describe_busier(h, m).text,
		h->nr_periods > 1 ? " Choose another with --period N; --verbose lists them." : "");
}

static void check_links(struct warnings *w, const struct history *h)
{
	if (h->nr_renames)
		add_warning(w, WARN_link_renamed,
			    "A link was renamed during the recording, and counts as one link: %s.",
			    h->renames);
	if (h->moved_s > 0)
		add_warning(
			w, WARN_traffic_moved,
			"For %s of the busy time, the traffic used other links than in the rest. The verdict leaves that time out. To judge another link, name it with --link, or choose its time with --from and --to.",
			format_duration(h->moved_s).text);
}

static bool is_outside(double value, struct range range, double offset)
{
	return offset + value < (offset + range.low) * (1 - TOLERANCE) ||
	       offset + value > (offset + range.high) * (1 + TOLERANCE);
}

static void check_agreement(struct warnings *w, const struct predictions *p,
			    const struct history *h)
{
	const struct measurements *m = p->measured;

	if (m->background_a > 0)
		add_warning(
			w, WARN_background,
			"An estimated %s CPUs of background work are left out of application time and of the CPUs' capacity, so gamma and sigma are lower than in single intervals. To count that work too, add --no-background-fit.",
			format_cpus(m->background_a).text);
	else if (is_outside(m->gamma, h->busy_gamma, 0) || is_outside(m->sigma, h->busy_sigma, 0) ||
		 is_outside(predictions_nic(p)->likely.benefit, h->busy_benefit, 1))
		add_warning(
			w, WARN_mixed_intervals,
			"The busy intervals hold different kinds of load, and their sum is like none of them: by themselves, those with traffic have a gamma of %s. Look at them with 'laws stat', and choose one kind with --from and --to, or with --cgroup.",
			format_range(format_number, h->busy_gamma.low, h->busy_gamma.high).text);
}

static void check_margins(struct warnings *w, const struct predictions *p, const struct history *h)
{
	const struct prediction *nic = predictions_nic(p);
	struct range gain = prediction_with_margins(nic, h->margins);

	if (h->shortage == SHORTAGE_SPIKE)
		add_warning(
			w, WARN_few_intervals,
			"One or two intervals hold most of the busy intervals' network overhead, so the figures depend on them alone.");
	else if ((1 + gain.high) / (1 + gain.low) >
		 (1 + WIDE_MARGIN) * (1 + nic->benefit.high) / (1 + nic->benefit.low))
		add_warning(
			w, WARN_wide_margin,
			"The %zu busy intervals differ so much that the upper bound could be anything from %s to %s. Record for longer.",
			h->nr_busy, format_gain(gain.low).text, format_gain(gain.high).text);
}

/* A single interval cannot be divided into periods. */
static void check_speed(struct warnings *w, const struct predictions *p)
{
	const struct link_usage *link = p->measured->limiting ? p->measured->limiting->usage : NULL;

	if (link && isnan(p->what_if->link_speed) && fabs(link->speed - link->first_speed) > 0)
		add_warning(
			w, WARN_speed_changed,
			"The speed of %s went from %s to %s during this interval. Sigma and the benefit assume the second speed throughout, so do not rely on them.",
			link->name, format_bit_rate(link->first_speed).text,
			format_bit_rate(link->speed).text);
}

void warn_about_history(struct warnings *w, const struct predictions *p)
{
	const struct history *h = interval_recording(p->measured->interval);

	check_speed(w, p);
	if (!h)
		return;
	check_periods(w, h, p->measured);
	check_links(w, h);
	if (p->measured->traffic != TRAFFIC_ENOUGH)
		return;
	check_agreement(w, p, h);
	check_margins(w, p, h);
}
