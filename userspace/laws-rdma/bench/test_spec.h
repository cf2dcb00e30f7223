/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_TEST_SPEC_H
#define LAWS_RDMA_BENCH_TEST_SPEC_H

/* A test is one measurement. The client describes it to the servers, and every rank runs it. */
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/comm.h"

#define STRIDE_BLOCKS 2 /* the stride, in blocks: each gap is as long as a block */

enum test_kind {
	TEST_LOP,
	TEST_BARRIER,
	TEST_CHANNEL,
	TEST_SET_PATH, /* no test: a struct path_request follows, for all later tests */
};

enum pattern {
	PATTERN_PING_PONG, /* one message at a time, in alternate directions */
	PATTERN_STREAM,	   /* back-to-back messages from rank 0 */
	PATTERN_EXCHANGE,  /* both ends start a send and a receive, compute, then wait */
	NR_PATTERNS,
};

/* This is sent as 64-bit words, so the order of the fields and the enum values must not change. */
struct test_spec {
	uint64_t kind, rank, nr_ranks, busy_poll, max_sge;
	uint64_t bytes;
	uint64_t iterations, batches; /* iterations in a batch, and timed batches */
	uint64_t transport, inlined;  /* TEST_LOP */
	uint64_t ways;		      /* TEST_BARRIER */
	uint64_t design, pattern, block, miss_percent, compute_ns; /* TEST_CHANNEL */
};

/* The client's path, which both directions use, as with rdma_cm. It is sent as 64-bit words. */
struct path_request {
	uint64_t traffic_class, service_level, global;
};

/* All values are per message, or per exchange. */
struct channel_timing {
	double ns;
	double cpu_ns[2]; /* by rank */
	double compute_ns;
	double op_counts[NR_OP_COUNTERS];
};

/* Returns NULL if a server with @caps can safely run @test, or else a phrase that says why not. */
const char *test_spec_check(const struct test_spec *test, const struct adapter_caps *caps);

/* Only rank 0 gets results. The other ranks pass NULL for @series. */
void lop_test_run(struct comm *comm, const struct test_spec *test, struct lop_series *series);
double barrier_test_run(struct comm *comm, const struct test_spec *test);
struct channel_timing channel_test_run(struct comm *comm, const struct test_spec *test);

enum ibv_qp_type lop_qp_type(enum lop_transport transport);
bool lop_is_supported(const struct adapter_caps *caps, enum lop_transport transport, bool inlined,
		      uint64_t bytes);

#endif /* LAWS_RDMA_BENCH_TEST_SPEC_H */
