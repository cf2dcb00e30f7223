/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_ROUND_H
#define LAWS_DOCTOR_SELF_TEST_ROUND_H

/*
 * A self-test is a series of rounds. Each runs the load before a window, in it and after it, so
 * that a steady drift in the host's speed cancels out.
 */
#include "collect/host.h"
#include "laws/doctor/self_test/load.h"

enum load_size {
	ONE_CPU,
	MANY_CPUS,
	NR_LOAD_SIZES
};

/* A snapshot of the module, and what other sources said at that time. */
struct reading {
	struct snapshot snapshot;
	int64_t before_ns, after_ns; /* CLOCK_MONOTONIC on both sides of the snapshot */
	int64_t slew_ns;	     /* CLOCK_MONOTONIC minus CLOCK_MONOTONIC_RAW */
	int64_t load_cpu_ns;
	uint64_t load_bytes[NR_BYTE_KINDS];
};

/* The module's counts between two readings, beside independent ones. */
struct tally {
	bool interrupted; /* the module stopped counting for a while, so the rest says nothing */
	bool has_row;	  /* the load's process was counted separately all the time */
	bool lost_events;
	uint64_t moved[NR_BYTE_KINDS];	 /* by the load's own count */
	uint64_t counted[NR_BYTE_KINDS]; /* in its row, or for the whole host if that is less */
	uint64_t local[NR_BYTE_KINDS];	 /* the part in its row that was taken for local traffic */
	double hooks_ns;		 /* the stated cost of the hooks for the load */

	double time_error; /* the largest on any CPU, as a share of the elapsed time */
	unsigned int worst_cpu;
	double busy_error; /* the share of the load's CPU time that was not counted as busy */
};

struct round {
	bool shared; /* another program had the hooks attached outside the window */
	struct tally tally;
	struct timing {
		struct slice before, watched, after;
		double stated_ns; /* for each round trip; NAN if unknown */
	} timings[NR_LOAD_SIZES];

	/* The longest pause while the window opened and closed, and in as long a time without one. */
	double pause_ns, usual_pause_ns;
	bool throttled;	  /* a CPU quota stopped the test while the window opened or closed */
	double attach_ns; /* the module's CPU time for opening and closing it */
};

/* What a tally needs to know about the host and the load. */
struct tally_scope {
	const struct test_plan *plan;
	pid_t pid;
	const struct cpu_time *online;
	size_t nr_online;
};

struct tally tally_make(const struct reading *start, const struct reading *end,
			const struct tally_scope *scope);

/* Runs the plan. The caller frees @rounds, even after a failure. */
enum status run_rounds(const struct test_plan *plan, struct round **rounds, size_t *count,
		       struct error *error);

#endif /* LAWS_DOCTOR_SELF_TEST_ROUND_H */
