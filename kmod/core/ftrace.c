// SPDX-License-Identifier: GPL-2.0-only
/*
 * Manages ftrace ops so that ending a watch does not have to unregister them.
 *
 * Unregistering a module's ftrace ops waits for an RCU-tasks grace period while holding
 * ftrace_lock, which every tracer and every module load needs. One runnable task that is throttled
 * by its CPU quota can prolong that wait without limit. Between watches an ops therefore stays
 * registered and is parked: its filter is moved to a function that nothing calls.
 */
#include <linux/export.h>

#include "core/ftrace.h"

bool laws_ftrace_enabled __read_mostly;
EXPORT_SYMBOL_GPL(laws_ftrace_enabled);

void laws_ftrace_set_enabled(bool live)
{
	/* A callback that sees true must also see the tables that the watch has allocated. */
	smp_store_release(&laws_ftrace_enabled, live);
}

static noinline void laws_parked(void)
{
	barrier();
}

/* An ops with an empty filter traces every function, so set the filter before registering it. */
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
