/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_BARRIER_MODEL_H
#define LAWS_RDMA_MODEL_BARRIER_MODEL_H

/*
 * The n-way dissemination barrier. In round r, rank k signals rank k + i (n + 1)^r, modulo the
 * number of ranks, for i from 1 to n, and waits for the ranks that signal it. Distances that
 * reach all the way round tell nobody anything new, and are left out. So a rank signals any
 * other at most once in a barrier.
 */
#include "laws-rdma/model/lop_fit.h"

unsigned int barrier_rounds(unsigned int ranks, unsigned int ways);

/* A round's signals go to the ranks at 1, 2, ... @signals times @step. */
struct barrier_round {
	unsigned int step, signals;
};

struct barrier_round barrier_round(unsigned int ranks, unsigned int ways, unsigned int round);

/* For ranks that each have a CPU and an adapter like those that @fit describes. */
double barrier_predict_ns(const struct lop_fit *fit, unsigned int ranks, unsigned int ways);
unsigned int barrier_best_ways(const struct lop_fit *fit, unsigned int ranks);

#endif /* LAWS_RDMA_MODEL_BARRIER_MODEL_H */
