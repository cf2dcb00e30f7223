// SPDX-License-Identifier: GPL-2.0-only
/* Decides what the user should do, and says so in sentences and as a code. */
#include <math.h>

#include "advice/advice.h"
#include "offloads/ranking.h"
#include "util/format.h"

#define WORTHWHILE 0.1	     /* the gain in peak throughput that justifies a trial */
#define MIN_RECOMMENDED 0.05 /* the share of the busy CPU time that a setting must free */

#define SAY(advice, ...) APPEND((advice)->verdict, __VA_ARGS__)

static const char *cannot_judge(struct advice *a, const struct measurements *m)
{
	switch (m->traffic) {
	case TRAFFIC_NONE:
		SAY(a, "There was no TCP traffic to judge. %s",
		    m->interval->owner && m->interval->host->host_bytes ?
			    "Other processes had traffic; 'laws --by process' lists them." :
			    "Measure while the server is handling traffic.");
		return "no_traffic";
	case TRAFFIC_LITTLE:
		SAY(a,
		    "There was too little traffic to judge. Measure for longer, at the busiest hour.");
		return "little_traffic";
	case TRAFFIC_POLLED:
		SAY(a,
		    "An application appears to busy-poll, so CPU time says nothing about its cost per byte. Measure with polling turned off.");
		return "polling";
	default:
		SAY(a, "Nothing is known about this interval. Measure again.");
		return "gap";
	}
}

/* Says @before, how many CPUs the NIC would free, and then @after. */
static void say_cpus_freed(struct advice *a, const struct predictions *p, const char *before,
			   const char *after)
{
	const struct prediction *nic = predictions_nic(p);
	double cpus = p->measured->interval->cpus;

	SAY(a, "%s%s would free %s of %s CPU%s at today's load%s", before,
	    nic->kind == PREDICTION_IDEAL ? "An ideal NIC" : "This NIC",
	    format_cpus(nic->cpus_freed).text, format_number(cpus).text, cpus == 1 ? "" : "s",
	    after);
}

static const char *judge_harm(struct advice *a, const struct predictions *p,
			      const struct prediction *nic)
{
	bool certain = !isnan(nic->likely.benefit);

	SAY(a,
	    "Do not buy this NIC: it is slower than the host, and would lower peak throughput by %s%s.",
	    certain ? "" : "up to ",
	    format_percent(certain ? -nic->likely.benefit : -nic->benefit.low).text);
	if (isfinite(p->break_even_rate))
		SAY(a, " To break even it must handle %s (alpha %s).",
		    format_bit_rate(p->break_even_rate).text,
		    format_number(p->break_even_alpha).text);
	return "slower";
}

static const char *judge_gain(struct advice *a, const struct predictions *p,
			      const struct prediction *nic)
{
	bool has_headroom = measured_load(p->measured) < NEARLY_FULL;
	double benefit = nic->likely.benefit;

	if (nic->likely.before == LIMIT_NETWORK) {
		say_cpus_freed(
			a, p,
			"Offload cannot raise throughput here, because the link fills before the CPUs do. A faster link could. ",
			".");
		return "link_limited";
	}
	if (isnan(benefit) && !(nic->benefit.high < WORTHWHILE)) {
		say_cpus_freed(a, p, "", "");
		if (isfinite(nic->benefit.high))
			SAY(a, " and raise peak throughput by at most %s",
			    format_percent(nic->benefit.high).text);
		SAY(a, ". The link may allow less, but its speed is unknown. Run again with %s.",
		    p->measured->limiting ? "--link-speed" : "--link and --link-speed");
		return "unknown_link_speed";
	}
	if (!(benefit >= WORTHWHILE)) {
		SAY(a,
		    "Offload is not worth buying for throughput, which would rise by at most %s. ",
		    format_percent(nic->benefit.high).text);
		say_cpus_freed(a, p, "", ".");
		return "small_gain";
	}
	say_cpus_freed(a, p,
		       has_headroom ? "Offload would pay only once the load grows. " :
				      "Offload is worth a trial. ",
		       "");
	SAY(a, " and raise peak throughput by %s.%s", format_percent(benefit).text,
	    nic->kind == PREDICTION_IDEAL ? " A real NIC will gain less." : "");
	return has_headroom ? "headroom" : "worth_a_trial";
}

static const char *judge(struct advice *a, const struct predictions *p)
{
	const struct measurements *m = p->measured;
	const struct prediction *nic = predictions_nic(p);

	if (m->traffic != TRAFFIC_ENOUGH)
		return cannot_judge(a, m);
	if (nic->ratios.share < 0.01 && m->wire_share < 0.01) {
		SAY(a, "A NIC would gain nothing: this traffic never leaves the host.");
		return "local_traffic";
	}
	if (nic->likely.benefit < 0 || (isnan(nic->likely.benefit) && nic->benefit.low < 0))
		return judge_harm(a, p, nic);
	if (nic->likely.before == LIMIT_QUOTA && m->task_cpus > NEARLY_FULL * m->interval->quota) {
		say_cpus_freed(
			a, p,
			"Raise the CPU quota before buying, because it is what limits throughput. ",
			".");
		return "raise_the_quota";
	}
	if ((measured_one_cpu_full(m) && measured_load(m) < NEARLY_FULL) ||
	    (measured_one_thread_full(m) && m->interval->busiest_process.one_thread)) {
		SAY(a,
		    "Spread the load before buying: one %s is saturated while other CPUs are idle. ",
		    measured_one_cpu_full(m) ? "CPU" : "thread");
		say_cpus_freed(a, p, "", ".");
		return "spread_the_load";
	}
	if (measured_load(m) < LIGHT_LOAD) {
		say_cpus_freed(
			a, p, "",
			". The host is too lightly loaded for that to change its throughput, and the gain in peak throughput is extrapolated.");
		return "light_load";
	}
	return judge_gain(a, p, nic);
}

static void say_effect(struct advice *a, const char *subject, const struct prediction *change)
{
	SAY(a, " %s would %s %s CPUs", subject, change->cpus_freed < 0 ? "cost" : "free",
	    format_cpus(fabs(change->cpus_freed)).text);
	if (!isnan(change->likely.benefit))
		SAY(a, " and change peak throughput by %s",
		    format_gain(change->likely.benefit).text);
	SAY(a, ".");
}

static void recommend_setting(struct advice *a, const struct prediction *best)
{
	SAY(a, " Try %s first: it is only a setting, and would free about %s CPUs",
	    best->rule->title, format_cpus(best->cpus_freed).text);
	if (best->likely.benefit >= MIN_SHOWN_GAIN)
		SAY(a, " and raise peak throughput by %s to %s",
		    format_percent(best->benefit.low).text,
		    format_percent(best->benefit.high).text);
	SAY(a, ".");
	a->try_first = best->effect.command;
}

void verdict_make(struct advice *a, const struct predictions *p)
{
	const struct prediction *rdma = predictions_find(p, PREDICTION_RDMA);
	const struct prediction *profile = predictions_find(p, PREDICTION_PROFILE);
	const struct prediction *best = predictions_find(p, PREDICTION_RULE);

	*a->verdict = '\0';
	a->try_first = NULL;
	a->verdict_code = judge(a, p);
	if (p->what_if->rdma_profile && rdma->ratios.share > 0)
		say_effect(a, "With the profiled adapter, RDMA", rdma);
	if (profile && p->measured->traffic == TRAFFIC_ENOUGH)
		say_effect(a, "The profiled change", profile);
	if (best && ranking_is_free_gain(best, p->measured, MIN_RECOMMENDED))
		recommend_setting(a, best);
}
