/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_MEASUREMENTS_H
#define LAWS_ANALYSIS_MEASUREMENTS_H

/*
 * The first stage of a report: what an interval says about the host as it is now. Here a is the
 * application's CPU time and o is the network overhead. Both leave out the cost of measuring and
 * the time that a hypervisor stole.
 */
#include "analysis/breakdown.h"
#include "analysis/links/software_work.h"
#include "analysis/peers.h"

/* Thresholds for the load, which is a share of the CPUs or of the link. */
#define NEARLY_FULL 0.8
#define LIGHT_LOAD 0.25

struct link_load {
	const struct link_usage *usage;
	double stated_speed; /* bits per second, as the device or the user states it */
	double speed;	     /* the stated speed, or unknown if the link ran faster than that */
	double bits;	     /* per second, in the busier direction */
	double utilization;  /* for an owner, a share of the capacity that others leave */
};

/* The totals for TCP, UDP or RDMA over the interval. */
struct transport {
	const char *name;
	double bytes, messages; /* a socket's message is a call that moved data */
	double o_ns;
};

/* Whether the traffic allows a prediction. Only TRAFFIC_ENOUGH does. */
enum traffic {
	TRAFFIC_UNKNOWN,
	TRAFFIC_NONE,
	TRAFFIC_LITTLE,
	TRAFFIC_POLLED, /* an application busy-polls, so its CPU time is not a cost per byte */
	TRAFFIC_ENOUGH,
};

struct measurements {
	const struct interval *interval;
	const struct measurements *host; /* points to itself in the host's measurements */

	/* CPU time, in CPUs. */
	double a_cpus, o_cpus;
	double self_cpus;   /* the cost of measuring */
	double quota_load;  /* the share of the quota that all who share it use; 0 without one */
	double quota_cpus;  /* what the others leave of the quota; 0 without one */
	double task_cpus;   /* a and o, without softirqs and interrupts */
	double usable_cpus; /* the capacity that a and o can grow into */
	double background_a, background_o; /* work that does not grow with load; may be unknown */

	double busy;		/* the share of CPU time that was not idle, or was the owner's */
	double in_tasks;	/* the share of o that is not softirq or interrupt time */
	double estimated_share; /* the share of an owner's o that is charged by estimate */
	double wire_share;	/* the share of o that is spent on traffic which crosses a link */
	double unseen_share; /* in a second opinion, the busy time that may be unseen network work */

	struct link_load *links;	  /* one for each of the interval's links */
	const struct link_load *limiting; /* the fullest link; NULL if none carries traffic */
	double link_bytes, link_payload;  /* per second, over all links */

	enum traffic traffic;
	bool bytes_from_links; /* sockets explain too few of the bytes, as on a router */
	bool handshakes_only;  /* nearly all packets open or close connections, as in a SYN flood */
	double failed_connections; /* per second: an estimate, and 0 unless handshakes_only is set */
	double bytes;		   /* payload per second */
	double a, o;		   /* nanoseconds per byte */
	double gamma, sigma;
	struct transport tcp, udp, rdma; /* UDP's are unknown if the module did not count them */
	bool has_rdma;			 /* there was RDMA traffic or RDMA work */

	struct peers peers;
	struct breakdown breakdown;    /* empty until measurements_add_breakdown() */
	struct software_work software; /* the same; it is the host's, even for an owner */
	bool trusts_flags;	       /* the samples may not overrule a device's features */
};

/*
 * @host is NULL unless the interval is an owner's. Both must outlive the measurements, which must
 * not be moved. @link_speed replaces the speed that the links state, unless it is NAN.
 */
void measurements_make(struct measurements *m, const struct interval *interval,
		       const struct measurements *host, double link_speed);
void measurements_add_breakdown(struct measurements *m);
void measurements_free(struct measurements *m);

/* A step of measurements_make(), once the sockets' bytes are known. */
void measure_handshakes(struct measurements *m);

/* What measuring cost, in the hooks and in this program, as a share of the busy CPU time. */
double measured_own_cost(const struct measurements *m);

/* The CPUs that were busy, background work included. */
double measured_busy_cpus(const struct measurements *m);

/* The utilization of the CPUs, the link or the quota, whichever is highest. */
double measured_load(const struct measurements *m);

/* Whether one CPU, or one thread, seems to be saturated while the host has CPU time to spare. */
bool measured_one_cpu_full(const struct measurements *m);
bool measured_one_thread_full(const struct measurements *m);

/* Whether one CPU, or the only thread of a process, is what limits throughput. */
bool measured_needs_spreading(const struct measurements *m);

/* The sockets' and RDMA's payload per second that could have crossed the links. */
double measured_remote_bytes(const struct measurements *m);

/* The share of o that the module puts down to traffic with other hosts, whatever the links show. */
double measured_remote_share(const struct measurements *m);

/* Whether traffic that no link carried may have crossed a port which laws could not read. */
bool measured_links_are_hidden(const struct measurements *m);

/* The bits per second that the CPUs could put through the link if the application took no time. */
double measured_host_bit_rate(const struct measurements *m);

/* The share of the network overhead in tunnels' workers. Older modules did not count it. */
double measured_tunnel_share(const struct measurements *m);

/* The time for tunnels, for XDP, and for received packets that no socket of this host is given. */
double measured_other_protocols_ns(const struct measurements *m);

/* The share of the sockets' bytes that were sent, and the mean call size in the busier direction. */
double measured_sent_share(const struct measurements *m);
double measured_call_bytes(const struct measurements *m);

/* Per second: TCP calls that moved data, packets on the links, and attempts at TCP connections. */
double measured_calls(const struct measurements *m);
double measured_packets(const struct measurements *m);
double measured_connections(const struct measurements *m);

/* The TCP and UDP calls per second that moved data. */
double measured_socket_calls(const struct measurements *m);

/* UDP's share of the network overhead. It is partly an estimate, and unknown if UDP is. */
double measured_udp_share(const struct measurements *m);

#endif /* LAWS_ANALYSIS_MEASUREMENTS_H */
