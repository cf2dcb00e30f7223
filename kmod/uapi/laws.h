/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The generic netlink protocol of laws.ko.
 *
 * The family exists only in the initial network namespace. Every command needs CAP_NET_ADMIN and
 * the initial PID namespace. A client sends WATCH, dumps GET_COUNTERS twice, and subtracts.
 *
 * LAWS_CMD_WATCH
 *	Request: DETAIL (optional; the default is LAWS_DETAIL_HOST). LAWS_DETAIL_RDMA may be
 *	requested at any time, and takes effect whenever laws_rdma.ko is loaded.
 *	Hooks are attached and counters run while any socket holds a watch. They are running
 *	when the acknowledgement arrives. A socket holds one watch, however often it sends
 *	WATCH, until it sends UNWATCH or closes. Repeat WATCH before each dump, because that
 *	checks that the hooks still work.
 *	Errors: EOPNOTSUPP (unknown detail), EUSERS (LAWS_MAX_WATCHES reached), ENOMEM, or the
 *	error of a required hook, which GET_INFO then names. After an error the socket holds
 *	no watch.
 *
 * LAWS_CMD_UNWATCH
 *	Ends this socket's watch or standby, if it has one. If no other socket has either, the
 *	hooks are detached when the acknowledgement arrives.
 *
 * LAWS_CMD_STANDBY
 *	Ends this socket's watch, if it has one, and prepares for its next. Until the socket
 *	sends UNWATCH or closes, the hooks that seldom fire stay attached but do nothing.
 *	STANDBY_NS is their cost. The socket still counts towards LAWS_MAX_WATCHES.
 *
 *	A kernel thread serves these three commands in order, so wait for the acknowledgement,
 *	which comes after send() has returned. While LAWS_MAX_REQUESTS are queued, another
 *	request gets EBUSY and changes nothing. The other commands never wait for that thread.
 *
 * LAWS_CMD_EXCLUDE
 *	Declares that the sending process does nothing but measure. Until this socket closes, its
 *	CPU time is added to the OTHERS_NS that other processes read, so that they can subtract
 *	it from the application's. Errors: EUSERS (LAWS_MAX_WATCHES processes have done so).
 *
 * LAWS_CMD_GET_INFO
 *	Reply: EPOCH, WATCHES, a STATE {ID, NAME, CLASS} for each state, and a HOOK for each hook.
 *	The RDMA states appear, here and in dumps, once laws_rdma.ko has been loaded.
 *
 * LAWS_CMD_GET_COUNTERS (dump only)
 *	A dump is one consistent snapshot, taken before its first message. The messages are:
 *	1. One for the host: EPOCH, TIME_NS, WATCHED_NS, ATTACH_NS, STANDBY_NS, INTERRUPTS,
 *	   OTHERS_NS, OWN_SOFTIRQ_NS, DETAIL (what is being counted now), and the COUNTERS that
 *	   are marked "host" below.
 *	2. One for each CPU that has ever been watched: CPU, WATCHED_NS and its counts. The
 *	   counts are the other COUNTERS, TX_SIZES, RX_SIZES, and for each state a
 *	   STATE {ID, TIME_NS, SELF_NS, LOCAL_NS, LOCAL_SELF_NS}.
 *	3. One for each RDMA device seen since the module was loaded: only RDMA_DEVICE.
 *	4. If this socket's watch has LAWS_DETAIL_OWNERS, one for each row: ROW and its counts.
 *	   A row omits the states, counters and histograms that are all zero.
 *
 * Every time and counter is a cumulative u64 that never decreases while EPOCH stays the same. On
 * each CPU the states' TIME_NS add up to that CPU's WATCHED_NS. The two come from different clocks,
 * so they drift apart by as much as NTP slews, which is parts per million.
 *
 * Rows: a row holds the counts of one process, cgroup or network device. While some watch has
 * LAWS_DETAIL_OWNERS, everything that a CPU counts is also counted in exactly one row that is not a
 * device row. A row starts from zero, and its ID is never reused. To free space, the row of an
 * exited process, or of a removed cgroup or device, is added to its HEIR (its parent row) and
 * dropped. Before subtracting two dumps, therefore, take each row of the earlier dump that the
 * later one lacks and add it to its heir. If the OVERFLOW row's ID has changed, all the rows were
 * reset.
 *
 * Compatibility: numbers are never reused and meanings never change. Replies may gain attributes,
 * counters, states and hooks. Dumps may gain messages, which will have an attribute of their own
 * and neither CPU nor EPOCH. Skip what you do not know, and classify a new state by its CLASS. A
 * value that the module does not send is unknown, not zero. Requests are validated strictly, so an
 * unknown attribute gets EINVAL.
 */
