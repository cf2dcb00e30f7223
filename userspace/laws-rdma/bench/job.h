/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_JOB_H
#define LAWS_RDMA_BENCH_JOB_H

/* One measurement, which the client describes and every rank then takes part in. */
#include "laws-rdma/transport/team.h"

#define MAX_MESSAGE ((uint64_t)4 << 20)
#define MAX_SMALL_MESSAGE 4096
#define MAX_ROUNDS 10000
#define MAX_COUNT 10000000
#define MAX_BATCHES 9
#define STRIDE_BLOCKS 2 /* strided data has a gap as long as each block */

enum job_kind {
	JOB_LOP,
	JOB_BARRIER,
	JOB_TRIAL,
	NR_JOB_KINDS,
};

enum pattern {
	PATTERN_PING_PONG,
	PATTERN_STREAM,
	PATTERN_EXCHANGE, /* both ends start a send and a receive, compute, then wait */
	NR_PATTERNS,
};

/* On the wire, each is a word. */
struct job {
	uint64_t kind, rank, size, spin, max_sge;
	uint64_t bytes;
	uint64_t count, batches;   /* the repeats in a batch, and the batches that are timed */
	uint64_t carrier, inlined; /* lop */
	uint64_t ways;		   /* barrier */
	uint64_t design, pattern, block, miss_percent, compute_ns; /* trial */
};

/* For one message, or one exchange. */
struct trial_result {
	double ns;
	double cpu_ns[2]; /* by rank */
	double compute_ns;
	double tallies[NR_TALLIES];
};

/* NULL if a server that can do @can may safely run @job; or else what is wrong with it. */
const char *job_problem(const struct job *job, const struct abilities *can);

/* Only rank 0 gets results. The others pass NULL for @series. */
void run_lop(struct team *team, const struct job *job, struct lop_series *series);
double run_barriers(struct team *team, const struct job *job);
struct trial_result run_trial(struct team *team, const struct job *job);

enum ibv_qp_type carrier_type(enum carrier carrier);
bool can_carry(const struct abilities *can, enum carrier carrier, bool inlined, uint64_t bytes);

#endif /* LAWS_RDMA_BENCH_JOB_H */
