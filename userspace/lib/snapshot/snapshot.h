/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SNAPSHOT_H
#define LAWS_SNAPSHOT_SNAPSHOT_H

/* One reading of a host: raw, cumulative counters. Everything else is derived from two of them. */
#include "snapshot/work.h"

#define MAX_CPUS 8192
#define LINK_NAME_SIZE 80 /* a network device's name, or an RDMA device's and a port number */

struct state_info {
	char name[LAWS_NAME_SIZE]; /* empty if the module has no state with this id */
	enum laws_class class;
};

struct hook_info {
	char name[LAWS_NAME_SIZE];
	enum laws_hook_kind kind;
	bool live;
	int error;
};

struct cpu_sample {
	unsigned int nr;
	unsigned int core; /* the lowest-numbered CPU that shares its core */
	uint64_t watched_ns;
	uint64_t steal_ns;
	struct counts counts;
};

/* On CPU time; 0 where there is none. */
struct limits {
	unsigned int cpus; /* that may be used */
	double quota;	   /* in CPUs */
};

struct row_sample {
	uint64_t id, heir;
	enum laws_row_kind kind;
	char *name; /* a cgroup's is its whole path */
	uint32_t pid, ifindex;
	bool one_thread;
	uint64_t start_ns;
	struct limits limits;
	struct counts counts;
};

/* A user's process, as procfs shows it. */
struct process_sample {
	uint32_t pid;
	enum sockets {
		SOCKETS_UNKNOWN,
		SOCKETS_NONE,
		SOCKETS_SOME
	} sockets; /* or other networking */
	uint64_t start, cpu_ns;
	bool one_thread;
	char name[16];
};

struct flow {
	uint64_t rx_bytes, tx_bytes, rx_packets, tx_packets;
};

struct link_sample {
	char name[LINK_NAME_SIZE];
	unsigned int index; /* 0 for an RDMA port */
	bool loopback;
	bool spare;   /* not a link, but recorded in case it is named as one */
	bool virtual; /* such as a veth that the user has named */
	bool counted; /* false if its counters could not be read */
	double speed; /* bits per second */
	struct flow flow;
};

/* An RDMA device, as the module counts it. */
struct verbs_sample {
	char name[LAWS_RDMA_NAME_SIZE];
	uint64_t counter[__LAWS_R_MAX];
	uint64_t sizes[LAWS_SIZES];
};

/* A port of an RDMA device, as sysfs shows it. */
struct port_sample {
	char device[LAWS_RDMA_NAME_SIZE];
	unsigned int number;
	bool software;
	bool has_bytes, has_packets;
	struct flow flow;
	/* The network device beneath a software provider, or the IPoIB one above a port. */
	bool has_netdev;
	struct flow netdev;
};

/* Such as "kernel", or "eth0 tso" for a link's. */
struct setting {
	char name[LINK_NAME_SIZE + 32], value[64];
};

/* TCP/IP's own counts, over IPv4 and IPv6, loopback included. */
struct stack_counts {
	uint64_t packets_in;  /* after aggregation */
	uint64_t packets_out; /* before segmentation */
	uint64_t segments_out, data_segments_out;
	uint64_t acks_in; /* that carried no data */
	uint64_t loopback_packets, ipv6_packets_out;
	uint64_t merged_in; /* into another that waited for a busy socket, with data or without */
};

/* What some changes add, in nanoseconds of this host's CPUs; 0 where it was not measured. */
struct calibration {
	double sendfile_call, sendfile_byte;
	double gro_frame;
};

struct snapshot {
	char host[72];
	bool has_ledger; /* false if the module did not answer */
	uint64_t epoch, time_ns, watched_ns, lost_probes;
	uint64_t estimated_ns; /* the part of watched_ns that lay between a budget's windows */
	bool has_rdma;	       /* whether the module was counting RDMA */
	uint64_t links_time_ns;
	uint64_t wall_ns;   /* Unix time */
	uint64_t reader_ns; /* this program's own CPU time, less marked_ns */
	uint64_t marked_ns; /* what of that is in the ledger's self times; not recorded */
	bool sampled_only;  /* the ledger is made from samples, not by the module */
	bool has_stack;
	struct stack_counts stack;
	enum sampling sampling;
	struct calibration calibration;
	struct state_info states[MAX_STATES];
	struct hook_info *hooks;
	struct cpu_sample *cpus; /* in ascending order */
	struct link_sample *links;
	struct verbs_sample *verbs;
	struct port_sample *ports;	  /* those of one device are together */
	struct row_sample *rows;	  /* by id; none unless owners are watched */
	struct process_sample *processes; /* by pid; none unless they were read */
	struct setting *settings;	  /* none unless they were read */
	struct work_count *samples;	  /* a later reading's begin with an earlier one's */
	size_t nr_samples, nr_hooks, nr_cpus, nr_links, nr_verbs, nr_ports, nr_rows, nr_processes,
		nr_settings;
};

/* These give NULL if the snapshot does not have it. */
struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr);
struct row_sample *snapshot_row(const struct snapshot *snapshot, uint64_t id);

/* The CPU time that a process has used since @start, in which it need not be. */
uint64_t process_delta(const struct snapshot *start, const struct process_sample *process);

/* False if a counter fell, as some do when their device is reset. */
bool flow_delta(struct flow start, struct flow end, struct flow *result);
void flow_add(struct flow *sum, struct flow more);

bool is_same_link(const struct link_sample *earlier, const struct link_sample *later);

/* Adds the samples that were taken between two readings to a list. */
void add_sample_deltas(struct work_count **sum, size_t *count, const struct snapshot *start,
		       const struct snapshot *end);

/* Adds what the stack counted between them. */
void add_stack_delta(struct stack_counts *sum, const struct snapshot *start,
		     const struct snapshot *end);

/* Makes the device with this name the only link. False if there is none. */
bool snapshot_choose_link(struct snapshot *snapshot, const char *name);

/* @to must hold nothing. */
void snapshot_copy(struct snapshot *to, const struct snapshot *from);
void snapshot_free(struct snapshot *snapshot);

#endif /* LAWS_SNAPSHOT_SNAPSHOT_H */