#ifndef _UAPI_LAWS_H
#define _UAPI_LAWS_H

#define LAWS_GENL_NAME "laws"
#define LAWS_GENL_VERSION 1

#define LAWS_MAX_WATCHES 64
#define LAWS_MAX_REQUESTS 256
#define LAWS_NAME_SIZE 48 /* the limit for a state's or hook's name, with its NUL */

enum laws_cmd {
	LAWS_CMD_UNSPEC,
	LAWS_CMD_WATCH,
	LAWS_CMD_UNWATCH,
	LAWS_CMD_GET_INFO,
	LAWS_CMD_GET_COUNTERS,
	LAWS_CMD_STANDBY,
	LAWS_CMD_EXCLUDE,
};

#define LAWS_DETAIL_HOST 0x1   /* per-CPU totals; part of every watch */
#define LAWS_DETAIL_RDMA 0x2   /* the RDMA states and devices */
#define LAWS_DETAIL_OWNERS 0x4 /* rows for processes, cgroups and network devices */

/*
 * A histogram is u64[LAWS_SIZES]. Element 0 counts size 0, and element i counts the sizes from
 * 2^(i-1) to 2^i - 1 bytes.
 */
#define LAWS_SIZES 33
#define LAWS_ROW_NAME_SIZE 256

/* A cgroup that is nested deeper is counted with its ancestor at this level. */
#define LAWS_MAX_CGROUP_LEVEL 32

#define LAWS_MAX_RDMA_DEVICES 256 /* distinct names; further devices share ID 0 */
#define LAWS_RDMA_NAME_SIZE 64

enum laws_attr {
	LAWS_A_UNSPEC,
	LAWS_A_PAD,
	LAWS_A_DETAIL,	    /* u32: LAWS_DETAIL_* bits */
	LAWS_A_EPOCH,	    /* u64: random, and new at each load of the module */
	LAWS_A_WATCHES,	    /* u32: sockets that hold a watch */
	LAWS_A_TIME_NS,	    /* u64: CLOCK_MONOTONIC when the CPUs were read (their mean) */
	LAWS_A_WATCHED_NS,  /* u64: CLOCK_MONOTONIC time spent watched (and, for a CPU, online) */
	LAWS_A_CPU,	    /* u32 */
	LAWS_A_STATE,	    /* nest of enum laws_state_attr, repeated */
	LAWS_A_HOOK,	    /* nest of enum laws_hook_attr, repeated */
	LAWS_A_COUNTERS,    /* nest of u64, typed by enum laws_counter */
	LAWS_A_RDMA_DEVICE, /* nest of enum laws_rdma_attr */
	LAWS_A_TX_SIZES,    /* histogram: TCP send calls by bytes returned; errors count as 0 */
	LAWS_A_RX_SIZES,    /* histogram: TCP receive calls, in the same way */
	LAWS_A_ROW,	    /* nest of enum laws_row_attr */
	LAWS_A_ATTACH_NS,   /* u64: CPU time spent on attaching and detaching hooks */
	LAWS_A_STANDBY_NS,  /* u64: the estimated cost of hooks that fired between watches */
	LAWS_A_INTERRUPTS,  /* u64: other CPUs' interrupts, for patching and dumps; an estimate */
	LAWS_A_OTHERS_NS,   /* u64: CPU time of the other processes that have sent EXCLUDE */
	LAWS_A_OWN_SOFTIRQ_NS, /* u64: softirqs in the reader's CPU time, if it has sent EXCLUDE */

