/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_RAW_VERBS_H
#define LAWS_RDMA_BENCH_RAW_VERBS_H

/* Raw verbs between two registered buffers: the baseline for the channel designs. */
#include "laws-rdma/bench/test_spec.h"

struct raw;

struct raw *raw_open(struct comm *comm, const struct test_spec *test);
void raw_close(struct raw *raw);

/* Runs @count round trips, or streams @count messages from rank 0. A read is one round trip. */
void raw_run(struct raw *raw, uint64_t count);

/* NR_OP_COUNTERS counts of what this end has done. */
const uint64_t *raw_op_counts(const struct raw *raw);

#endif /* LAWS_RDMA_BENCH_RAW_VERBS_H */
