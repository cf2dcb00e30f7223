/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_BARRIER_MODEL_H
#define LAWS_RDMA_MODEL_BARRIER_MODEL_H

/*
 * The schedule and predicted time of an n-way dissemination barrier. In round r, rank k signals
 * rank k + i (n + 1)^r, modulo the number of ranks, for i from 1 to n. It then waits for the ranks
 * that signal it. Distances of a full circle or more carry no new information and are skipped, so a
 * rank signals any other rank at most once per barrier.
 */
#include "laws-rdma/model/lop_fit.h"

unsigned int barrier_rounds(unsigned int ranks, unsigned int ways);

/* In one round, a rank signals the ranks at distances of 1, 2, ... @signals times @step. */
struct barrier_round {
	unsigned int step, signals;
};

struct barrier_round barrier_round(unsigned int ranks, unsigned int ways, unsigned int round);

/* These assume that each rank has its own CPU and adapter, like the ones that @fit describes. */
double barrier_predict_ns(const struct lop_fit *fit, unsigned int ranks, unsigned int ways);
unsigned int barrier_best_ways(const struct lop_fit *fit, unsigned int ranks);

#endif /* LAWS_RDMA_MODEL_BARRIER_MODEL_H */
