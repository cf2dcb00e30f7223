/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_GUESS_H
#define LAWS_COLLECT_GUESS_H

/* A ledger without the module: busy time from procfs, split by samples, and bytes from the links. */
#include "collect/sampler.h"

/* Zero it to begin. */
struct guess {
	uint64_t epoch;
	struct guessed_cpu *cpus;
	size_t nr_cpus;
	struct snapshot last; /* its time, and every link */
	uint64_t watched_ns;
};

/* @snapshot has just had sampler_read(). */
enum status guess_ledger(struct guess *guess, const struct sampler *sampler,
			 struct snapshot *snapshot, struct error *error);
void guess_free(struct guess *guess);

#endif /* LAWS_COLLECT_GUESS_H */
