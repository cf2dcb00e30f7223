/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BASE_OP_COUNTERS_H
#define LAWS_RDMA_BASE_OP_COUNTERS_H

/* The operations that are counted during a channel test, to show what each design really does. */
enum op_counter {
	OP_WRITES,
	OP_READS,
	OP_SENDS,
	OP_COPIED_BYTES,
	OP_REGISTRATIONS,
	NR_OP_COUNTERS,
};

#endif /* LAWS_RDMA_BASE_OP_COUNTERS_H */
