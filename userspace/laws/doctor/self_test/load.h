/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_LOAD_H
#define LAWS_DOCTOR_SELF_TEST_LOAD_H

/*
 * The process that makes the self-test's load. It is a separate one so that its row in the module
 * holds nothing else. The kernel kills it when laws ends in any way, and each of its jobs has a
 * deadline, in case laws is stopped. Between jobs its threads sleep outside any socket call.
 */
#include <sys/types.h>

#include "laws/doctor/self_test/plan.h"
#include "laws/doctor/self_test/traffic.h"

struct load {
	const struct test_plan *plan;
	pid_t pid;
	int done; /* a pipe, with a byte for each thread that has finished its job */
	struct load_shared *shared; /* memory that both processes see */
};

/* One run of the ping-pong, on one CPU or on several. */
struct slice {
	double round_trip_ns; /* the mean over the CPUs; NAN if one of them made too few */
	uint64_t round_trips;
	double cpus; /* on how many CPUs it ran at once, on average */
};

/* Call load_close() even if this fails. */
enum status load_open(struct load *load, const struct test_plan *plan, struct error *error);
void load_close(struct load *load);

/* Runs the ping-pong for one slice, on the plan's first @nr_cpus CPUs. */
enum status load_ping_pong(struct load *load, size_t nr_cpus, struct slice *slice,
			   struct error *error);
enum status load_send_assorted(struct load *load, struct error *error);

/*
 * Between these two calls a thread on each CPU wakes every 250 µs. @longest_ns is the longest that
 * any of them was late.
 */
void load_start_timing_pauses(struct load *load);
enum status load_stop_timing_pauses(struct load *load, double *longest_ns, struct error *error);

/* The load's own count of the bytes that it has moved, and the scheduler's of its CPU time. */
void load_bytes(const struct load *load, uint64_t bytes[NR_BYTE_KINDS]);
int64_t load_cpu_ns(const struct load *load);

#endif /* LAWS_DOCTOR_SELF_TEST_LOAD_H */
