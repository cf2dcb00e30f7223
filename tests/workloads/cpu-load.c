// SPDX-License-Identifier: GPL-2.0-only
/*
 * cpu-load PERCENT PERIOD_MS [PERIODS]
 *
 * Keeps every CPU busy for PERCENT of each period, of which there are 100 by default. The busy
 * spells are staggered, so that a guest needs fewer real cores than it has CPUs. Prints "ready"
 * once the load is steady.
 */
#include <sched.h>

#include "workload.h"

static long long begun, periods, period_ns, busy_ns, cpus;

static void sleep_until(long long ns)
{
	struct timespec wake = { ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
}

static void *run(void *number)
{
	long cpu = *(long *)number;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set));
	for (long long i = 0, spent = 0; i < periods; i++) {
		long long from, now;

		sleep_until(begun + i * period_ns + cpu * (period_ns - busy_ns) / (cpus + 1));
		/* If one busy spell overruns, the next is shortened. */
		for (now = from = now_ns(); spent + now - from < (i + 1) * busy_ns; now = now_ns())
			for (volatile int spin = 0; spin < 5000; spin++)
				;
		spent += now - from;
		if (i == 1 && cpu == cpus - 1)
			dprintf(STDOUT_FILENO, "ready\n");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t threads[CPU_SETSIZE];
	static long numbers[CPU_SETSIZE];

	periods = number_arg(argc, argv, 3, 100);
	period_ns = number_arg(argc, argv, 2, 100) * 1000000;
	busy_ns = number_arg(argc, argv, 1, 30) * period_ns / 100;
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
