/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_METRIC_COUNTERS_H
#define LAWS_EXPORTER_METRIC_COUNTERS_H

/*
 * Counters for a monitoring system. They never fall, whatever the module and the devices do, and
 * their number is bounded. Times are seconds, without the hooks' own cost and stolen time.
 */
#include "advice/evaluation.h"
#include "snapshot/snapshot_sum.h"

#define MAX_LINKS 64
#define OTHER_CGROUPS "(other)"

struct tx_rx {
	double tx, rx;
};

struct link_counters {
	char *name; /* as escape() gives it, like a cgroup's */
	struct tx_rx bytes;
	double speed; /* bits per second */
};

struct cgroup_counters {
	char *name;
	double a_s, o_s;
	struct tx_rx bytes;
	double weight;	 /* its recent work, by which it keeps its place */
	double worked_s; /* the totals' covered_s when it last did any */
};

struct metric_counters {
	const struct what_if *what_if;
	size_t max_cgroups;

	/* The rest starts as zero. */
	double covered_s; /* the time that the other counters stand for */
	double watched_s; /* the part of it that was watched */
	double polled_s;  /* the part in which CPU time was no cost per byte */
	struct state_info states[MAX_STATES];
	double state_s[MAX_STATES];
	double offloadable_s, hooks_s;
	double bytes; /* X */
	struct tx_rx tcp_bytes, rdma_bytes, calls;
	bool has_rdma;
	double connects, accepts, lost_events;

	struct link_counters *links;
	struct cgroup_counters *cgroups, others;
	size_t nr_links, nr_cgroups;

	struct snapshot_sum recent[2]; /* the first began earlier */
	struct evaluation evaluation;
};

/* Adds what happened between two readings. A gap adds nothing. */
void metric_counters_add(struct metric_counters *counters, const struct snapshot *start,
			 const struct snapshot *end);

/* The report on the last minute or two that were covered, or NULL. It lasts until the next call. */
const struct report *metric_counters_report(struct metric_counters *counters);

void metric_counters_free(struct metric_counters *counters);

/* For metric_counters_add(). */
void metric_counters_add_cgroups(struct metric_counters *counters, const struct interval *interval);

#endif /* LAWS_EXPORTER_METRIC_COUNTERS_H */
