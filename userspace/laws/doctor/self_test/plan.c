// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collect/host.h"
#include "laws/doctor/self_test/plan.h"

#define DEFAULT_DURATION_NS (40 * NS_PER_S)
#define MIN_DURATION_NS NS_PER_S
#define MAX_DURATION_NS (600 * NS_PER_S)
#define DEFAULT_ROUNDS 40 /* a longer test may have one for each second */

/* A round has six slices, so the load runs for about half of the time. */
#define SLICES_PER_DURATION 500
#define MIN_SLICE_NS (NS_PER_S / 250)

#define MIN_CHOSEN_CPUS 2

static int by_core(const void *left, const void *right)
{
	const struct candidate_cpu *x = left, *y = right;

	return ORDER(x->core, y->core) ?: ORDER(x->nr, y->nr);
}

static int idlest_first(const void *left, const void *right)
{
	const struct candidate_cpu *x = left, *y = right;

	return ORDER(y->idle_ns, x->idle_ns) ?: ORDER(x->nr, y->nr);
}

/*
 * Taking the idlest CPU from each of several equal groups spreads the load over the cores and the
 * sockets, where contention for a cache line costs most.
 */
static void spread_load(struct test_plan *plan, struct candidate_cpu *candidates, size_t count,
			size_t wanted)
{
	uint64_t most_idle_ns = 0;

	qsort(candidates, count, sizeof(*candidates), by_core);
	for (size_t group = 0; group < wanted; group++) {
		const struct candidate_cpu *best = &candidates[group * count / wanted];

		for (size_t i = group * count / wanted; i < (group + 1) * count / wanted; i++)
			if (candidates[i].idle_ns >= best->idle_ns)
				best = &candidates[i];
		*PUSH(plan->cpus, plan->nr_cpus) = best->nr;
		if (best->idle_ns >= most_idle_ns) {
			most_idle_ns = best->idle_ns;
			plan->cpus[plan->nr_cpus - 1] = plan->cpus[0];
			plan->cpus[0] = best->nr;
		}
	}
}

/*
 * The threads of a core slow each other down. So a core offers only its idlest allowed CPU, and
 * counts as busy if any of its CPUs is. Returns the number of @cores.
 */
static size_t one_per_core(struct candidate_cpu **cores, const struct candidate_cpu *cpus,
			   size_t count)
{
	size_t nr_cores = 0;

	for_each(cpu, cpus, count) {
		struct candidate_cpu core = *cpu;

		for_each(sibling, cpus, count) {
			if (sibling->core != cpu->core)
				continue;
			core.idle_ns = MIN(core.idle_ns, sibling->idle_ns);
			core.allowed &= !sibling->allowed || idlest_first(cpu, sibling) <= 0;
		}
		if (core.allowed)
			*PUSH(*cores, nr_cores) = core;
	}
	return nr_cores;
}

void test_plan_choose_cpus(struct test_plan *plan, const struct candidate_cpu *online, size_t count,
			   bool take_all)
{
	struct candidate_cpu *allowed = NULL, *cores = NULL;
	size_t nr_allowed = 0, nr_cores = one_per_core(&cores, online, count);

	for_each(cpu, online, count)
		if (cpu->allowed)
			*PUSH(allowed, nr_allowed) = *cpu;
	if (nr_cores >= MIN_CHOSEN_CPUS && !take_all) {
		size_t wanted = MIN(MAX(nr_allowed / 2, MIN_CHOSEN_CPUS), MAX_CHOSEN_CPUS);

		qsort(cores, nr_cores, sizeof(*cores), idlest_first);
		while (nr_cores > MIN_CHOSEN_CPUS &&
		       cores[nr_cores - 1].idle_ns < IDLE_SAMPLE_NS / 2)
			nr_cores--;
		spread_load(plan, cores, nr_cores, MIN(wanted, nr_cores));
	} else if (nr_allowed) {
		spread_load(plan, allowed, nr_allowed,
			    take_all ? nr_allowed : MIN(nr_allowed, MIN_CHOSEN_CPUS));
	}
	free(allowed);
	free(cores);
}

