// SPDX-License-Identifier: GPL-2.0-only
/* Publishes the state of the hooks, and takes snapshots for readers. */
#include <linux/string.h>

#include "core/hooks.h"
#include "core/ledger.h"
#include "core/status.h"

DEFINE_MUTEX(laws_status_mutex);
struct laws_status laws_status;
static u64 read_interrupts; /* written under the mutex */

static bool is_listed(const struct laws_hook *hook)
{
	return hook->error || (hook->module ? hook->attached : !(hook->flags & LAWS_CALIBRATION));
}

void laws_status_publish(u32 detail, u32 states)
{
	struct laws_hook_status *to = laws_status.hook;
	const struct laws_hook *hook;
	unsigned int i;

	mutex_lock(&laws_status_mutex);
	for_each_hook(hook, i) {
		if (!is_listed(hook) || to == laws_status.hook + LAWS_MAX_LISTED_HOOKS)
			continue;
		strscpy(to->name, hook->name, sizeof(to->name));
		to->kind = hook->kind;
		to->live = detail && hook->attached && !hook->error;
		to->error = hook->error;
		to++;
	}
	laws_status.nr_hooks = to - laws_status.hook;
	laws_status.states = states;
	laws_status.detail = detail;
	mutex_unlock(&laws_status_mutex);
}

void laws_status_clear_detail(u32 detail)
{
	mutex_lock(&laws_status_mutex);
	laws_status.detail &= ~detail;
	mutex_unlock(&laws_status_mutex);
}

struct laws_snapshot *laws_status_read(u32 detail)
{
	struct laws_snapshot *snap;

	mutex_lock(&laws_status_mutex);
	snap = laws_ledger_read(laws_status.detail & detail & LAWS_DETAIL_OWNERS);
	if (snap) {
		snap->lost_probes = laws_hooks_missed();
		snap->detail = laws_status.detail;
		snap->states = laws_status.states;
	}
	if (laws_status.detail)
		WRITE_ONCE(read_interrupts, read_interrupts + num_online_cpus() - 1);
	mutex_unlock(&laws_status_mutex);
	return snap;
}

u64 laws_status_interrupts(void)
{
	return READ_ONCE(read_interrupts) + laws_hooks_interrupts();
}
