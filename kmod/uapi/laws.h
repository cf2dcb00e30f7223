/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The generic netlink protocol of laws.ko.
 *
 * The family exists in the initial network namespace only, and every command needs CAP_NET_ADMIN
 * and the initial pid namespace. A client sends WATCH, dumps GET_COUNTERS twice, and subtracts.
 *
 * LAWS_CMD_WATCH
 *	Request: DETAIL (optional; LAWS_DETAIL_HOST by default). RDMA may be asked for at any
 *	time, and is counted whenever laws_rdma.ko is loaded.
 *	Hooks are attached and counters run while any socket holds a watch. They are running by
 *	the time of the acknowledgement. A socket holds one watch however often it asks, until
 *	it sends UNWATCH or closes.
 *	Errors: EOPNOTSUPP (unknown detail), EUSERS (LAWS_MAX_WATCHES reached), ENOMEM, or
 *	whatever keeps a required hook from working, which GET_INFO then names. After an error
 *	the socket holds no watch. Ask again before each reading: that checks the hooks anew.
 *
 * LAWS_CMD_UNWATCH
 *	Ends this socket's watch, if it has one. If it was the last, the hooks are gone by the
 *	time of the acknowledgement.
 *
 *	Those two are served in order by a thread, so the acknowledgement comes after send() has
 *	returned; wait for it. While LAWS_MAX_REQUESTS are waiting, another gets EBUSY and changes
 *	nothing. The other commands never wait for that thread.
 *
 * LAWS_CMD_GET_INFO
 *	Reply: EPOCH, WATCHES, a STATE {ID, NAME, CLASS} for each state, and a HOOK for each hook.
 *	The RDMA states appear, here and in dumps, once laws_rdma.ko has been loaded.
 *
 * LAWS_CMD_GET_COUNTERS (dump only)
 *	First message: EPOCH, TIME_NS, WATCHED_NS, ATTACH_NS, DETAIL (what is being counted now),
 *	and COUNTERS (those marked "host").
 *	Then one message for each CPU that has ever been watched: CPU, WATCHED_NS and its counts.
 *	Those are COUNTERS (the others), TX_SIZES, RX_SIZES, and for each state a
 *	STATE {ID, TIME_NS, SELF_NS, LOCAL_NS, LOCAL_SELF_NS}.
 *	Then one message for each RDMA device seen since the load, with only RDMA_DEVICE.
 *	Then, if this socket's watch has LAWS_DETAIL_OWNERS, one for each row: ROW and its counts.
 *	A row leaves out the states, counters and sizes that are all zero.
 *	A dump is one snapshot, taken before its first message, so it is never torn.
 *
 * Every time and counter is a cumulative u64 that never falls while EPOCH stays the same.
 * On each CPU the states' TIME_NS add up to that CPU's WATCHED_NS. The two come from different
 * clocks, so they drift apart by as much as NTP slews: parts per million.
 *
 * Rows: whatever a CPU counts is also counted in exactly one row that is not a device's, for as
 * long as some watch has LAWS_DETAIL_OWNERS. A row starts from zero, and its ID is never used
 * again. To make room, the row of a process that has ended, or of a cgroup or device that has been
 * removed, is added to its HEIR and dropped. So to subtract two dumps, first add each row that the
 * later one lacks to its heir in the earlier one. If the OVERFLOW row's ID has changed, the rows
 * began again.
 *
 * Growth: numbers are never reused and meanings never change. Replies may gain attributes,
 * counters, states and hooks, and dumps may gain messages (known by an attribute of their own, and
 * without CPU or EPOCH): skip what you do not know, and place a new state by its CLASS. What a
 * module does not send is unknown, not zero. Requests are strict: an unknown attribute is EINVAL.
 */
#ifndef _UAPI_LAWS_H
#define _UAPI_LAWS_H

#define LAWS_GENL_NAME "laws"
#define LAWS_GENL_VERSION 1

#define LAWS_MAX_WATCHES 64
#define LAWS_MAX_REQUESTS 256
#define LAWS_NAME_SIZE 48 /* of any state's or hook's name, with its NUL */

enum laws_cmd {
	LAWS_CMD_UNSPEC,
	LAWS_CMD_WATCH,
	LAWS_CMD_UNWATCH,
	LAWS_CMD_GET_INFO,
	LAWS_CMD_GET_COUNTERS,
};

#define LAWS_DETAIL_HOST 0x1   /* per-CPU totals; part of every watch */
#define LAWS_DETAIL_RDMA 0x2   /* the RDMA states and devices */
#define LAWS_DETAIL_OWNERS 0x4 /* rows for processes, cgroups and network devices */

