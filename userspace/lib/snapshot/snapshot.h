/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SNAPSHOT_H
#define LAWS_SNAPSHOT_SNAPSHOT_H

/* A snapshot holds a host's raw, cumulative counters at one moment. Every result comes from two. */
#include <string.h>

#include "snapshot/peer_counts.h"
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
	bool reserved; /* a task runs here only if it was placed here, as with isolcpus */
};

/* The limits on a cgroup's or a process's CPU time. 0 means no limit. */
struct limits {
	unsigned int cpus; /* how many CPUs it may run on */
	double quota;	   /* the cgroup's CPU quota, in CPUs */
};

/* The module's counts for one process, cgroup or device. uapi/laws.h describes the kinds. */
struct row_sample {
	uint64_t id,
		heir; /* the heir is the parent row, which takes the counts if this is dropped */
	enum laws_row_kind kind;
	char *name; /* for a cgroup, the full path */
	uint32_t pid, ifindex;
	bool one_thread;
	uint64_t start_ns;
	struct limits limits;
	struct counts counts;
};

/* A user-space process, as procfs shows it. */
struct process_sample {
	uint32_t pid;
	enum sockets {
		SOCKETS_UNKNOWN,
		SOCKETS_NONE,
		SOCKETS_SOME
	} sockets; /* whether it has sockets or other network files open */
	uint64_t start, cpu_ns;
	bool one_thread;
	char name[16];
};

/* A device's traffic counters. */
struct flow {
	uint64_t rx_bytes, tx_bytes, rx_packets, tx_packets;
};

#define MAX_NESTING 8 /* how deep the kernel stacks devices */

/* Recordings store these values, so never change one. */
enum netdev_kind {
	NETDEV_PLAIN = 0,     /* a port, or a device of which nothing more is known */
	NETDEV_BOND = 1,      /* its ports have it as their parent */
	NETDEV_SYNTHETIC = 2, /* a hypervisor's NIC, which passes traffic to a VF when it can */
	NETDEV_UPPER = 3,     /* stacked on a link, as a VLAN, a bridge or a team is */
	NETDEV_UDP_TUNNEL = 4,
	NETDEV_GRE_TUNNEL = 5,
	NETDEV_IPV4_TUNNEL = 6, /* IP of either version directly in IPv4 */
	NETDEV_IPV6_TUNNEL = 7,
	NETDEV_ENCRYPTED_TUNNEL = 8,
};

static inline bool netdev_is_tunnel(enum netdev_kind kind)
{
	return kind >= NETDEV_UDP_TUNNEL && kind <= NETDEV_ENCRYPTED_TUNNEL;
}

/* The index of a device in another namespace. Its top bit is set, which a real index's never is. */
static inline unsigned int foreign_index(int nsid, unsigned int ifindex)
{
	return 1U << 31 | ((unsigned int)nsid << 16 ^ ifindex);
}

/* A link or, if it is spare, another device. One in another namespace is named "NAMESPACE/NAME". */
struct link_sample {
	char name[LINK_NAME_SIZE];
	unsigned int index; /* 0 for an RDMA port */
	bool loopback;
	bool spare;   /* not used as a link, but recorded in case --link names it later */
	bool virtual; /* for example, a veth that the user named with --link */
	bool counted; /* false if its counters could not be read */
	double speed; /* bits per second */
	struct flow flow;

	/* How it is connected, by ids, or 0. An id is the index, but a sum does not renumber it. */
	unsigned int id;
	unsigned int
		parent; /* the bond, synthetic NIC or wire whose counters include its traffic */
	unsigned int master; /* the bond, team, bridge or switch that it is a port of */
	unsigned int lower;  /* a device that it is stacked on */
	enum netdev_kind kind;
	double bond_share;  /* its speed over that of its bond; 0 if that does not limit it */
	bool includes_rdma; /* the driver's counters include RDMA traffic; not recorded */
};

/* Whether the links' traffic may pass through the device, which is then of use even as a spare. */
static inline bool link_is_on_path(const struct link_sample *link)
{
	return !link->spare || !link->virtual || link->kind;
}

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

/* A setting of the host, such as "kernel", or of a link, such as "eth0 tso". */
struct setting {
	char name[LINK_NAME_SIZE + 32], value[64];
};

/* The TCP/IP stack's own counters, for IPv4 and IPv6 together. They include loopback. */
struct stack_counts {
	uint64_t packets_in;  /* after aggregation */
	uint64_t packets_out; /* before segmentation */
	uint64_t segments_out, data_segments_out;
	uint64_t acks_in; /* pure ACKs, with no data */
	uint64_t loopback_packets, ipv6_packets_out;
	uint64_t merged_in; /* packets, with or without data, coalesced in a socket's backlog */
	uint64_t delivered, forwarded; /* the packets received for this host, and for others */
	/* The datagrams that IP split or put together, and the fragments that they had. */
	uint64_t fragmented, fragments_out, reassembled, fragments_in;
	uint64_t polls; /* runs of the receive softirq, in all namespaces; 0 in older recordings */
};

