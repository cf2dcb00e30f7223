// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "collect/host.h"
#include "collect/sampler/cpu_rings.h"
#include "collect/sysfs.h"

#define NOMINAL_HZ 3e9 /* the CPU frequency assumed when a period is in cycles */

static uint64_t random_period(struct cpu_rings *r)
{
	double second = r->cycles ? NOMINAL_HZ : NS_PER_S;

	return (uint64_t)(second / r->rate * (0.8 + 0.4 * erand48(r->seed)));
}

/* A stopped event is kept until it has a successor, in case it only lacked a free counter. */
static int open_cpu(struct cpu_rings *r, unsigned int nr)
{
	struct cpu_ring *cpu = r->by_number[nr];
	struct ring ring;
	int err = ring_open(&ring, (int)nr, r->cycles, random_period(r));

	if (err)
		return err;
	if (cpu) {
		ring_close(&cpu->ring);
	} else {
		cpu = must(calloc(1, sizeof(*cpu)));
		cpu->nr = nr;
		cpu->next = r->first;
		r->first = cpu;
		/* sampler_states() reads this without the sampler's mutex. */
		__atomic_store_n(&r->by_number[nr], cpu, __ATOMIC_RELEASE);
	}
	cpu->ring = ring;
	cpu->stopped = false;
	cpu->running_ns = 0;
	if (r->enabled)
		ring_enable(&ring, true);
	return 0;
}

/* Returns 0 or the first errno. A CPU that failed is tried again when the online CPUs change. */
static int open_online_cpus(struct cpu_rings *r)
{
	char online[sizeof(r->online)];
	int first_err = 0;

	read_line(online, sizeof(online), "%s/sys/devices/system/cpu/online", r->root);
	if (!strcmp(online, r->online))
		return 0;
	memcpy(r->online, online, sizeof(online));
	for (unsigned int nr = 0; nr < MAX_CPUS && count_cpus(online, nr, MAX_CPUS); nr++) {
		int err;

		if (!count_cpus(online, nr, nr) ||
		    (r->by_number[nr] && !r->by_number[nr]->stopped) ||
		    (!r->everywhere && cpu_is_isolated(r->root, nr)))
			continue;
		err = open_cpu(r, nr);
		if (err == ENODEV) /* it is on its way online or offline, so look again next time */
			*r->online = '\0';
		else
			first_err = first_err ?: err;
	}
	return first_err;
}

int cpu_rings_open(struct cpu_rings *r)
{
	int err = open_online_cpus(r) ?: r->first ? 0 : ENODEV;

	if (err)
		cpu_rings_close(r);
	return err;
}

void cpu_rings_enable(struct cpu_rings *r, bool on)
{
	r->enabled = on;
	for (struct cpu_ring *cpu = r->first; cpu; cpu = cpu->next)
		ring_enable(&cpu->ring, on);
}

/* When a CPU goes offline, the kernel stops its event for good, even if the CPU comes back. */
static bool has_stopped(struct cpu_ring *cpu)
{
	uint64_t before = cpu->running_ns;

	if (cpu->taken != cpu->taken_at_check) {
		cpu->taken_at_check = cpu->taken;
		return false;
	}
	cpu->running_ns = ring_running_ns(&cpu->ring);
	return cpu->running_ns == before;
}

void cpu_rings_update(struct cpu_rings *r)
{
	for (struct cpu_ring *cpu = r->first; cpu; cpu = cpu->next) {
		bool stopped = has_stopped(cpu);

		if (stopped && !cpu->stopped)
			*r->online = '\0';
		cpu->stopped = stopped;
		/*
		 * Setting the period discards the count towards the next sample. An idle CPU counts no
		 * cycles, so a lightly loaded one would never be sampled if this went by time.
		 */
		if (cpu->taken - cpu->taken_at_period >= SAMPLES_PER_PERIOD / 2) {
			ring_set_period(&cpu->ring, random_period(r));
			cpu->taken_at_period = cpu->taken;
		}
	}
	open_online_cpus(r);
}

void cpu_rings_close(struct cpu_rings *r)
{
	while (r->first) {
		struct cpu_ring *cpu = r->first;

		r->first = cpu->next;
		r->by_number[cpu->nr] = NULL;
		ring_close(&cpu->ring);
		free(cpu);
	}
	*r->online = '\0';
}