/* A histogram is u64[LAWS_SIZES]. Element i counts sizes under 2^i bytes and at least half that. */
#define LAWS_SIZES 33
#define LAWS_ROW_NAME_SIZE 256

#define LAWS_MAX_RDMA_DEVICES 256 /* names; further ones share the row with ID 0 */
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
	LAWS_A_TX_SIZES,    /* histogram: TCP send calls by what they returned; an error is 0 */
	LAWS_A_RX_SIZES,    /* the same for receive calls */
	LAWS_A_ROW,	    /* nest of enum laws_row_attr */
	LAWS_A_ATTACH_NS,   /* u64: CPU time spent on attaching and detaching hooks */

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
	LAWS_A_STATE_SELF_NS,	    /* u64: the hooks' own part of TIME_NS, an estimate */
	LAWS_A_STATE_LOCAL_NS,	    /* u64: local traffic's part of TIME_NS */
	LAWS_A_STATE_LOCAL_SELF_NS, /* u64: local traffic's part of SELF_NS */

	__LAWS_A_STATE_MAX,
	LAWS_A_STATE_MAX = __LAWS_A_STATE_MAX - 1
};

enum laws_class {
	LAWS_CLASS_IDLE,
	LAWS_CLASS_APP,	     /* counts as a */
	LAWS_CLASS_OVERHEAD, /* counts as o */
};

enum laws_state {
	LAWS_STATE_UNSPEC,
	LAWS_STATE_IDLE,      /* the idle task */
	LAWS_STATE_APP,	      /* user tasks, outside the states below */
	LAWS_STATE_KERNEL,    /* other kernel threads, softirqs and interrupts */
	LAWS_STATE_TCP_SEND,  /* send calls and sendfile */
	LAWS_STATE_TCP_RECV,  /* receive calls */
	LAWS_STATE_TCP_CONN,  /* connect, accept, shutdown, close */
	LAWS_STATE_NET_RX,    /* NAPI, for every protocol */
	LAWS_STATE_NET_TX,    /* NET_TX, TCP's timers and small queues */
	LAWS_STATE_NET_IRQ,   /* interrupt handlers that schedule NAPI */
	LAWS_STATE_NET_VIRT,  /* vhost-net's threads, and reads and writes of tun and tap devices */
	LAWS_STATE_RDMA_POST, /* posting work requests */
	LAWS_STATE_RDMA_CQ,   /* polling completions, with the callbacks of kernel users */
	LAWS_STATE_RDMA_MR,   /* registering and deregistering user memory */
	LAWS_STATE_RDMA_CTL,  /* other verbs and connection manager calls */
	LAWS_STATE_RDMA_SOFT, /* the protocol work of Soft-RoCE and software iWARP */

	__LAWS_STATE_MAX,
	LAWS_STATE_MAX = __LAWS_STATE_MAX - 1
};

enum laws_counter {
	LAWS_C_UNSPEC,
	LAWS_C_PAD,
	LAWS_C_TCP_TX_BYTES,	   /* accepted by send calls; counted when the call returns */
	LAWS_C_TCP_TX_LOCAL_BYTES, /* the part of those whose other end is a socket on this host */
	LAWS_C_TCP_RX_BYTES,	   /* consumed by receive calls; peeks consume nothing */
	LAWS_C_TCP_RX_LOCAL_BYTES, /* the local part of those */
	LAWS_C_TCP_TX_CALLS,	   /* send calls that returned */
	LAWS_C_TCP_RX_CALLS,	   /* receive calls that returned */
	LAWS_C_TCP_EMPTY_CALLS,	   /* those of either kind that returned an error or 0 */
	LAWS_C_TCP_CONNECTS,	   /* connections established from this host */
	LAWS_C_TCP_ACCEPTS,	   /* connections established to this host */
	LAWS_C_RX_PACKETS,	   /* packets entering the stack, after GRO; twice if bridged */
	LAWS_C_LOST_TASKS,	   /* calls forgotten at a task switch: the table was full */
	LAWS_C_LOST_EXITS,	   /* calls still open when their task began another */
	LAWS_C_LOST_PROBES,	   /* host: calls that a kretprobe missed, time and bytes */
	LAWS_C_UNSEEN_STEPS,	   /* buffers read and waits for room in calls not seen to begin */
	LAWS_C_NOT_TCP_NS,	   /* the part of NET_RX's time that went to other protocols */
	LAWS_C_SPIN_NS,		   /* the part of it that went to busy polls that found nothing */
	LAWS_C_RDMA_TX_BYTES,	   /* as LAWS_R_TX_BYTES */
	LAWS_C_RDMA_RX_BYTES,	   /* as LAWS_R_RX_BYTES */

