/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SAMPLER_H
#define LAWS_COLLECT_SAMPLER_SAMPLER_H

/* Samples every CPU's kernel stack, and counts the samples by the work that they were doing. */
#include "snapshot/snapshot.h"

struct sampler;

/*
 * Takes about @wanted samples a second over all CPUs, within limits for each. Isolated CPUs are left
 * in peace unless @everywhere. If it cannot sample, its readings say why. It begins paused.
 */
struct sampler *sampler_open(double wanted, bool everywhere);

/* These do nothing with NULL. */
void sampler_pause(struct sampler *sampler, bool paused);
void sampler_read(struct sampler *sampler, struct snapshot *snapshot);
void sampler_close(struct sampler *sampler);

/* A CPU's samples in each state, as of the last reading; NULL if it is not sampled. */
const uint64_t *sampler_states(const struct sampler *sampler, unsigned int cpu);

#endif /* LAWS_COLLECT_SAMPLER_SAMPLER_H */
