/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_INTERVAL_H
#define LAWS_ANALYSIS_INTERVAL_H

/* The difference of two snapshots. */
#include "analysis/history.h"
#include "analysis/rdma.h"
#include "snapshot/scope.h"

struct link_usage {
	char name[LINK_NAME_SIZE];
	bool loopback, virtual;
	double speed;				 /* bits per second, as the device states it */
	double tx_packets;			 /* of those below */
	double rx_bytes, tx_bytes, packets;	 /* per second */
	double others_rx_bytes, others_tx_bytes; /* beside those, in one owner's interval */
};

/* A process, or the rest of a cgroup, that a report may name. */
struct process_usage {
	char name[64];
	uint32_t pid;
	bool one_thread;
	const char *cgroup; /* or NULL */
	double cpus;
};

struct interval {
	const struct snapshot *end;    /* for the names of the host, states and hooks */
	const struct interval *host;   /* itself, unless it covers only an owner */
	const struct owner *owner;     /* or NULL */
	const struct history *history; /* that it sums up, or NULL */
	struct snapshot *scaled; /* the end, if that had to be taken down to the watched time */
	double seconds;
	double reader_cpus; /* this program's own, beyond the ledger's self times */
	struct link_usage *links;
	size_t nr_links;
	bool link_is_local; /* the user has named a device that carries local traffic */

	/* The module was absent or reloaded, and nothing below is known. */
	bool gap;
	bool unwatched; /* or the gap is one that a budget left */
	bool windowed;	/* a budget left some of it unwatched */
	double watched_s;
	double covered_s; /* that the counts stand for; more than that if it was watched in windows */
	uint64_t host_bytes;	    /* TCP payload on every CPU, chosen or not */
	uint64_t host_remote_bytes; /* the part of it that is not local */
	uint64_t host_overhead_ns;
	struct rdma_usage rdma;

	struct counts *deltas;		    /* of each row of the end, or NULL */
	double overflow_share;		    /* of the time that was not idle */
	struct process_usage hottest;	    /* of the processes that move bytes */
	struct process_usage bystanders[3]; /* the largest of those that move none */
	size_t nr_bystanders;
	double bystander_cpus; /* of them all */

	/* These cover the chosen CPUs. A CPU that was online for half the time counts as half. */
	double cpus, cores;
	double steal; /* the share of their time that a hypervisor took */
	unsigned int busiest_cpu;
	double busiest;	 /* the share of its time that it was not idle */
	double most_app; /* the largest share of one CPU's time that was in the app state */
	double quota;	 /* an owner's, in CPUs; or 0 */
	struct counts counts;
};

/* @end must outlive the interval, which cannot be moved. */
void interval_make(struct interval *interval, const struct snapshot *start,
		   const struct snapshot *end, const struct cpu_list *chosen);
void interval_free(struct interval *interval);

/* The sum of the states of one class. */
struct state_time interval_class(const struct interval *interval, enum laws_class class);

/* The last step of interval_make(). */
void find_notable_processes(struct interval *interval, const struct snapshot *start);

#endif /* LAWS_ANALYSIS_INTERVAL_H */
