/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_TEST_SPEC_H
#define LAWS_RDMA_BENCH_TEST_SPEC_H

/* One measurement, which the client describes and every rank then takes part in. */
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/comm.h"

#define STRIDE_BLOCKS 2 /* strided data has a gap as long as each block */

enum test_kind {
	TEST_LOP,
	TEST_BARRIER,
	TEST_CHANNEL,
	NR_JOB_KINDS,
};

enum pattern {
	PATTERN_PING_PONG,
	PATTERN_STREAM,
	PATTERN_EXCHANGE, /* both ends start a send and a receive, compute, then wait */
	NR_PATTERNS,
};

/* On the wire, each is a word. */
struct test_spec {
	uint64_t kind, rank, size, busy_poll, max_sge;
	uint64_t bytes;
	uint64_t count, batches;     /* the repeats in a batch, and the batches that are timed */
	uint64_t transport, inlined; /* lop */
	uint64_t ways;		     /* barrier */
	uint64_t design, pattern, block, miss_percent, compute_ns; /* trial */
};

/* For one message, or one exchange. */
struct channel_test_result {
	double ns;
	double cpu_ns[2]; /* by rank */
	double compute_ns;
	double op_counts[NR_OP_COUNTERS];
};

/* NULL if a server that can do @can may safely run @job; or else what is wrong with it. */
const char *test_spec_check(const struct test_spec *test, const struct adapter_caps *caps);

/* Only rank 0 gets results. The others pass NULL for @series. */
void lop_test_run(struct comm *comm, const struct test_spec *test, struct lop_series *series);
double barrier_test_run(struct comm *comm, const struct test_spec *test);
struct channel_test_result channel_test_run(struct comm *comm, const struct test_spec *test);

enum ibv_qp_type lop_qp_type(enum lop_transport transport);
bool lop_is_supported(const struct adapter_caps *caps, enum lop_transport transport, bool inlined,
		      uint64_t bytes);

#endif /* LAWS_RDMA_BENCH_TEST_SPEC_H */
