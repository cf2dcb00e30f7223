/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_SAMPLED_SOURCE_H
#define LAWS_SOURCE_SAMPLED_SOURCE_H

/* A ledger without the module: busy time from procfs, split by samples, and bytes from the links. */
#include "collect/sampler/sampler.h"

/* Zero it to begin. */
struct sampled_source {
	uint64_t epoch;
	struct sampled_cpu *cpus;
	size_t nr_cpus;
	struct snapshot last; /* its time, and every link */
	uint64_t watched_ns;
};

/* @snapshot has just had sampler_read(). */
enum status sampled_source_read(struct sampled_source *guess, const struct sampler *sampler,
				struct snapshot *snapshot, struct error *error);
void sampled_source_free(struct sampled_source *guess);

#endif /* LAWS_SOURCE_SAMPLED_SOURCE_H */