	__LAWS_A_MAX,
	LAWS_A_MAX = __LAWS_A_MAX - 1
};

enum laws_state_attr {
	LAWS_A_STATE_UNSPEC,
	LAWS_A_STATE_PAD,
	LAWS_A_STATE_ID,	    /* u32: enum laws_state */
	LAWS_A_STATE_NAME,	    /* string */
	LAWS_A_STATE_CLASS,	    /* u32: enum laws_class */
	LAWS_A_STATE_TIME_NS,	    /* u64: time in the state */
	LAWS_A_STATE_SELF_NS,	    /* u64: the hooks' estimated own cost, included in TIME_NS */
	LAWS_A_STATE_LOCAL_NS,	    /* u64: local traffic's part of TIME_NS */
	LAWS_A_STATE_LOCAL_SELF_NS, /* u64: local traffic's part of SELF_NS */

	__LAWS_A_STATE_MAX,
	LAWS_A_STATE_MAX = __LAWS_A_STATE_MAX - 1
};

enum laws_class {
	LAWS_CLASS_IDLE,
	LAWS_CLASS_APP,	     /* application time (a in the LAWS model) */
	LAWS_CLASS_OVERHEAD, /* network overhead (o in the LAWS model) */
};

enum laws_state {
	LAWS_STATE_UNSPEC,
	LAWS_STATE_IDLE,     /* the idle task */
	LAWS_STATE_APP,	     /* user tasks, outside the states below */
	LAWS_STATE_KERNEL,   /* other kernel threads, softirqs and interrupts */
	LAWS_STATE_TCP_SEND, /* send calls and sendfile */
	LAWS_STATE_TCP_RECV, /* receive calls */
	LAWS_STATE_TCP_CONN, /* connect, accept, shutdown, close */
	LAWS_STATE_NET_RX,   /* NAPI and XDP, for every protocol */
	LAWS_STATE_NET_TX,  /* the NET_TX softirq, TCP's and qdiscs' timers, and TCP Small Queues */
	LAWS_STATE_NET_IRQ, /* NICs' interrupt handlers, and their drivers' deferred work */
	LAWS_STATE_NET_VIRT,  /* vhost-net's threads, and reads and writes of tun and tap devices */
	LAWS_STATE_RDMA_POST, /* posting work requests */
	LAWS_STATE_RDMA_CQ,   /* polling completions, with the callbacks of kernel users */
	LAWS_STATE_RDMA_MR,   /* registering and deregistering user memory */
	LAWS_STATE_RDMA_CTL,  /* other verbs and connection manager calls */
	LAWS_STATE_RDMA_SOFT, /* the protocol work of Soft-RoCE and software iWARP */
	LAWS_STATE_UDP_SEND,  /* send calls on UDP sockets */
	LAWS_STATE_UDP_RECV,  /* receive calls on UDP sockets */
	LAWS_STATE_NET_TUNNEL, /* the workers of tunnels and IPsec, which encrypt and decrypt */

	__LAWS_STATE_MAX,
	LAWS_STATE_MAX = __LAWS_STATE_MAX - 1
};

