// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starts, stops and reads the ledger.
 *
 * Hooks count whenever they are attached, which saves a branch in each of them. A CPU's counts are
 * cleared when the ledger starts, and flushed to its totals when it is read or stopped. Readers see
 * only the totals, so they never see what hooks wrote while being attached, calibrated or detached.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/export.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "core/ledger.h"
#include "core/upcalls.h"

#define MAX_CLOCK_SKEW_NS (20 * NSEC_PER_USEC)
#define MAX_CLOCK_TRIES 3

/*
 * This changes only during a flush, which holds laws_status_mutex and cpus_read_lock(), and in the
 * hotplug callbacks, which cpus_read_lock() excludes.
 */
struct cpu_ledger {
	bool running;
	u64 flushed_at; /* CLOCK_MONOTONIC at the latest start or flush */
	struct laws_cpu_totals totals;
};

DEFINE_PER_CPU_ALIGNED(struct laws_cpu, laws_cpu);
EXPORT_PER_CPU_SYMBOL_GPL(laws_cpu);
static DEFINE_PER_CPU(struct cpu_ledger, cpu_ledger);

pid_t laws_nic_threads[LAWS_NIC_THREADS] __read_mostly;

/* laws_status_mutex protects this host-wide state. */
static enum cpuhp_state hotplug_state;
static bool running;
static u64 flushed_at;
static u64 watched_ns;
/*
 * Flushes test this instead of laws_owners_watched(), which can change in the middle of one. It
 * changes under cpus_read_lock() too, so the hotplug callbacks can read it.
 */
static enum {
	NO_ACCOUNTS,
	ACCOUNTS,
	LAST_ACCOUNTS /* this flush empties them, and selects no new one */
} accounts;

bool laws_ledger_is_running(void)
{
	return __this_cpu_read(cpu_ledger.running);
}

/* While there are accounts, collect_counts() must follow. */
static void flush_counts(void)
{
	struct laws_counts *counts = this_cpu_ptr(&laws_cpu.counts);

	__this_cpu_write(laws_cpu.unsettled, NULL);
	if (accounts != NO_ACCOUNTS) {
		laws_accounts_swap();
		if (accounts == ACCOUNTS)
			laws_owner_refresh();
		else
			laws_set_account(counts);
		return;
	}
	if (laws_ledger_is_running())
		laws_add_counts(this_cpu_ptr(&cpu_ledger.totals.counts), counts);
	memset(counts, 0, sizeof(*counts));
}

static void collect_counts(unsigned int nr)
{
	if (accounts != NO_ACCOUNTS)
		laws_accounts_collect(nr, &per_cpu(cpu_ledger, nr).totals.counts);
}

/*
 * Charges the time so far, and returns CLOCK_MONOTONIC for the same moment. If a hypervisor stops
 * the CPU between the two clocks' readings, that time would fall into different intervals for them.
 */
static u64 charge_until_now(void)
{
	unsigned int tries = MAX_CLOCK_TRIES;
	u64 before, now = ktime_get_ns();

	do {
		before = now;
		laws_charge(laws_current_slot(laws_context()), laws_clock_delta(), 0);
		now = ktime_get_ns();
	} while (now - before > MAX_CLOCK_SKEW_NS && --tries);
	return now;
}

static void start_cpu(void *unused)
{
	struct cpu_ledger *ledger = this_cpu_ptr(&cpu_ledger);
	struct laws_cpu *cpu = this_cpu_ptr(&laws_cpu);

	laws_set_slot(cpu->context, LAWS_LEVEL_TASK, laws_task_slot(current));
	ledger->flushed_at = charge_until_now();
	flush_counts();
	ledger->running = true;
}

static void flush_cpu(void *unused)
{
	struct cpu_ledger *ledger = this_cpu_ptr(&cpu_ledger);
	u64 now;

	if (!ledger->running) {
		/* A CPU that is partly offline still runs hooks, so it too gives up its account. */
		if (accounts == LAST_ACCOUNTS)
			flush_counts();
		return;
	}

	now = charge_until_now();
	ledger->totals.watched_ns += now - ledger->flushed_at;
	ledger->flushed_at = now;
	flush_counts();
}

static void stop_cpu(void *unused)
{
	flush_cpu(NULL);
	this_cpu_write(cpu_ledger.running, false);
}

static int on_cpu_online(unsigned int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	/* Tracepoints do not fire on an offline CPU, so its context may be stale. */
	__this_cpu_write(laws_cpu.context, laws_task_slot(current));
	start_cpu(NULL);
	local_irq_restore(flags);
	collect_counts(nr);
	return 0;
}

static int on_cpu_offline(unsigned int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	stop_cpu(NULL);
	local_irq_restore(flags);
	collect_counts(nr);
	return 0;
}

