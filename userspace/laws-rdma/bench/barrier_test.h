/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_BARRIER_TEST_H
#define LAWS_RDMA_BENCH_BARRIER_TEST_H

/* The barrier of model/barrier_model.h, built on RDMA writes. Every rank calls each function. */
#include "laws-rdma/transport/comm.h"

struct barrier;

struct barrier *barrier_open(struct comm *comm, unsigned int ways);
void barrier_wait(struct barrier *barrier);
void barrier_close(struct barrier *barrier);

#endif /* LAWS_RDMA_BENCH_BARRIER_TEST_H */
