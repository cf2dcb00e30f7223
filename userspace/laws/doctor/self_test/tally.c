// SPDX-License-Identifier: GPL-2.0-only
/* Compares two snapshots of the module with the load's counts, the clock and the scheduler. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "laws/doctor/self_test/round.h"
#include "snapshot/rows.h"

static const struct {
	enum laws_counter all, local;
} byte_counters[NR_BYTE_KINDS] = {
	[TCP_SENT] = { LAWS_C_TCP_TX_BYTES, LAWS_C_TCP_TX_LOCAL_BYTES },
	[TCP_RECEIVED] = { LAWS_C_TCP_RX_BYTES, LAWS_C_TCP_RX_LOCAL_BYTES },
	[UDP_SENT] = { LAWS_C_UDP_TX_BYTES, LAWS_C_UDP_TX_LOCAL_BYTES },
	[UDP_RECEIVED] = { LAWS_C_UDP_RX_BYTES, LAWS_C_UDP_RX_LOCAL_BYTES },
};

/* A process has a row for each cgroup that it has been in. Returns false if it has none. */
static bool sum_process(struct counts *sum, const struct snapshot *start,
			const struct snapshot *end, pid_t pid)
{
	struct counts *deltas = row_deltas(start, end);
	bool found = false;

	for (size_t i = 0; deltas && i < end->nr_rows; i++) {
		if (end->rows[i].kind == LAWS_ROW_PROCESS && end->rows[i].pid == (uint32_t)pid) {
			counts_add(sum, &deltas[i]);
			found = true;
		}
	}
	free(deltas);
	return found;
}

static struct counts cpu_delta(const struct snapshot *start, const struct snapshot *end,
			       unsigned int nr)
{
	struct counts counts = matching_cpu(end, nr)->counts;

	counts_subtract(&counts, &matching_cpu(start, nr)->counts);
	return counts;
}

static struct state_time all_states(const struct counts *counts)
{
	struct state_time sum = {};

	for_each(state, counts->state, MAX_STATES)
		state_time_add(&sum, *state);
	return sum;
}

static void tally_load(struct tally *tally, const struct reading *start, const struct reading *end,
		       pid_t pid)
{
	const struct snapshot *from = &start->snapshot, *to = &end->snapshot;
	struct counts own = {}, host = {};
	bool exact = true;

	tally->has_row = sum_process(&own, from, to, pid);
	tally->hooks_ns = (double)all_states(&own).self;
	for_each(cpu, to->cpus, to->nr_cpus) {
		struct counts counts = cpu_delta(from, to, cpu->nr);

		counts_add(&host, &counts);
	}
	for (enum byte_kind i = 0; i < NR_BYTE_KINDS; i++) {
		/* The first release of the module does not count UDP. */
		if (i >= UDP_SENT && !to->has_udp)
			break;
		tally->moved[i] = end->load_bytes[i] - start->load_bytes[i];
		tally->counted[i] = MIN(own.counter[byte_counters[i].all],
					host.counter[byte_counters[i].all]);
		tally->local[i] = own.counter[byte_counters[i].local];
		exact &= tally->counted[i] >= tally->moved[i];
	}
	/* While the table of processes is full, the load may have had to wait for its row. */
	if (!exact && host.counter[LAWS_C_ROWLESS])
		tally->has_row = false;
	tally->lost_events = to->lost_probes > from->lost_probes ||
			     host.counter[LAWS_C_LOST_TASKS] || host.counter[LAWS_C_LOST_EXITS];
}

/*
 * The module takes a CPU's states from the scheduler's clock, which NTP does not slew, and its
 * elapsed time from CLOCK_MONOTONIC. The states must add up to that time, and it must lie between
 * the shortest and the longest time that this program's own clock readings allow.
 */
static void tally_time(struct tally *tally, const struct reading *start, const struct reading *end,
		       const struct tally_scope *scope)
{
	const struct snapshot *from = &start->snapshot, *to = &end->snapshot;
	double shortest = (double)(end->before_ns - start->after_ns);
	double longest = (double)(end->after_ns - start->before_ns);
	double slew = (double)(end->slew_ns - start->slew_ns) /
		      (double)(end->after_ns - start->after_ns);

	for_each(cpu, scope->online, scope->nr_online) {
		struct counts counts = cpu_delta(from, to, cpu->nr);
		double watched = (double)delta(matching_cpu(from, cpu->nr)->watched_ns,
					       matching_cpu(to, cpu->nr)->watched_ns);
		double elapsed = fmin(fmax(watched, shortest), longest);
		double error = fmax(fabs((double)all_states(&counts).all - elapsed * (1 - slew)),
				    fabs(watched - elapsed)) /
			       elapsed;

		if (error > tally->time_error) {
			tally->time_error = error;
			tally->worst_cpu = cpu->nr;
		}
	}
}

/* Other work can only add to the busy time, so only a shortfall is an error. */
static double busy_error(const struct reading *start, const struct reading *end,
			 const struct test_plan *plan)
{
	double scheduled = (double)(end->load_cpu_ns - start->load_cpu_ns), busy = 0;

	for_each(nr, plan->cpus, plan->nr_cpus) {
		struct counts counts = cpu_delta(&start->snapshot, &end->snapshot, *nr);

		busy += (double)(all_states(&counts).all - counts.state[LAWS_STATE_IDLE].all);
	}
	return scheduled > busy ? 1 - busy / scheduled : 0;
}

struct tally tally_make(const struct reading *start, const struct reading *end,
			const struct tally_scope *scope)
{
	const struct snapshot *from = &start->snapshot, *to = &end->snapshot;
	struct tally tally = {
		.interrupted = to->epoch != from->epoch ||
			       to->watched_ns - from->watched_ns != to->time_ns - from->time_ns,
	};

	if (tally.interrupted)
		return tally;
	tally_load(&tally, start, end, scope->pid);
	tally_time(&tally, start, end, scope);
	tally.busy_error = busy_error(start, end, scope->plan);
	return tally;
}