	/* These count only with LAWS_DETAIL_OWNERS. */
	LAWS_C_VIRT_TX_BYTES, /* of frames that came from behind a tun or tap device */
	LAWS_C_VIRT_RX_BYTES, /* of frames that were queued for one */
	LAWS_C_PACKETS,	      /* segments received and packets queued, for sharing out time */
	LAWS_C_LOCAL_PACKETS, /* the same for local traffic, which that leaves out */
	LAWS_C_ROWLESS,	      /* switches to a process that the table had no room for */

	__LAWS_C_MAX,
	LAWS_C_MAX = __LAWS_C_MAX - 1
};

enum laws_rdma_attr {
	LAWS_A_RDMA_UNSPEC,
	LAWS_A_RDMA_PAD,
	LAWS_A_RDMA_ID,	      /* u32: the same for a name for as long as EPOCH is */
	LAWS_A_RDMA_NAME,     /* string */
	LAWS_A_RDMA_COUNTERS, /* nest of u64, typed by enum laws_rdma_counter */
	LAWS_A_RDMA_SIZES,    /* histogram of messages */

	__LAWS_A_RDMA_MAX,
	LAWS_A_RDMA_MAX = __LAWS_A_RDMA_MAX - 1
};

/* What passes through the kernel, apart from management datagrams and IP over InfiniBand. */
enum laws_rdma_counter {
	LAWS_R_UNSPEC,
	LAWS_R_PAD,
	LAWS_R_TX_BYTES, /* of sends and writes, when they are posted */
	LAWS_R_RX_BYTES, /* of reads and atomics when posted, and of receives when polled */
	LAWS_R_SENDS,	 /* work requests, by opcode */
	LAWS_R_WRITES,
	LAWS_R_READS,
	LAWS_R_ATOMICS,
	LAWS_R_OTHER_REQUESTS, /* such as fast registration and invalidation */
	LAWS_R_RECV_POSTS,
	LAWS_R_FAILED_POSTS, /* calls that refused a request; it and those after it still count */
	LAWS_R_DOORBELLS,    /* posts from user space that show the kernel no request */
	LAWS_R_COMPLETIONS,
	LAWS_R_RECEIVES,    /* the successful receives among them */
	LAWS_R_USER_EVENTS, /* completion events for user space */
	LAWS_R_REGS,	    /* of user memory, successful */
	LAWS_R_REG_BYTES,   /* that they pinned: none for on-demand paging */
	LAWS_R_REG_NS,	    /* elapsed in those calls, asleep or not */
	LAWS_R_DEREGS,	    /* of any memory region */

	__LAWS_R_MAX,
	LAWS_R_MAX = __LAWS_R_MAX - 1
};

enum laws_row_attr {
	LAWS_A_ROW_UNSPEC,
	LAWS_A_ROW_PAD,
	LAWS_A_ROW_ID,	     /* u64 */
	LAWS_A_ROW_KIND,     /* u32: enum laws_row_kind */
	LAWS_A_ROW_HEIR,     /* u64: a row's ID, which is lower; absent if this row never goes */
	LAWS_A_ROW_NAME,     /* string: a process's, or the last part of a cgroup's path */
	LAWS_A_ROW_PID,	     /* u32 */
	LAWS_A_ROW_START_NS, /* u64: CLOCK_MONOTONIC when the process began */
	LAWS_A_ROW_IFINDEX,  /* u32 */

	__LAWS_A_ROW_MAX,
	LAWS_A_ROW_MAX = __LAWS_A_ROW_MAX - 1
};

enum laws_row_kind {
	LAWS_ROW_UNSPEC,
	/* A process while in one cgroup, which is its heir. PID 0 is the kernel's pools of threads. */
	LAWS_ROW_PROCESS,
	/* What of a v2 cgroup has no row of its own. Its heir is its parent; the root has none. */
	LAWS_ROW_CGROUP,
	LAWS_ROW_OVERFLOW, /* what there was no room for; stands in for a cgroup as an heir */
	LAWS_ROW_UNOWNED,  /* idle time, forwarded and non-TCP packets, and host-wide counters */
	LAWS_ROW_SHARED,   /* softirq and NIC interrupt time that showed no owner */

	/* These count TCP calls and softirq time a second time, by the device of the route. */
	LAWS_ROW_DEVICE,	  /* in the initial namespace; every loopback device is its lo */
	LAWS_ROW_NAMESPACES,	  /* the other devices of other namespaces */
	LAWS_ROW_DEVICE_OVERFLOW, /* removed devices, and those that there was no room for */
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
