/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_RING_H
#define LAWS_COLLECT_SAMPLER_RING_H

/* A perf event that samples one CPU, and the ring buffer that delivers its samples. */
#include "util/base.h"

#define THIS_THREAD (-1) /* pass this instead of a CPU number */

struct ring {
	int fd;
	struct perf_event_mmap_page *page;
	size_t size; /* of the data area, in bytes */
};

struct stack_sample {
	uint32_t pid;
	bool in_user;
	uint64_t address;
	const uint64_t *stack; /* the kernel stack, innermost frame first */
	size_t depth;
};

typedef void sample_handler(void *data, const struct stack_sample *sample);

/* Returns 0 or an errno. @period is in cycles or nanoseconds. The event starts disabled. */
int ring_open(struct ring *ring, int cpu, bool cycles, uint64_t period);
void ring_enable(const struct ring *ring, bool on);
void ring_set_period(const struct ring *ring, uint64_t period);
/* How long the event has counted for, or 0 if that cannot be read. */
uint64_t ring_running_ns(const struct ring *ring);
void ring_drain(const struct ring *ring, sample_handler *handle, void *data);
void ring_close(struct ring *ring);

#endif /* LAWS_COLLECT_SAMPLER_RING_H */
