// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/param.h>

#include "output/history_phrases.h"
#include "output/phrases.h"

struct sentence describe_history(const struct history *h)
{
	static const char *const resources[NR_RESOURCES] = {
		[RESOURCE_QUOTA] = "the CPU quota",
		[RESOURCE_CPUS] = "the CPUs",
		[RESOURCE_LINK] = "the link",
		[RESOURCE_THREAD] = "the busiest thread",
	};
	struct sentence line = {};

	if (!h || !h->path)
		return line;
	APPEND(line.text, "Recorded from %s to %s %s", format_local_time(h->from_ns).text,
	       format_local_time(h->to_ns).text, format_time_zone(h->to_ns).text);
	if (h->gaps)
		APPEND(line.text, ", with %zu gap%s", h->gaps, h->gaps == 1 ? "" : "s");
	if (h->clock_set_back)
		APPEND(line.text, ". The host's clock was set back in between");
	if (h->busy_s < h->known_s)
		APPEND(line.text,
		       ". The figures cover the busiest %s out of %s%s, by the load on %s",
		       format_duration(h->busy_s).text, format_duration(h->chosen_s).text,
		       h->nr_periods > 1 ? " with one setup" : "", resources[h->resource]);
	return format_text("%s.", line.text);
}

struct sentence describe_history_briefly(const struct history *h)
{
	const struct period *chosen = NULL;
	char gaps[32] = "";

	if (h->gaps)
		APPEND(gaps, ", %zu gap%s", h->gaps, h->gaps == 1 ? "" : "s");
	for_each(period, h->periods, h->nr_periods)
		chosen = period->chosen ? period : chosen;
	if (h->nr_periods == 1 || !chosen)
		return format_text("The busy part of %s, recorded until %s %s%s",
				   format_duration(h->known_s).text,
				   format_local_time(h->to_ns).text,
				   format_time_zone(h->to_ns).text, gaps);
	return format_text("The busy part of %s until %s %s (period %td of %zu%s)",
			   format_duration(h->chosen_s).text, format_local_time(chosen->to_ns).text,
			   format_time_zone(chosen->to_ns).text, chosen - h->periods + 1,
			   h->nr_periods, gaps);
}

struct sentence describe_margins(const struct report *r, struct style style)
{
	const struct history *h = interval_recording(&r->interval);
	struct uncertainty u = report_uncertainty(r);
	struct sentence line = {};

	if (!h || r->measured.traffic != TRAFFIC_ENOUGH)
		return line;
	if (isnan(u.benefit.low))
		return format_text(
			"The margin of error is unknown, because it needs %d busy intervals and this has %zu.",
			MIN_BUSY_INTERVALS, h->nr_busy);
	APPEND(line.text, "From %zu busy intervals, at 95%% confidence: ", h->nr_busy);
	if (!isnan(u.gamma.low))
		APPEND(line.text, "%s %s, ", greek("gamma", style),
		       format_range(format_number, u.gamma.low, u.gamma.high).text);
	if (!isnan(u.sigma.low))
		APPEND(line.text, "%s %s, ", greek("sigma", style),
		       format_range(format_number, u.sigma.low, u.sigma.high).text);
	APPEND(line.text, "upper bound %s.",
	       format_range(format_gain, u.benefit.low, u.benefit.high).text);
	return line;
}

size_t nr_listed_periods(const struct history *h)
{
	return history_has_changes(h) ? MIN(h->nr_periods, MAX_LISTED_PERIODS) : 0;
}

struct sentence describe_period(const struct history *h, size_t index)
{
	const struct period *period = &h->periods[index];
	struct sentence line = format_text(
		"Period %zu%s: %s to %s", index + 1, period->chosen ? " (judged)" : "",
		format_local_time(period->from_ns).text, format_local_time(period->to_ns).text);

	if (period->change)
		APPEND(line.text, ", after %s", period->change);
	APPEND(line.text, ".");
	if (index + 1 == MAX_LISTED_PERIODS && h->nr_periods > MAX_LISTED_PERIODS)
		APPEND(line.text, " Another %zu periods follow; list them with --from.",
		       h->nr_periods - MAX_LISTED_PERIODS);
	return line;
}
