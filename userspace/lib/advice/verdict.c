// SPDX-License-Identifier: GPL-2.0-only
/* The one thing to do about a report, in words and as a code. */
#include <math.h>

#include "util/format.h"
#include "analysis/measurements.h"

#define WORTHWHILE 0.1

#define SAY(report, ...) append((report)->verdict, sizeof((report)->verdict), __VA_ARGS__)

static const char *cannot_judge(struct report *r)
{
	switch (r->traffic) {
	case TRAFFIC_NONE:
		SAY(r, "There was no TCP traffic to judge. %s",
		    r->interval->owner && r->interval->host->host_bytes ?
			    "Others had some; 'laws --by process' shows who." :
			    "Measure while the server is at work.");
		return "no_traffic";
	case TRAFFIC_LITTLE:
		SAY(r,
		    "There was too little traffic to judge. Measure for longer, at the busiest hour.");
		return "little_traffic";
	case TRAFFIC_POLLED:
		SAY(r,
		    "An application appears to poll, so CPU time says nothing about its cost per byte. Measure with polling turned off.");
		return "polling";
	default:
		SAY(r, "Nothing is known about this interval. Measure again.");
		return "gap";
	}
}

static void say_cpus_freed(struct report *r)
{
	SAY(r, "would free %s of %s CPU%s at today's load",
	    format_cpus(report_offload(r)->cpus_freed).text, format_number(r->interval->cpus).text,
	    r->interval->cpus == 1 ? "" : "s");
}

static const char *judge_harm(struct report *r, const struct offload *offload)
{
	bool certain = !isnan(offload->prediction.benefit);

	SAY(r,
	    "Do not buy this NIC: it is slower than the host, and would lower peak throughput by %s%s.",
	    certain ? "" : "up to ",
	    format_percent(certain ? -offload->prediction.benefit : -offload->benefit.low).text);
	if (isfinite(r->break_even_rate))
		SAY(r, " To break even it must handle %s (alpha %s).",
		    format_bit_rate(r->break_even_rate).text,
		    format_number(r->break_even_alpha).text);
	return "slower";
}

static const char *judge_gain(struct report *r, const struct offload *offload, const char *nic)
{
	double benefit = offload->prediction.benefit;

	if (offload->prediction.before == LIMIT_NETWORK) {
		SAY(r,
		    "Offload cannot raise throughput here, because the link fills first; a faster link could. %s ",
		    nic);
		say_cpus_freed(r);
		SAY(r, ".");
		return "link_limited";
	}
	if (isnan(benefit) && !(offload->benefit.high < WORTHWHILE)) {
		SAY(r, "%s ", nic);
		say_cpus_freed(r);
		if (isfinite(offload->benefit.high))
			SAY(r, " and raise peak throughput by at most %s",
			    format_percent(offload->benefit.high).text);
		SAY(r, ". How much throughput the link allows is unknown: run again with %s.",
		    r->limiting ? "--link-speed" : "--link and --link-speed");
		return "unknown_link_speed";
	}
	if (!(benefit >= WORTHWHILE)) {
		SAY(r,
		    "Offload is not worth buying for throughput, which would rise by at most %s. %s ",
		    format_percent(offload->benefit.high).text, nic);
		say_cpus_freed(r);
		SAY(r, ".");
		return "small_gain";
	}

	SAY(r, "%s. %s ",
	    report_load(r) < NEARLY_FULL ? "Offload would pay only once the load grows" :
					   "Offload is worth a trial",
	    nic);
	say_cpus_freed(r);
	SAY(r, " and raise peak throughput by %s%s.", format_percent(benefit).text,
	    r->nr_offloads == 1 ? "; a real one will do less" : "");
	return report_load(r) < NEARLY_FULL ? "headroom" : "worth_a_trial";
}

static const char *judge(struct report *r)
{
	const struct offload *offload = report_offload(r);
	const char *nic = r->nr_offloads == 1 ? "An ideal NIC" : "This NIC";

	if (r->traffic != TRAFFIC_ENOUGH)
		return cannot_judge(r);

	if (offload->ratios.share < 0.01 && r->wire_share < 0.01) {
		SAY(r, "A NIC would gain nothing: this traffic never leaves the host.");
		return "local_traffic";
	}
	if (offload->prediction.benefit < 0 ||
	    (isnan(offload->prediction.benefit) && offload->benefit.low < 0))
		return judge_harm(r, offload);

	if (offload->prediction.before == LIMIT_QUOTA &&
	    r->task_cpus > NEARLY_FULL * r->interval->quota) {
		SAY(r, "Raise the CPU quota before buying: it is the limit. %s ", nic);
		say_cpus_freed(r);
		SAY(r, ".");
		return "raise_the_quota";
	}
	if ((report_is_lopsided(r) && report_load(r) < NEARLY_FULL) ||
	    (report_has_hot_thread(r) && r->interval->hottest.one_thread)) {
		SAY(r, "Spread the load before buying: one %s is full while other CPUs idle. %s ",
		    report_is_lopsided(r) ? "CPU" : "thread", nic);
		say_cpus_freed(r);
		SAY(r, ".");
		return "spread_the_load";
	}
	if (report_load(r) < LIGHT_LOAD) {
		SAY(r, "%s ", nic);
		say_cpus_freed(r);
		SAY(r,
		    ". The host is too lightly loaded for that to change its throughput, and the ceiling is extrapolated.");
		return "light_load";
	}
	return judge_gain(r, offload, nic);
}

static void say_measured_rdma(struct report *r)
{
	const struct offload *rdma = &r->rdma_offload;
	double benefit = rdma->prediction.benefit;

	if (!r->rdma_profile || !(rdma->ratios.share > 0))
		return;
	if (r->rdma_profile->software)
		add_warning(
			&r->warnings, "software_profile",
			"The profile is of a software provider, so the RDMA row says nothing about hardware.");
	SAY(r, " With the profiled adapter, RDMA would %s %s CPUs",
	    rdma->cpus_freed < 0 ? "cost" : "free", format_cpus(fabs(rdma->cpus_freed)).text);
	if (!isnan(benefit))
		SAY(r, " and change peak throughput by %s", format_gain(benefit).text);
	SAY(r, ".");
}

void add_verdict(struct report *r)
{
	r->verdict_code = judge(r);
	say_measured_rdma(r);
}
