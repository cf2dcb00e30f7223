// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/work.h"

const struct label part_labels[NR_PARTS] = {
	[PART_UNCLASSIFIED] = { "unclassified", "unclassified" },
	[PART_COPY] = { "copy", "copy" },
	[PART_PAGES] = { "pages", "page allocation" },
	[PART_CHECKSUM] = { "checksum", "checksum" },
	[PART_SEGMENTATION] = { "segmentation", "segmentation and aggregation" },
	[PART_PROTOCOL] = { "protocol", "protocol" },
	[PART_FILTERING] = { "filtering", "filtering and routing" },
	[PART_DRIVER] = { "driver", "driver" },
	[PART_WAKEUPS] = { "wakeups", "wake-ups" },
	[PART_CRYPTO] = { "crypto", "crypto" },
	[PART_RDMA] = { "rdma", "RDMA" },
	[PART_SYSCALL] = { "syscall", "system call entry" },
	[PART_EPOLL] = { "epoll", "epoll" },
	[PART_FILE_COPY] = { "file_copy", "file copies" },
	[PART_SPLICE] = { "splice", "sendfile and splice" },
	[PART_TLS_LIBRARY] = { "tls_library", "TLS libraries" },
	[PART_COMPRESSION] = { "compression", "compression" },
	[PART_MEASURING] = { "measuring", "measuring" },
	[PART_HIDDEN_CODE] = { "hidden_code", "unidentified user code" },
	[PART_OPAQUE_CODE] = { "opaque_code", "user code without symbols" },
};

const struct label subpart_labels[NR_SUBPARTS] = {
	[SUBPART_IOMMU] = { "iommu", "IOMMU" },
	[SUBPART_LOCKS] = { "locks", "lock contention" },
	[SUBPART_ZEROING] = { "zeroing", "zeroing pages" },
	[SUBPART_CONNTRACK] = { "conntrack", "connection tracking" },
};

const struct label unit_labels[NR_UNITS] = {
	[PER_UNKNOWN] = { NULL, "" },
	[PER_SEND] = { "send", "in send calls" },
	[PER_RECEIVE] = { "receive", "in receive calls" },
	[PER_CONNECTION] = { "connection", "for connections" },
	[PER_PACKET_OUT] = { "packet_out", "for packets sent" },
	[PER_FRAME_OUT] = { "frame_out", "for frames sent" },
	[PER_BUFFER_IN] = { "buffer_in", "for receive buffers" },
	[PER_FRAME_IN] = { "frame_in", "for frames received" },
	[PER_PACKET_IN] = { "packet_in", "for packets received" },
	[PER_INTERRUPT] = { "interrupt", "for interrupts" },
	[PER_ACK] = { "ack", "for acknowledgements" },
	[PER_BYTE] = { "byte", "for the payload" },
};

uint64_t *sample_count_of(struct work_count **samples, size_t *count, struct work work)
{
	struct work_count *entry = FIND(s, *samples, *count, is_same_work(s->work, work)) ?:
					   PUSH(*samples, *count);

	entry->work = work;
	return &entry->samples;
}

int task_sample_index(struct work work)
{
	static const enum laws_state states[] = { LAWS_STATE_APP,      LAWS_STATE_TCP_SEND,
						  LAWS_STATE_TCP_RECV, LAWS_STATE_TCP_CONN,
						  LAWS_STATE_NET_VIRT, LAWS_STATE_UDP_SEND,
						  LAWS_STATE_UDP_RECV };
	const enum laws_state *state = FIND(id, states, ARRAY_SIZE(states), *id == work.state);
	/* A state has either the parts of overhead or those of application time, so both start at 1. */
	int part = (int)work.part - (work.state == LAWS_STATE_APP ? PART_RDMA : 0);

	_Static_assert(NR_TASK_SAMPLES == ARRAY_SIZE(states) * PART_RDMA,
		       "one count for each part");
	_Static_assert(NR_PARTS <= 2 * PART_RDMA, "the parts of application time must fit");
	if (!state || work.part == PART_MEASURING)
		return -1;
	return (int)(state - states) * PART_RDMA + (part > 0 && part < PART_RDMA ? part : 0);
}

const char *sampling_problem(enum sampling sampling)
{
	switch (sampling) {
	case SAMPLING_DENIED:
		return "perf events are denied; run as root or with CAP_PERFMON (Debian's kernel.perf_event_paranoid=3 requires CAP_SYS_ADMIN), and in a container allow perf_event_open";
	case SAMPLING_NO_SYMBOLS:
		return "/proc/kallsyms hides the kernel's addresses; run as root or with CAP_SYSLOG, with kernel.kptr_restrict at 0 or 1";
	case SAMPLING_FAILED:
		return "perf events cannot be opened; check that the kernel supports them, and that each CPU can have one open file ('ulimit -n') and 132 KiB of locked memory ('ulimit -l', or LimitMEMLOCK= in a service)";
	default:
		return NULL;
	}
}
