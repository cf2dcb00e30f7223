/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_RAW_H
#define LAWS_RDMA_BENCH_RAW_H

/* Bare verbs between two registered buffers: what no design can beat. */
#include "laws-rdma/bench/job.h"

struct raw;

struct raw *raw_open(struct team *team, const struct job *job);
void raw_close(struct raw *raw);

/* @count round trips, or messages from rank 0's side in a stream. A read is a round trip. */
void raw_run(struct raw *raw, uint64_t count);
void raw_tally(const struct raw *raw, uint64_t *tallies);

#endif /* LAWS_RDMA_BENCH_RAW_H */
