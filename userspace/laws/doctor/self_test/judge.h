/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_JUDGE_H
#define LAWS_DOCTOR_SELF_TEST_JUDGE_H

/*
 * Draws the conclusions from a self-test's rounds, and does no I/O. A check passes or fails only if
 * noise cannot explain its result. laws(8) lists the codes.
 */
#include "laws/doctor/self_test/median.h"
#include "laws/doctor/self_test/round.h"

#define MAX_TIME_ERROR 0.001
#define MAX_BUSY_ERROR 0.02
#define MAX_COST_ERROR 0.2 /* of the measured cost; it is the margin that a budget leaves */
#define MAX_PAUSE_NS 25e6  /* ordinary tasks on one CPU can delay each other by almost this much */

/* In order of precedence: the whole test has the last outcome that any check has. */
enum test_outcome {
	TEST_SKIPPED,
	TEST_PASSED,
	TEST_INCONCLUSIVE,
	TEST_FAILED,
};

struct test_check {
	enum test_outcome outcome;
	size_t rounds; /* how many it could use */
	char message[800];

	/* Only a check that failed or is inconclusive has these. */
	const char *code;
	char cure[400];
};

/* A figure is NAN if the check could use no round. */
struct judgement {
	enum test_outcome outcome;

	struct bytes_check {
		struct test_check check;
		uint64_t moved, counted;
	} bytes;

	struct time_check {
		struct test_check check;
		double error, busy_error; /* means over the rounds */
	} time;

	/* Times are for one round trip. */
	struct cost_check {
		struct test_check check;
		double cpus, unwatched_ns, stated_ns;
		struct median measured_ns, ratio; /* the ratio is measured / stated */
	} costs[NR_LOAD_SIZES];

	struct pause_check {
		struct test_check check;
		double longest_ns, usual_longest_ns, attach_ns;
		struct median added_ns; /* what a window adds to the longest pause of its round */
	} pause;
};

void judge_rounds(struct judgement *judgement, const struct test_plan *plan,
		  const struct round *rounds, size_t count);

#endif /* LAWS_DOCTOR_SELF_TEST_JUDGE_H */
