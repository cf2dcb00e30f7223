// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "laws/doctor/self_test/self_test.h"
#include "output/destination.h"

#define GRACE_S 15

/* Attaching hooks can wait for minutes behind a throttled task. The load ends with this process. */
static void on_overrun(int signal)
{
	static const char message[] =
		"laws: the self-test overran its time and was stopped, because it was suspended, or the kernel was slow to attach hooks or to deliver its traffic; run it again\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(STATUS_INCONCLUSIVE);
}

/* A program inherits its signal mask, and whatever started this one may have blocked SIGALRM. */
static void set_deadline(unsigned int seconds)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_overrun }, NULL);
	alarm(seconds);
}

enum status self_test_run(struct self_test *test, struct error *error)
{
	int64_t start = monotonic_ns();
	struct round *rounds = NULL;
	enum status status;

	tell_user("laws: ", test_plan_describe(&test->plan).text);
	set_deadline((unsigned int)(test->plan.duration_ns / NS_PER_S) + GRACE_S);
	status = run_rounds(&test->plan, &rounds, &test->nr_rounds, error);
	alarm(0);

	test->ran = !status;
	test->seconds = (double)(monotonic_ns() - start) / NS_PER_S;
	if (test->ran)
		judge_rounds(&test->judgement, &test->plan, rounds, test->nr_rounds);
	free(rounds);
	return status;
}

void self_test_free(struct self_test *test)
{
	free(test->plan.cpus);
}

enum status self_test_status(const struct self_test *test, struct error *error)
{
	if (test->judgement.outcome == TEST_FAILED)
		return fail(error, STATUS_FAILED,
			    "the self-test failed; its result says what that means and what to do");
	if (test->judgement.outcome == TEST_INCONCLUSIVE)
		return fail(error, STATUS_INCONCLUSIVE,
			    "the self-test is inconclusive; its result says why, and what to do");
	return STATUS_OK;
}
