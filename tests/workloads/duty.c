// SPDX-License-Identifier: GPL-2.0-only
/*
 * duty PERCENT SECONDS
 *
 * Keeps every CPU busy for PERCENT of the time. The CPUs take turns, so that a guest needs fewer
 * real cores than it has CPUs.
 */
#include <sched.h>

#include "workload.h"

#define PERIOD_NS 500000000LL

static long long begun, busy_ns, periods, cpus;

static void *run(void *number)
{
	long cpu = *(long *)number;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set));
	for (long long i = 0; i < periods; i++) {
		long long from = begun + i * PERIOD_NS + cpu * (PERIOD_NS - busy_ns) / cpus;
		struct timespec wake = { from / 1000000000, from % 1000000000 };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		for (from = now_ns(); now_ns() < from + busy_ns;)
			for (volatile int spin = 0; spin < 2000; spin++)
				;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t threads[CPU_SETSIZE];
	static long numbers[CPU_SETSIZE];

	busy_ns = number_arg(argc, argv, 1, 30) * PERIOD_NS / 100;
	periods = number_arg(argc, argv, 2, 5) * 1000000000 / PERIOD_NS;
	cpus = CHECK(sysconf(_SC_NPROCESSORS_ONLN));
	begun = now_ns();
	for (long cpu = 0; cpu < cpus; cpu++) {
		numbers[cpu] = cpu;
		threads[cpu] = start_thread(run, &numbers[cpu]);
	}
	for (long cpu = 0; cpu < cpus; cpu++)
		pthread_join(threads[cpu], NULL);
	return 0;
}
