// SPDX-License-Identifier: GPL-2.0-only
#include "laws-rdma/model/barrier_model.h"

unsigned int barrier_rounds(unsigned int ranks, unsigned int ways)
{
	unsigned int rounds = 0;

	for (uint64_t reached = 1; reached < ranks; reached *= ways + 1)
		rounds++;
	return rounds;
}

struct barrier_round barrier_round(unsigned int ranks, unsigned int ways, unsigned int round)
{
	unsigned int step = 1;

	while (round--)
		step *= ways + 1;
	return (struct barrier_round){ step, min_u64(ways, (ranks - 1) / step) };
}

/* A round ends when its last signal has been posted and has arrived. */
double barrier_predict_ns(const struct lop_fit *fit, unsigned int ranks, unsigned int ways)
{
	double ns = 0;

	for (unsigned int round = 0; round < barrier_rounds(ranks, ways); round++) {
		unsigned int signals = barrier_round(ranks, ways, round).signals;
		struct lop_point point = lop_predict(fit, signals);

		ns += point.peers * point.send + lop_latency(point, fit->fitted_one);
	}
	return ns;
}

unsigned int barrier_best_ways(const struct lop_fit *fit, unsigned int ranks)
{
	unsigned int best = 1;

	for (unsigned int ways = 2; ways < ranks; ways++)
		if (barrier_predict_ns(fit, ranks, ways) < barrier_predict_ns(fit, ranks, best))
			best = ways;
	return best;
}
