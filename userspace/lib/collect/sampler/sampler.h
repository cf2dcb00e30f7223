/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SAMPLER_H
#define LAWS_COLLECT_SAMPLER_SAMPLER_H

/* Samples every CPU's kernel stack, and counts the samples by the work that they were doing. */
#include "snapshot/snapshot.h"

struct sampler;

/*
 * Aims for @wanted samples a second over all CPUs, within a minimum and a maximum for each
 * CPU. Isolated CPUs are not sampled unless @everywhere is set. The sampler starts paused.
 *
 * This never fails: if sampling is impossible, sampler_read() puts the reason in the
 * snapshot.
 */
struct sampler *sampler_open(double wanted, bool everywhere);

/* These do nothing if @sampler is NULL. Read after the module, so that its rows get samples. */
void sampler_pause(struct sampler *sampler, bool paused);
void sampler_read(struct sampler *sampler, struct snapshot *snapshot);
void sampler_close(struct sampler *sampler);

/* A CPU's sample count in each state at the last sampler_read(), or NULL if it is not sampled. */
const uint64_t *sampler_states(const struct sampler *sampler, unsigned int nr);

#endif /* LAWS_COLLECT_SAMPLER_SAMPLER_H */
