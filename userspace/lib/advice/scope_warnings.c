// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about the processes and cgroups whose time a report covers. */
#include <math.h>

#include "analysis/owners/owners.h"
#include "advice/advice.h"
#include "snapshot/rows.h"
#include "util/format.h"

#define MUCH_OF_A 0.25
#define NOTICEABLE_CPUS 0.05

static void check_unrelated(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	double cpus = in->unrelated_cpus - fmax(m->background_a, 0);
	char names[200] = "";

	if (!in->nr_unrelated || cpus < fmax(MUCH_OF_A * m->a_cpus, NOTICEABLE_CPUS))
		return;
	for (size_t i = 0; i < in->nr_unrelated; i++)
		if (in->unrelated[i].cpus >= 0.1 * in->unrelated[0].cpus)
			APPEND(names, "%s%s", i ? ", " : "", in->unrelated[i].name);
	add_warning(
		w, WARN_bystanders,
		"About %s of the application time belongs to processes that %s: %s. Unless they are part of the service, gamma is too high. Measure the service alone with --cgroup or --pid.",
		format_percent(fmin(cpus / m->a_cpus, 1)).text,
		in->deltas ? "send and receive nothing" : "have no TCP or UDP socket", names);
}

static void check_full_thread(struct warnings *w, const struct measurements *m)
{
	const struct process_usage *process = &m->interval->busiest_process;

	if (measured_one_thread_full(m) && !measured_one_cpu_full(m))
		add_warning(
			w, WARN_one_thread_full,
			"%s (pid %u) uses %s CPUs while other CPUs are idle, so %s saturated. The predicted peak throughput assumes that work spreads over all CPUs. Use more threads or workers before you buy anything.",
			process->name, process->pid, format_cpus(process->cpus).text,
			process->one_thread ? "its only thread is" : "one of its threads may be");
}

static void check_scope(struct warnings *w, const struct predictions *p)
{
	const struct measurements *m = p->measured;
	const struct interval *in = m->interval;

	if (predictions_nic(p)->likely.before == LIMIT_QUOTA)
		add_warning(
			w, WARN_quota,
			"The cgroup's quota of %s CPUs is %s used, and would run out before the CPUs or the link fill. Softirq time does not count against the quota, so offloading it gains nothing. Raising cpu.max is free.",
			format_number(in->quota).text, format_percent(m->quota_load).text);
	if (m->estimated_share > 0)
		add_warning(
			w, WARN_estimated_share,
			"%s of the network overhead is softirq and interrupt time. It is shared among processes by their numbers of packets, which is an estimate.",
			format_percent(m->estimated_share).text);
}

static void check_processes(struct warnings *w, const struct interval *in)
{
	if (in->host->counts.counter[LAWS_C_ROWLESS] &&
	    (!in->owner || in->owner->kind == OWNER_PROCESS))
		add_warning(
			w, WARN_processes_overflowed,
			"The module's table of processes was full, so some are counted only in their cgroups. To see them, reload the module with a larger max_processes parameter.");
}

static void check_cgroups(struct warnings *w, const struct interval *in)
{
	const struct history *h = interval_recording(in);
	const struct interval *host = in->host;
	const struct owner *owner = in->owner;
	double least = in->unlisted ? 0 : MIN_OVERFLOW_SHARE;
	struct sentence words = {};

	if (owner && owner->kind != OWNER_CGROUP)
		return;
	if (host->overflow_share > least)
		APPEND(words.text,
		       " The module's table of cgroups overflowed, so %s of the busy time is not charged to any cgroup. Reload the module with a larger max_cgroups parameter.",
		       format_percent(host->overflow_share).text);
	/* A scope above the deepest level has all the work that is below it. */
	if (host->deep_share > least &&
	    (!owner || in->unlisted || (!owner->has_descendants && cgroup_is_deepest(owner->name))))
		APPEND(words.text,
		       " Cgroups that are more than %d levels deep overflow into their ancestor at that level, and %s of the busy time is in such rows. Report on the ancestor instead.",
		       LAWS_MAX_CGROUP_LEVEL, format_percent(host->deep_share).text);
	if (!*words.text && h && h->unlisted_s > 0)
		APPEND(words.text,
		       " For %s, the module's table of cgroups overflowed and this cgroup had no row, so any work that it did then is missing. Reload the module with a larger max_cgroups parameter.",
		       format_duration(h->unlisted_s).text);
	if (*words.text)
		add_warning(w, WARN_cgroups_overflowed, "%s", words.text + 1);
}

void warn_about_scope(struct warnings *w, const struct predictions *p)
{
	const struct measurements *m = p->measured;

	if (m->traffic == TRAFFIC_ENOUGH) {
		check_unrelated(w, m);
		check_full_thread(w, m);
		check_scope(w, p);
	}
	if (!m->interval->gap && m->interval->host->deltas) {
		check_processes(w, m->interval);
		check_cgroups(w, m->interval);
	}
}
