/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_BARRIER_H
#define LAWS_RDMA_BENCH_BARRIER_H

/* The barrier of model/barrier.h, over RDMA writes. The whole team calls each of these. */
#include "laws-rdma/transport/team.h"

struct barrier;

struct barrier *barrier_open(struct team *team, unsigned int ways);
void barrier_wait(struct barrier *barrier);
void barrier_close(struct barrier *barrier);

#endif /* LAWS_RDMA_BENCH_BARRIER_H */