enum laws_counter {
	LAWS_C_UNSPEC,
	LAWS_C_PAD,
	LAWS_C_TCP_TX_BYTES,	   /* accepted by send calls; counted when the call returns */
	LAWS_C_TCP_TX_LOCAL_BYTES, /* the part of TCP_TX_BYTES sent to a socket on this host */
	LAWS_C_TCP_RX_BYTES,	   /* consumed by receive calls; peeks consume nothing */
	LAWS_C_TCP_RX_LOCAL_BYTES, /* the part of TCP_RX_BYTES from a socket on this host */
	LAWS_C_TCP_TX_CALLS,	   /* send calls that returned */
	LAWS_C_TCP_RX_CALLS,	   /* receive calls that returned */
	LAWS_C_TCP_EMPTY_CALLS,	   /* send and receive calls that returned an error or 0 */
	LAWS_C_TCP_CONNECTS,	   /* connections established from this host */
	LAWS_C_TCP_ACCEPTS,	   /* connections established to this host */
	LAWS_C_RX_PACKETS,	   /* packets entering the stack, after GRO; twice if bridged */
	LAWS_C_LOST_TASKS,	   /* spans lost at a context switch because the table was full */
	LAWS_C_LOST_EXITS,	   /* calls still open when their task began another */
	LAWS_C_LOST_PROBES,	   /* host: calls whose time and bytes a kretprobe missed */
	LAWS_C_UNSEEN_STEPS,	   /* buffer reads and memory waits in calls with no span */
	LAWS_C_NOT_TCP_NS,    /* the part of NET_RX's time that went to other protocols or XDP */
	LAWS_C_SPIN_NS,	      /* the part of NET_RX's time spent in empty busy polls */
	LAWS_C_RDMA_TX_BYTES, /* counted like LAWS_R_TX_BYTES */
	LAWS_C_RDMA_RX_BYTES, /* counted like LAWS_R_RX_BYTES */

	/* These are counted only with LAWS_DETAIL_OWNERS. */
	LAWS_C_VIRT_TX_BYTES, /* bytes that the host received from a tun or tap device */
	LAWS_C_VIRT_RX_BYTES, /* bytes that the host queued to a tun or tap device */
	LAWS_C_PACKETS,	      /* non-local segments received and packets queued */
	LAWS_C_LOCAL_PACKETS, /* local segments received and packets queued */
	LAWS_C_ROWLESS,	      /* context switches to a process that could not get a row */

	LAWS_C_PROFILER_NS, /* the part of KERNEL's time in the timers of perf's CPU clock */

	/* These are like TCP's. Each message of sendmmsg() or recvmmsg() is one call. */
	LAWS_C_UDP_TX_BYTES,
	LAWS_C_UDP_TX_LOCAL_BYTES,
	LAWS_C_UDP_RX_BYTES,
	LAWS_C_UDP_RX_LOCAL_BYTES,
	LAWS_C_UDP_TX_CALLS,
	LAWS_C_UDP_RX_CALLS,
	LAWS_C_UDP_EMPTY_CALLS,

	__LAWS_C_MAX,
	LAWS_C_MAX = __LAWS_C_MAX - 1
};

enum laws_rdma_attr {
	LAWS_A_RDMA_UNSPEC,
	LAWS_A_RDMA_PAD,
	LAWS_A_RDMA_ID,	      /* u32: constant for each name while EPOCH is unchanged */
	LAWS_A_RDMA_NAME,     /* string */
	LAWS_A_RDMA_COUNTERS, /* nest of u64, typed by enum laws_rdma_counter */
	LAWS_A_RDMA_SIZES,    /* histogram of message sizes */

	__LAWS_A_RDMA_MAX,
	LAWS_A_RDMA_MAX = __LAWS_A_RDMA_MAX - 1
};

