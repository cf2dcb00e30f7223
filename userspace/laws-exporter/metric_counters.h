/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_METRIC_COUNTERS_H
#define LAWS_EXPORTER_METRIC_COUNTERS_H

/*
 * The counters behind the exporter's metrics. Unlike the raw counters in a snapshot_sum or a
 * window_series, they are results of the analysis: times are in seconds, without the hooks' own
 * cost and stolen time. They never decrease, even if the module is reloaded or a device is reset,
 * and the number of links and cgroups is bounded.
 */
#include "laws-exporter/recent.h"

#define MAX_LINKS 64
#define OTHER_CGROUPS "(other)"

struct tx_rx {
	double tx, rx;
};

struct link_counters {
	char *name; /* already escaped, as is a cgroup's name */
	struct tx_rx bytes;
	double speed; /* bits per second */
};

struct cgroup_counters {
	char *name;
	double a_s, o_s; /* application time and network overhead */
	struct tx_rx bytes;
	double weight;	 /* its recent load in CPUs, which decides whether it keeps its series */
	double worked_s; /* the value of covered_s when it was last active */
};

struct metric_counters {
	const struct what_if *what_if;
	size_t max_cgroups;

	/* The rest starts zeroed. */
	double covered_s; /* the time that the other counters cover, including estimated gaps */
	double watched_s; /* the part of covered_s that was really watched */
	double polled_s;  /* the part of covered_s in which an application busy-polled */
	struct state_info states[MAX_STATES];
	double state_s[MAX_STATES];
	double offloadable_s, hooks_s;
	double bytes; /* the traffic that costs per byte are divided by */
	struct tx_rx tcp_bytes, udp_bytes, rdma_bytes, calls, udp_calls;
	bool has_udp, has_rdma;
	double connects, accepts, lost_events;

	struct link_counters *links;
	struct cgroup_counters *cgroups, others;
	size_t nr_links, nr_cgroups;
	double overflow_s;	 /* CPU time in rows that hide cgroups */
	double overflow_until_s; /* the warning about that lasts until covered_s reaches this */

	struct recent for_ratios, for_decision;
	struct evaluation evaluation;
};

/* Adds the interval between two snapshots. A gap adds nothing. */
void metric_counters_add(struct metric_counters *counters, const struct snapshot *start,
			 const struct snapshot *end);

/* Reports on the last one to two covered minutes, or returns NULL. It uses no samples. */
const struct report *metric_counters_report(struct metric_counters *counters);

/* The same for the last 10 to 20, with samples. Both are valid until an interval is added. */
const struct report *metric_counters_decision(struct metric_counters *counters);

void metric_counters_free(struct metric_counters *counters);

/* Private: metric_counters_add() calls this in cgroup_counters.c. */
void metric_counters_add_cgroups(struct metric_counters *counters, const struct interval *interval);

#endif /* LAWS_EXPORTER_METRIC_COUNTERS_H */
