/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CPU_RINGS_H
#define LAWS_COLLECT_SAMPLER_CPU_RINGS_H

/* Keeps a perf event open on each online CPU, as CPUs come and go. */
#include "collect/sampler/attribution.h"
#include "collect/sampler/ring.h"
#include "snapshot/snapshot.h"

/*
 * A fixed period could synchronise with a server's requests and bias the samples, so it is
 * randomised after about this many samples.
 */
#define SAMPLES_PER_PERIOD 80

struct cpu_ring {
	unsigned int nr;
	struct cpu_ring *next;
	bool stopped; /* its event no longer runs */
	struct ring ring;
	uint64_t taken; /* all of its samples; whoever drains it counts them */
	uint64_t taken_at_period,
		taken_at_check; /* when its period was set, and at the last update */
	uint64_t running_ns;	/* at the last update that found no new samples */

	struct attribution attribution;
	uint64_t states[MAX_STATES], last_read[MAX_STATES]; /* sample counts */
};

/* Set the first five members, and zero the rest. */
struct cpu_rings {
	const char *root; /* of sysfs; "" except in tests */
	bool cycles;
	double rate;	 /* samples a second on each CPU */
	bool everywhere; /* isolated CPUs are sampled too */
	unsigned short seed[3];

	bool enabled;
	char online[16384]; /* the list of CPUs whose rings have been opened */
	/* A CPU's entry stays where it is until cpu_rings_close(), even while it is offline. */
	struct cpu_ring *by_number[MAX_CPUS], *first;
};

/* Returns 0, or an errno if any online CPU cannot be sampled. The events start disabled. */
int cpu_rings_open(struct cpu_rings *rings);
void cpu_rings_enable(struct cpu_rings *rings, bool on);

/*
 * Varies the periods, and opens the rings of CPUs that have come online. Call it after draining,
 * and only if the events have been enabled at some time since the last call.
 */
void cpu_rings_update(struct cpu_rings *rings);
void cpu_rings_close(struct cpu_rings *rings);

#endif /* LAWS_COLLECT_SAMPLER_CPU_RINGS_H */