/* These count the verbs that pass through the kernel, except for management datagrams and IPoIB. */
enum laws_rdma_counter {
	LAWS_R_UNSPEC,
	LAWS_R_PAD,
	LAWS_R_TX_BYTES, /* bytes of sends and writes, counted when posted */
	LAWS_R_RX_BYTES, /* bytes of reads and atomics when posted, and receives when polled */
	LAWS_R_SENDS,	 /* this and the next four count work requests by opcode */
	LAWS_R_WRITES,
	LAWS_R_READS,
	LAWS_R_ATOMICS,
	LAWS_R_OTHER_REQUESTS, /* such as fast registration and invalidation */
	LAWS_R_RECV_POSTS,
	LAWS_R_FAILED_POSTS, /* failed posting calls; their requests are still counted */
	LAWS_R_DOORBELLS,    /* posts from user space that pass no request to the kernel */
	LAWS_R_COMPLETIONS,
	LAWS_R_RECEIVES,    /* completions that are successful receives */
	LAWS_R_USER_EVENTS, /* completion events for user space */
	LAWS_R_REGS,	    /* successful registrations of user memory */
	LAWS_R_REG_BYTES,   /* bytes that registrations pinned; 0 for on-demand paging */
	LAWS_R_REG_NS,	    /* elapsed time in registrations, including sleep */
	LAWS_R_DEREGS,	    /* deregistrations of any memory region */

	__LAWS_R_MAX,
	LAWS_R_MAX = __LAWS_R_MAX - 1
};

enum laws_row_attr {
	LAWS_A_ROW_UNSPEC,
	LAWS_A_ROW_PAD,
	LAWS_A_ROW_ID,	     /* u64 */
	LAWS_A_ROW_KIND,     /* u32: enum laws_row_kind */
	LAWS_A_ROW_HEIR,     /* u64: the parent row's ID, which is lower; absent if permanent */
	LAWS_A_ROW_NAME,     /* string: a process's comm, or the last part of a cgroup's path */
	LAWS_A_ROW_PID,	     /* u32 */
	LAWS_A_ROW_START_NS, /* u64: CLOCK_MONOTONIC when the process began */
	LAWS_A_ROW_IFINDEX,  /* u32 */

	__LAWS_A_ROW_MAX,
	LAWS_A_ROW_MAX = __LAWS_A_ROW_MAX - 1
};

enum laws_row_kind {
	LAWS_ROW_UNSPEC,
	/*
	 * One process while it is in one cgroup, whose row is its heir. PID 0 stands for all
	 * workqueue and per-CPU kernel threads.
	 */
	LAWS_ROW_PROCESS,
	/*
	 * The work in a v2 cgroup that has no process row. Its heir is the parent cgroup's row; the
	 * root has no heir.
	 */
	LAWS_ROW_CGROUP,
	LAWS_ROW_OVERFLOW, /* cgroups that could not get a row; the heir of their processes */
	LAWS_ROW_UNOWNED,  /* idle time, packets for no TCP or UDP socket, and host-wide counters */
	LAWS_ROW_SHARED,   /* softirq and NIC interrupt time with no known owner */

	/* Device rows count socket calls and softirq time a second time, by the route's device. */
	LAWS_ROW_DEVICE,	  /* in the initial namespace; all loopback devices count as lo */
	LAWS_ROW_NAMESPACES,	  /* all non-loopback devices of other namespaces */
	LAWS_ROW_DEVICE_OVERFLOW, /* removed devices, and devices that could not get a row */
};

enum laws_hook_attr {
	LAWS_A_HOOK_UNSPEC,
	LAWS_A_HOOK_PAD,
	LAWS_A_HOOK_NAME,  /* string: the function or tracepoint */
	LAWS_A_HOOK_KIND,  /* u32: enum laws_hook_kind */
	LAWS_A_HOOK_LIVE,  /* flag: attached and working now */
	LAWS_A_HOOK_ERROR, /* u32: why it did not work at the latest WATCH, as an errno */

	__LAWS_A_HOOK_MAX,
	LAWS_A_HOOK_MAX = __LAWS_A_HOOK_MAX - 1
};

enum laws_hook_kind {
	LAWS_HOOK_UNSPEC,
	LAWS_HOOK_TRACEPOINT,
	LAWS_HOOK_FTRACE,
	LAWS_HOOK_KRETPROBE,
	LAWS_HOOK_CALLBACK, /* a timer or tasklet function, recognised by its address */
};

#endif /* _UAPI_LAWS_H */
