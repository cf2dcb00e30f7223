/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SAMPLER_H
#define LAWS_COLLECT_SAMPLER_SAMPLER_H

/* Samples every CPU's kernel stack, and counts the samples by the work that they were doing. */
#include "snapshot/snapshot.h"

struct sampler;

/* The rate for each CPU that gives @wanted samples a second in all, within the usual limits. */
double sampler_rate(double wanted);

/*
 * Opens the perf events, which is the only step that needs CAP_PERFMON or CAP_SYS_ADMIN. They take
 * @rate samples a second on each CPU. Isolated CPUs are not sampled unless @everywhere is set.
 * A CPU that comes online later is sampled too, if the process still has that capability.
 *
 * This never fails: if sampling is impossible, sampler_read() puts the reason in the
 * snapshot.
 */
struct sampler *sampler_open(double rate, bool everywhere);

/* Reads the kernel's symbols and starts a thread. The sampler, which may be NULL, is then paused. */
void sampler_start(struct sampler *sampler);

/* These do nothing if @sampler is NULL. Read after the module, so that its rows get samples. */
void sampler_pause(struct sampler *sampler, bool paused);
void sampler_read(struct sampler *sampler, struct snapshot *snapshot);
void sampler_close(struct sampler *sampler);

/* A CPU's sample count in each state at the last sampler_read(), or NULL if it is not sampled. */
const uint64_t *sampler_states(const struct sampler *sampler, unsigned int nr);

#endif /* LAWS_COLLECT_SAMPLER_SAMPLER_H */
