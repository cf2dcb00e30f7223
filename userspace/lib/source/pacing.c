// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/param.h>

#include "source/pacing.h"

sigset_t pacing_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	return set;
}

int pacing_wait(int64_t deadline_ns, siginfo_t *info)
{
	sigset_t set = pacing_signals();
	int signal;

	do {
		int64_t now = monotonic_ns(), left = MAX(deadline_ns - now, 0);

		signal = sigtimedwait(&set, info,
				      &(struct timespec){ left / NS_PER_S, left % NS_PER_S });
	} while (signal < 0 && errno == EINTR);
	return MAX(signal, 0);
}

int64_t pacing_next(int64_t last_ns, int64_t period_ns)
{
	int64_t now = monotonic_ns();

	/* After the process has been suspended, do not catch up with a burst of short intervals. */
	return (last_ns + period_ns < now + period_ns / 2 ? now : last_ns) + period_ns;
}
