// SPDX-License-Identifier: GPL-2.0-only
/* What a reader should know about whose time a report covers. The codes are in laws(8). */
#include <math.h>

#include "util/format.h"
#include "analysis/owners.h"
#include "analysis/measurements.h"

#define MUCH_OF_A 0.25
#define NOTICEABLE_CPUS 0.05

static void check_bystanders(struct report *r)
{
	const struct interval *in = r->interval;
	double cpus = in->bystander_cpus - fmax(r->background_a, 0);
	char names[200] = "";

	if (!in->nr_bystanders || cpus < fmax(MUCH_OF_A * r->a_cpus, NOTICEABLE_CPUS))
		return;
	for (size_t i = 0; i < in->nr_bystanders; i++)
		if (in->bystanders[i].cpus >= 0.1 * in->bystanders[0].cpus)
			append(names, sizeof(names), "%s%s", i ? ", " : "", in->bystanders[i].name);
	add_warning(
		&r->warnings, "bystanders",
		"About %s of a belongs to processes that %s: %s. Unless they are part of the service, gamma is too high; measure it alone with --cgroup or --pid.",
		format_percent(fmin(cpus / r->a_cpus, 1)).text,
		in->deltas ? "move no bytes" : "hold no TCP socket", names);
}

static void check_hot_thread(struct report *r)
{
	const struct process_usage *hottest = &r->interval->hottest;

	if (report_has_hot_thread(r) && !report_is_lopsided(r))
		add_warning(
			&r->warnings, "one_thread_full",
			"%s (pid %u) uses %s CPUs while others idle, so %s full. The ceiling assumes that work spreads over all CPUs: spread it over more threads or workers before buying anything.",
			hottest->name, hottest->pid, format_cpus(hottest->cpus).text,
			hottest->one_thread ? "its only thread is" : "one of its threads may be");
}

static void check_scope(struct report *r)
{
	const struct interval *in = r->interval;

	if (report_offload(r)->prediction.before == LIMIT_QUOTA)
		add_warning(
			&r->warnings, "quota",
			"A quota of %s CPUs, %s used, is reached before the CPUs or the link fill. It does not cover softirq time, so offloading that gains nothing; raising cpu.max is free.",
			format_number(in->quota).text,
			format_percent(r->task_cpus / in->quota).text);
	if (r->estimated_share > 0)
		add_warning(
			&r->warnings, "estimated_share",
			"%s of o is softirq and interrupt time, charged by whose packets it served. That is an estimate.",
			format_percent(r->estimated_share).text);
}

static void check_tables(struct report *r)
{
	const struct interval *in = r->interval, *host = in->host;

	if (!host->deltas)
		return;
	if (host->counts.counter[LAWS_C_ROWLESS] &&
	    (!in->owner || in->owner->kind == OWNER_PROCESS))
		add_warning(
			&r->warnings, "processes_overflowed",
			"Some processes had no row, and count only with their cgroups. To see them, reload the module with a larger max_processes.");
	if (host->overflow_share > 0.01 && (!in->owner || in->owner->kind == OWNER_CGROUP))
		add_warning(
			&r->warnings, "cgroups_overflowed",
			"%s of the busy time is in no cgroup's row. Reload the module with a larger max_cgroups.",
			format_percent(host->overflow_share).text);
}

void add_scope_findings(struct report *r)
{
	if (r->traffic == TRAFFIC_ENOUGH) {
		check_bystanders(r);
		check_hot_thread(r);
		check_scope(r);
	}
	if (r->traffic != TRAFFIC_UNKNOWN)
		check_tables(r);
}
