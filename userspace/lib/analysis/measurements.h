/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_MEASUREMENTS_H
#define LAWS_ANALYSIS_MEASUREMENTS_H

/* From an interval to ratios, predictions and a verdict. */
#include "analysis/breakdown.h"
#include "analysis/interval.h"
#include "model/laws.h"
#include "advice/warning.h"
#include "model/what_if.h"

/* Load, as a share of the CPUs or of the link. */
#define NEARLY_FULL 0.8
#define LIGHT_LOAD 0.25

struct link_report {
	const struct link_usage *usage;
	double stated_speed; /* by the device or the user */
	double speed;	     /* the same, or unknown if the link ran faster than that */
	double bits;	     /* per second, in the fuller direction */
	double utilization;  /* for an owner, of what the others leave */
};

/* TCP or RDMA, on one scale. */
struct transport {
	const char *name;
	double bytes, messages; /* over the interval; for TCP a message is a call that moved data */
	double o_ns;
};

struct offload {
	const char *name;
	struct ratios ratios;
	struct prediction prediction;
	struct range benefit;
	double cpus_freed;
};

enum traffic {
	TRAFFIC_UNKNOWN,
	TRAFFIC_NONE,
	TRAFFIC_LITTLE,
	TRAFFIC_POLLED, /* an application spins, so CPU time is no cost per byte */
	TRAFFIC_ENOUGH,
};

struct report {
	const struct interval *interval;

	/* In CPUs; a and o are without the hooks' own cost and stolen time. */
	double usable_cpus, a_cpus, o_cpus, self_cpus;
	double busy;	  /* the share of CPU time that was not idle, or was the owner's */
	double task_cpus; /* a and o, without softirqs and interrupts */
	double in_tasks;  /* the share of o that is not theirs */
	double background_a, background_o; /* CPUs that a fit took out; unknown without one */
	double estimated_share;		   /* of an owner's o */

	struct link_report *links;	    /* one for each of the interval's */
	const struct link_report *limiting; /* NULL if no link carries traffic */
	double link_bytes, link_payload;    /* per second, over all links */

	enum traffic traffic;
	bool bytes_from_links;
	double bytes; /* X, per second */
	double a, o;  /* nanoseconds per byte */
	double gamma, sigma;
	struct transport tcp, rdma;
	bool has_rdma;	   /* traffic or work */
	double wire_share; /* of o: what is spent on traffic that crosses a link */

	/* An ideal NIC, then the user's if there is one. */
	struct offload offloads[2];
	size_t nr_offloads;
	double break_even_alpha, break_even_rate;

	/* Moving TCP's traffic to RDMA, priced by the profile or, if that is NULL, by assumptions. */
	struct offload rdma_offload;
	const struct rdma_profile *rdma_profile;
	double rdma_unbatched; /* what it adds, as a share of o, if no messages share a wake-up */

	/* Repeating a change that was measured, if there is its profile. */
	struct offload change_offload;
	const struct change_profile *change_profile;

	/* These come from samples, and a table's rows do not have them. */
	struct breakdown breakdown;
	struct offer *offers; /* the whole catalogue, best first; or none */
	size_t nr_offers;
	bool packets_inferred;
	const char *try_first; /* the command for a free gain, or NULL */
	const char *explained; /* the name of the entry that was asked about, or NULL */

	const char *verdict_code;
	char verdict[1000];
	struct warnings warnings;
};

/* @interval must outlive the report. */
void report_make(struct report *report, const struct interval *interval,
		 const struct what_if *what_if);
void report_free(struct report *report);

/* What measuring cost, as a share of the busy CPU time: the hooks and this program. */
double report_own_cost(const struct report *report);

/* The offload that the verdict is about. */
static inline const struct offload *report_offload(const struct report *report)
{
	return &report->offloads[report->nr_offloads - 1];
}

/* How full the fullest of the CPUs, the link and the quota is. */
double report_load(const struct report *report);

/* Whether one CPU is full while most have room. */
bool report_is_lopsided(const struct report *report);

/* Whether a process seems to have one thread that is full, while the CPUs have room. */
bool report_has_hot_thread(const struct report *report);

/* A state's nanoseconds, without the hooks' own cost and stolen time. */
double report_state_ns(const struct report *report, enum laws_state id);

/* TCP and RDMA payload per second that could have crossed the links. */
double report_linkward_bytes(const struct report *report);

/* The bits per second that the CPUs could put through the link if they did nothing but o. */
double report_host_bit_rate(const struct report *report);

/* A fact of the host or of the limiting link, such as "tso"; NULL if unknown. */
const char *report_setting(const struct report *report, const char *name);

/* A setting that is a number, such as "mtu". */
double report_size_setting(const struct report *report, const char *name);

enum feature {
	FEATURE_UNKNOWN,
	FEATURE_ABSENT,
	FEATURE_OFF,
	FEATURE_ON,
};

enum feature report_feature(const struct report *report, const char *name);

/* With @fixed_rate, the NIC's speed does not depend on the host's. */
struct offload report_judge_offload(const struct report *report, const char *name,
				    struct ratios ratios, bool fixed_rate);

/* The last steps of report_make(). */
void predict_rdma(struct report *report, struct ratios measured);
void predict_change(struct report *report, struct ratios measured);
void add_caveats(struct report *report);
void add_rdma_findings(struct report *report);
void add_scope_findings(struct report *report);
void add_verdict(struct report *report);
void add_change_findings(struct report *report);

/* For analysis_make(), once there is a breakdown. */
void add_sample_findings(struct report *report);

#endif /* LAWS_ANALYSIS_MEASUREMENTS_H */