/* The CPU time that sendfile and GRO add on this host, in nanoseconds; 0 if not measured. */
struct calibration {
	double sendfile_call, sendfile_byte;
	double gro_frame;
};

struct snapshot {
	char host[72];
	bool has_ledger; /* it has the module's counters; false if the module did not answer */
	uint64_t epoch;	 /* snapshots can be subtracted only if their epochs are equal */
	uint64_t time_ns, watched_ns, lost_probes;
	uint64_t estimated_ns;	/* the part of watched_ns that is gaps between a budget's windows */
	bool has_rdma;		/* whether the module was counting RDMA */
	bool has_udp;		/* whether it counts UDP, which the first release did not */
	uint64_t links_time_ns; /* when the links were read */
	uint64_t wall_ns;	/* Unix time */
	uint64_t reader_ns;	/* this program's own CPU time, without marked_ns */
	uint64_t marked_ns;	/* its CPU time that is marked as self time; not recorded */
	bool sampled_only;	/* the counters are estimated from samples, without the module */
	bool link_chosen;	/* the user named the link, so other links may be left out */
	unsigned int hidden_ports; /* NICs in other namespaces whose counters could not be read */
	bool has_stack;
	struct stack_counts stack;
	enum sampling sampling;
	struct calibration calibration;
	struct peer_group *peer_groups; /* empty if sockets were not sampled */
	size_t nr_peer_groups;
	char tier[256]; /* the group of like hosts that the user put it in; may be empty */
	struct state_info states[MAX_STATES];
	struct hook_info *hooks;
	struct cpu_sample *cpus; /* sorted by number */
	struct link_sample *links;
	struct verbs_sample *verbs;
	struct port_sample *ports;	  /* grouped by device */
	struct row_sample *rows;	  /* sorted by id; empty unless owners are watched */
	struct process_sample *processes; /* sorted by pid; optional */
	struct setting *settings;	  /* optional */
	struct work_count *samples;	  /* a later snapshot only appends to this list */
	size_t nr_samples, nr_hooks, nr_cpus, nr_links, nr_verbs, nr_ports, nr_rows, nr_processes,
		nr_settings;
};

/* These return NULL if the snapshot has no such CPU or row. */
struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr);
struct row_sample *snapshot_row(const struct snapshot *snapshot, uint64_t id);

/* Returns NULL if no network device has this id. */
struct link_sample *snapshot_link(const struct snapshot *snapshot, unsigned int id);

/* Inserts a zeroed CPU, which the snapshot must not have yet. */
struct cpu_sample *snapshot_add_cpu(struct snapshot *snapshot, unsigned int nr);

/* Returns the CPU time that a process has used since @start, or all of it if the process is new. */
uint64_t process_delta(const struct snapshot *start, const struct process_sample *process);

/* Returns false if a counter fell, which can happen when a device is reset. */
bool flow_delta(struct flow start, struct flow end, struct flow *result);
void flow_add(struct flow *sum, struct flow more);

bool is_same_link(const struct link_sample *earlier, const struct link_sample *later);

/* These find another snapshot's device in @in, or return NULL. */
static inline struct link_sample *matching_link(const struct snapshot *in,
						const struct link_sample *link)
{
	return FIND(l, in->links, in->nr_links, is_same_link(l, link));
}

static inline struct verbs_sample *matching_verbs(const struct snapshot *in,
						  const struct verbs_sample *verbs)
{
	return FIND(v, in->verbs, in->nr_verbs, !strcmp(v->name, verbs->name));
}

static inline struct port_sample *matching_port(const struct snapshot *in,
						const struct port_sample *port)
{
	return FIND(p, in->ports, in->nr_ports,
		    p->number == port->number && !strcmp(p->device, port->device));
}

/* Never returns NULL: a CPU that has not been watched has zero in every counter. */
static inline const struct cpu_sample *matching_cpu(const struct snapshot *in, unsigned int nr)
{
	static const struct cpu_sample never_watched;

	return snapshot_cpu(in, nr) ?: &never_watched;
}

/* Adds the stack samples taken between two snapshots to the list @sum. */
void add_sample_deltas(struct work_count **sum, size_t *count, const struct snapshot *start,
		       const struct snapshot *end);

/* Adds the increase of the TCP/IP stack's counters between two snapshots to @sum. */
void add_stack_delta(struct stack_counts *sum, const struct snapshot *start,
		     const struct snapshot *end);

/* Finds a device by name. One in another namespace may be named without it, if that is unambiguous. */
struct link_sample *snapshot_named_link(const struct snapshot *snapshot, const char *name);

/* Makes the device with this name the only link, and marks all others as spare. */
void snapshot_choose_link(struct snapshot *snapshot, const char *name);

/* Makes a deep copy. @to must be empty. */
void snapshot_copy(struct snapshot *to, const struct snapshot *from);

/* Frees @to, gives it the contents of @from, and leaves @from empty. */
void snapshot_move(struct snapshot *to, struct snapshot *from);

/* These leave the snapshot, or its list of rows, empty. */
void snapshot_free(struct snapshot *snapshot);
void snapshot_free_rows(struct snapshot *snapshot);

#endif /* LAWS_SNAPSHOT_SNAPSHOT_H */
