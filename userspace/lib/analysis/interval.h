/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_INTERVAL_H
#define LAWS_ANALYSIS_INTERVAL_H

/* An interval is what happened between two snapshots: the change in every counter. */
#include "analysis/history/history.h"
#include "analysis/links/path.h"
#include "analysis/rdma.h"
#include "snapshot/scope.h"

/* More than this share of the busy time in cgroups without rows deserves a warning. */
#define MIN_OVERFLOW_SHARE 0.01

/* A link's traffic. Bytes and packets are per second, and unknown if a counter was reset. */
struct link_usage {
	char name[LINK_NAME_SIZE];
	bool loopback, virtual;
	double speed;	    /* bits per second, as the device states it */
	double first_speed; /* the same at the start of the interval */
	double rx_bytes, tx_bytes;
	double packets, tx_packets;		 /* in both directions, and those that were sent */
	double others_rx_bytes, others_tx_bytes; /* in an owner's interval, everyone else's bytes */
	/* The utilization of a bond's fullest port over that of the whole bond. Otherwise 1. */
	double tx_skew, rx_skew;
	const char *fullest_port; /* NULL unless it is fuller than the bond */
};

/* The CPU time of a process, or of the processes in a cgroup that have no row of their own. */
struct process_usage {
	char name[64];
	uint32_t pid;
	bool one_thread;
	const char *cgroup; /* NULL if unknown */
	double cpus;
};

/* An interval covers the host or, if owner_interval_make() made it, one owner's part of that. */
struct interval {
	const struct snapshot *end;    /* has the names of the host, the states and the hooks */
	const struct interval *host;   /* points to itself in the host's interval */
	const struct owner *owner;     /* NULL in the host's interval */
	const struct history *history; /* the shorter intervals that this one sums up, or NULL */
	struct snapshot *scaled;       /* a copy of the end, scaled to the watched time, or NULL */
	double seconds;
	double reader_cpus; /* this program's own CPU time that the ledger has not marked as self */

	double links_s; /* the time between the two readings of the links' and the stack's counters */
	struct link_usage *links;
	size_t nr_links;
	struct path_device *devices;
	size_t nr_devices;
	bool link_is_local; /* the user has named a device that carries local traffic as the link */

	struct work_count *samples; /* the stack samples that were taken, by kind of work */
	size_t nr_samples;
	struct peer_group *peer_groups; /* what the sampled sockets moved */
	size_t nr_peer_groups;
	bool has_stack;
	struct stack_counts stack; /* the network stack's own counters */

	/* In a gap the module was absent, reloaded or not watching, and nothing below is known. */
	bool gap;
	bool unlisted;	  /* no gap, but the owner may be hidden in another row */
	bool unwatched;	  /* the gap lies between two of the budget's windows */
	bool windowed;	  /* the budget left a part of the interval unwatched */
	double watched_s; /* the time in which the counts were taken */
	double covered_s; /* the time that they represent, which is longer under a budget */

	/* These cover every CPU, including those that --cpus leaves out. */
	uint64_t host_bytes;	    /* TCP and UDP payload */
	uint64_t host_remote_bytes; /* the part of that payload which is not local */
	uint64_t host_udp_bytes, host_udp_remote_bytes; /* UDP's parts of those two */
	uint64_t host_overhead_ns;
	uint64_t host_counter[__LAWS_C_MAX]; /* the host's, even in an owner's interval */
	uint64_t host_state_ns[MAX_STATES];  /* the host's time, even in an owner's interval */
	uint64_t host_work_ns[MAX_STATES];   /* the same without the cost of measuring */
	/* Sums over the CPUs of the receive softirq's time, multiplied by the calls' time and by itself. */
	double rx_by_calls, rx_squared;
	struct rdma_usage rdma;

	struct counts *deltas; /* one for each row of the end; NULL if owners were not watched */
	double overflow_share; /* the share of the busy time that is in the overflow row */
	double deep_share;     /* the share in cgroups at the deepest level that has rows */

	struct process_usage busiest_process; /* among the processes that move bytes */
	struct process_usage unrelated[3];    /* the busiest processes that move no bytes */
	size_t nr_unrelated;
	double unrelated_cpus; /* the total for all processes that move no bytes */

	/* These cover the chosen CPUs. A CPU that was online for half the time counts as half. */
	bool some_cpus; /* the user has chosen them */
	double cpus, cores;
	unsigned int nr_unusable; /* reserved CPUs that run no tasks; only their busy time counts */
	double steal;		  /* the share of their time that a hypervisor took */
	unsigned int busiest_cpu;
	double max_busy_share;	  /* the share of that CPU's time that was not idle */
	double quota;		  /* an owner's CPU quota, in CPUs; 0 if there is none */
	uint64_t others_quota_ns; /* the time that others have taken from that quota */
	struct counts counts;
};

/* @end must outlive the interval. The interval points to itself, so it must not be moved. */
void interval_make(struct interval *interval, const struct snapshot *start,
		   const struct snapshot *end, const struct cpu_list *chosen);
void interval_free(struct interval *interval);

/* The history of the recording that the interval sums up, or NULL. A row of --by has none. */
static inline const struct history *interval_recording(const struct interval *in)
{
	return in->history && in->history->path ? in->history : NULL;
}

/* The total time of the states in one class. */
struct state_time interval_class(const struct interval *interval, enum laws_class class);

/* A state's time in nanoseconds, without the hooks' own cost and stolen time. */
double interval_state_ns(const struct interval *interval, enum laws_state id);

/* The TCP and UDP calls per second that moved data, on all of the host's CPUs. */
double interval_host_calls(const struct interval *interval);

/*
 * The chance that a packet is received on another CPU than its socket is used on, if nothing steers
 * it. NAN if the host does not do both.
 */
double interval_crossing_share(const struct interval *interval);

/* The number of CPUs that receive packets. One with a small part of that work counts for little. */
double interval_receiving_cpus(const struct interval *interval);

/* Fills in busiest_process and the unrelated processes, for interval_make(). */
void interval_find_processes(struct interval *interval, const struct snapshot *start);

#endif /* LAWS_ANALYSIS_INTERVAL_H */
