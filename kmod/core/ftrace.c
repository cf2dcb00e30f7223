// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unregistering a module's ftrace ops waits for an RCU-tasks grace period, with the lock held that
 * every tracer and the loading of any module need. One runnable task that gets no CPU, for want of
 * quota, draws that out without limit. So between watches an ops stays registered, and is parked:
 * its filter is moved to a function that nothing calls.
 */
#include <linux/export.h>

#include "core/ftrace.h"

bool laws_ftrace_live __read_mostly;
EXPORT_SYMBOL_GPL(laws_ftrace_live);

void laws_ftrace_allow(bool live)
{
	/* A callback that sees this also sees the watch's tables. */
	smp_store_release(&laws_ftrace_live, live);
}

static noinline void laws_parked(void)
{
	barrier();
}

/* An ops with an empty filter traces every function, so it starts only once it has a target. */
int laws_ftrace_add(struct ftrace_ops *ops, void *function, bool first)
{
	int err = laws_ftrace_filter(ops, (unsigned long)function, first);

	if (err || laws_ftrace_started(ops))
		return err;
	err = laws_ftrace_start(ops);
	if (err)
		laws_ftrace_clear(ops);
	return err;
}

int laws_ftrace_park(struct ftrace_ops *ops)
{
	if (laws_ftrace_filter(ops, (unsigned long)laws_parked, true))
		return laws_ftrace_release(ops);
	return 0;
}

int laws_ftrace_release(struct ftrace_ops *ops)
{
	int err;

	if (!laws_ftrace_started(ops))
		return 0;
	err = laws_ftrace_stop(ops);
	if (!err)
		laws_ftrace_clear(ops);
	return err;
}
