/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_PLAN_H
#define LAWS_DOCTOR_SELF_TEST_PLAN_H

/* The bounds of a self-test: which CPUs it loads, for how long, and how many windows it opens. */
#include "snapshot/scope.h"
#include "util/format.h"

#define MAX_CHOSEN_CPUS 16 /* unless the user names more */
#define IDLE_SAMPLE_NS (NS_PER_S / 5)

struct test_plan {
	unsigned int *cpus; /* the first is the one for the load on one CPU */
	size_t nr_cpus;
	size_t nr_online;
	int64_t duration_ns;
	int64_t slice_ns; /* how long the load runs for one timing */
	size_t max_rounds;
};

/* A CPU that is online. */
struct candidate_cpu {
	unsigned int nr, core;
	uint64_t idle_ns; /* out of IDLE_SAMPLE_NS */
	bool allowed;	  /* the test may load it */
};

/* @duration_ns is 0 for the default. The caller frees plan->cpus, unless this fails. */
enum status test_plan_make(struct test_plan *plan, const struct cpu_list *named,
			   int64_t duration_ns, struct error *error);

/* A step of test_plan_make(): takes all of the allowed CPUs, or some that are on idle cores. */
void test_plan_choose_cpus(struct test_plan *plan, const struct candidate_cpu *online, size_t count,
			   bool take_all);

/* Tells the operator what load the test is about to make. */
struct sentence test_plan_describe(const struct test_plan *plan);

#endif /* LAWS_DOCTOR_SELF_TEST_PLAN_H */