/*
 * Runs @fn on every CPU, and returns the mean of the times at which they ran it. A virtual CPU can
 * respond milliseconds late. Using the mean keeps the host's elapsed time, multiplied by the number
 * of CPUs, equal to the sum over the CPUs. Call under cpus_read_lock().
 */
static u64 run_on_each_cpu(smp_call_func_t fn)
{
	u64 start = ktime_get_ns(), delay = 0;
	unsigned int nr, seen = 0;

	laws_accounts_end_period();
	on_each_cpu(fn, NULL, 1);
	for_each_cpu(nr, cpu_online_mask) {
		u64 at = per_cpu(cpu_ledger, nr).flushed_at;

		if (at >= start) {
			delay += at - start;
			seen++;
		}
		collect_counts(nr);
	}
	return start + div_u64(delay, max(seen, 1U));
}

static void flush(smp_call_func_t fn)
{
	u64 now = run_on_each_cpu(fn);

	watched_ns += now - flushed_at;
	flushed_at = now;
}

static void select_own_counts(unsigned int nr)
{
	per_cpu(laws_cpu, nr).account = &per_cpu(laws_cpu, nr).counts;
	per_cpu(laws_cpu, nr).unsettled = NULL;
}

/*
 * Resets every CPU's context before hooks are attached, because the previous watch may have ended
 * inside a span.
 */
void laws_ledger_prepare(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		per_cpu(laws_cpu, nr).context = LAWS_SLOT(LAWS_STATE_KERNEL, 0);
		per_cpu(laws_cpu, nr).excluded_since = 0;
		select_own_counts(nr);
	}
}

int laws_ledger_start(void)
{
	int ret;

	cpus_read_lock();
	ret = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "laws:online",
						   on_cpu_online, on_cpu_offline);
	if (ret >= 0) {
		hotplug_state = ret;
		flushed_at = run_on_each_cpu(start_cpu);
		running = true;
	}
	cpus_read_unlock();
	return min(ret, 0);
}

void laws_ledger_stop(void)
{
	cpus_read_lock();
	flush(stop_cpu);
	running = false;
	cpuhp_remove_state_nocalls_cpuslocked(hotplug_state);
	cpus_read_unlock();
}

/*
 * Flushes every CPU's counts. This is also a grace period: on return, every hook that was running
 * with interrupts off at the time of the call has finished.
 */
void laws_ledger_flush(void)
{
	cpus_read_lock();
	if (running)
		flush(flush_cpu);
	cpus_read_unlock();
}

void laws_ledger_use_accounts(void)
{
	cpus_read_lock();
	accounts = ACCOUNTS;
	cpus_read_unlock();
}

/*
 * An offline CPU is not flushed, and its hooks start to fire before on_cpu_online() runs, so it must
 * not keep pointing to an account. If the ledger is stopped, laws_ledger_prepare() sees to that.
 */
void laws_ledger_leave_accounts(void)
{
	unsigned int nr;

	cpus_read_lock();
	if (running && accounts != NO_ACCOUNTS) {
		accounts = LAST_ACCOUNTS;
		flush(flush_cpu);
		for_each_possible_cpu(nr)
			if (!cpu_online(nr))
				select_own_counts(nr);
	}
	accounts = NO_ACCOUNTS;
	cpus_read_unlock();
}

void laws_snapshot_free(struct laws_snapshot *snap)
{
	if (snap)
		kvfree(snap->rows);
	kvfree(snap);
}

/* Returns false if the row list is too small. */
static bool fill_snapshot(struct laws_snapshot *snap)
{
	unsigned int nr;
	bool fits;

	cpus_read_lock();
	if (running)
		flush(flush_cpu);
	snap->time_ns = running ? flushed_at : ktime_get_ns();
	snap->watched_ns = watched_ns;
	for_each_possible_cpu(nr)
		snap->cpu[nr] = per_cpu(cpu_ledger, nr).totals;
	fits = !snap->rows || laws_rows_read(snap->rows);
	cpus_read_unlock();
	return fits;
}

/* Returns a snapshot to free with laws_snapshot_free(), or NULL if memory is short. */
struct laws_snapshot *laws_ledger_read(bool with_rows)
{
	struct laws_snapshot *snap = kvzalloc(struct_size(snap, cpu, nr_cpu_ids),
					      GFP_KERNEL_ACCOUNT);
	bool retry = false;

	for (; snap; retry = true) {
		kvfree(snap->rows);
		snap->rows = with_rows ? laws_row_list_alloc(retry) : NULL;
		if (with_rows && !snap->rows)
			break;
		if (fill_snapshot(snap))
			return snap;
	}
	kvfree(snap);
	return NULL;
}
