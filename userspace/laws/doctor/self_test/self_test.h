/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_H
#define LAWS_DOCTOR_SELF_TEST_H

/*
 * laws doctor --self-test: checks the module's counts, its stated cost and its pauses on this host.
 *
 *	plan.c		chooses the CPUs and the durations
 *	load.c		runs traffic.c and the timers in a process of their own
 *	round.c		alternates that load with windows, and tally.c compares the counts
 *	quota.c		notices when a CPU quota stops the test
 *	judge.c		decides what the rounds show
 *	print.c		writes the result
 */
#include "laws/doctor/self_test/judge.h"
#include "output/style.h"

struct json_object;

/* It starts zeroed. */
struct self_test {
	struct test_plan plan;
	bool ran;
	double seconds;
	size_t nr_rounds;
	struct judgement judgement;
};

/* Announces the load and runs the plan. This succeeds if there is a judgement, whatever it is. */
enum status self_test_run(struct self_test *test, struct error *error);
void self_test_free(struct self_test *test);

/* Returns the exit status for the judgement. */
enum status self_test_status(const struct self_test *test, struct error *error);

/* These also handle a test that did not run. */
void self_test_print_text(FILE *out, const struct self_test *test, struct style style);
void self_test_add_json(struct json_object *root, const struct self_test *test);

#endif /* LAWS_DOCTOR_SELF_TEST_H */
