// SPDX-License-Identifier: GPL-2.0-only
/*
 * Manages ftrace ops so that ending a watch does not have to unregister them.
 *
 * Unregistering a module's ftrace ops waits for an RCU-tasks grace period while holding
 * ftrace_lock, which every tracer and every module load needs. One runnable task that is throttled
 * by its CPU quota can prolong that wait without limit. Between watches an ops therefore stays
 * registered and is parked: its filter is moved to a function that nothing calls.
 */
#include "compat/patching.h"
#include "core/ftrace.h"

static noinline void laws_parked(void)
{
	barrier();
}

/* An ops with an empty filter traces every function, so set the filter before registering it. */
int laws_ftrace_attach(struct ftrace_ops *ops, unsigned long *functions, unsigned int count)
{
	int err = laws_ftrace_set_filter(ops, functions, count);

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