/* Fills @host with the CPUs that are online, and returns how idle each was, by its number. */
static uint64_t *observe_cpus(struct snapshot *host)
{
	uint64_t *idle_ns = must(calloc(MAX_CPUS, sizeof(*idle_ns)));

	for (int pass = 0; pass < 2; pass++) {
		struct cpu_time *times;
		size_t count = read_cpu_times("", &times);

		for_each(time, times, count) {
			if (time->nr >= MAX_CPUS)
				continue;
			idle_ns[time->nr] = delta(idle_ns[time->nr], time->idle_ns);
			if (pass)
				snapshot_add_cpu(host, time->nr)->core = time->nr;
		}
		free(times);
		if (!pass)
			nanosleep(&(struct timespec){ .tv_nsec = IDLE_SAMPLE_NS }, NULL);
	}
	read_cpus("", host);
	return idle_ns;
}

static enum status find_cpus(struct test_plan *plan, const struct cpu_list *named,
			     struct error *error)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
	struct candidate_cpu *candidates = NULL;
	struct snapshot host = {};
	uint64_t *idle_ns;
	size_t count = 0;

	if (sched_getaffinity(0, sizeof(allowed), allowed))
		return fail(
			error, STATUS_FAILED,
			"cannot find out which CPUs laws may use: %s; check that no sandbox blocks sched_getaffinity()",
			strerror(errno));
	for (unsigned int nr = 0; named->given && nr < MAX_CPUS; nr++)
		if (named->has[nr] && !CPU_ISSET_S(nr, sizeof(allowed), allowed))
			return fail(
				error, STATUS_USAGE,
				"--cpus names CPU %u, which is absent, offline, or outside this process's cpuset or affinity; 'taskset -cp $$' lists the CPUs that it may use",
				nr);

	idle_ns = observe_cpus(&host);
	for_each(cpu, host.cpus, host.nr_cpus) {
		bool may_load = named->given ?
					named->has[cpu->nr] :
					CPU_ISSET_S(cpu->nr, sizeof(allowed), allowed) &&
						!cpu->reserved && !cpu_is_isolated("", cpu->nr);

		*PUSH(candidates, count) = (struct candidate_cpu){ cpu->nr, cpu->core,
								   idle_ns[cpu->nr], may_load };
	}
	test_plan_choose_cpus(plan, candidates, count, named->given);
	free(candidates);
	plan->nr_online = host.nr_cpus;
	free(idle_ns);
	snapshot_free(&host);
	if (!plan->nr_cpus)
		return fail(
			error, STATUS_USAGE,
			"every CPU that laws may use here is isolated or reserved; run it on other CPUs, or name the CPUs to load with --cpus");
	return STATUS_OK;
}

enum status test_plan_make(struct test_plan *plan, const struct cpu_list *named,
			   int64_t duration_ns, struct error *error)
{
	*plan = (struct test_plan){ .duration_ns = duration_ns ?: DEFAULT_DURATION_NS };
	if (plan->duration_ns < MIN_DURATION_NS || plan->duration_ns > MAX_DURATION_NS)
		return fail(
			error, STATUS_USAGE,
			"a self-test lasts from 1 second to 10 minutes; give -d a time in that range");
	plan->slice_ns = MAX(MIN(plan->duration_ns, DEFAULT_DURATION_NS) / SLICES_PER_DURATION,
			     MIN_SLICE_NS);
	plan->max_rounds = MAX(DEFAULT_ROUNDS, plan->duration_ns / NS_PER_S);
	return find_cpus(plan, named, error);
}

struct sentence test_plan_describe(const struct test_plan *plan)
{
	struct sentence where = format_text("CPU %u busy", plan->cpus[0]);

	if (plan->nr_cpus > 1)
		APPEND(where.text, ", and at times %zu of the %zu CPUs", plan->nr_cpus,
		       plan->nr_online);
	return format_text(
		"the self-test takes up to %s. Its TCP and UDP traffic on 127.0.0.1 keeps %s. It starts and stops measuring up to %zu times, which briefly interrupts every CPU. While it measures, the host's own traffic is slowed as under 'laws --budget 100'. Ctrl-C stops it.",
		format_duration((double)plan->duration_ns / NS_PER_S).text, where.text,
		plan->max_rounds);
}
