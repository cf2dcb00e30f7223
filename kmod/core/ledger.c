// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting, stopping and reading the ledger.
 *
 * Hooks count whenever they are attached, which spares them a test. A CPU's counts are cleared
 * when it starts and moved to its totals when it is read or stopped, so what hooks write while
 * they are being attached, calibrated or detached is never seen.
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

/* Written on its own CPU with interrupts off; read elsewhere under cpus_read_lock(). */
struct laws_book {
	bool running;
	u64 settled_at; /* CLOCK_MONOTONIC */
	struct laws_cpu_totals totals;
};

DEFINE_PER_CPU_ALIGNED(struct laws_cpu, laws_cpu);
EXPORT_PER_CPU_SYMBOL_GPL(laws_cpu);
static DEFINE_PER_CPU(struct laws_book, laws_book);

static enum cpuhp_state hotplug_state;
static bool running;
static u64 settled_at;
static u64 watched_ns;

bool laws_ledger_enter(const struct laws_counts *counts)
{
	struct laws_book *book = this_cpu_ptr(&laws_book);

	if (book->running)
		laws_add_counts(&book->totals.counts, counts);
	return book->running;
}

static void empty_accounts(void)
{
	struct laws_counts *counts = this_cpu_ptr(&laws_cpu.counts);

	if (laws_owners_watched()) {
		laws_accounts_close();
		laws_own_again();
	} else {
		laws_ledger_enter(counts);
		memset(counts, 0, sizeof(*counts));
	}
}

static void start_cpu(void *unused)
{
	struct laws_book *book = this_cpu_ptr(&laws_book);
	struct laws_cpu *cpu = this_cpu_ptr(&laws_cpu);

	laws_label(cpu->context, LAWS_LEVEL_TASK, laws_task_slot(current));
	empty_accounts();
	cpu->last = local_clock();
	book->settled_at = ktime_get_ns();
	book->running = true;
}

static void settle_cpu(void *unused)
{
	struct laws_book *book = this_cpu_ptr(&laws_book);
	u64 now;

	if (!book->running)
		return;

	laws_charge(laws_current_slot(laws_context()), laws_lap(), 0);
	now = ktime_get_ns();
	book->totals.watched_ns += now - book->settled_at;
	book->settled_at = now;
	empty_accounts();
}

static void stop_cpu(void *unused)
{
	settle_cpu(NULL);
	this_cpu_write(laws_book.running, false);
}

static int cpu_came(unsigned int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	/* Tracepoints are silent on an offline CPU, so its context may be stale. */
	__this_cpu_write(laws_cpu.context, laws_task_slot(current));
	start_cpu(NULL);
	local_irq_restore(flags);
	return 0;
}

static int cpu_going(unsigned int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	stop_cpu(NULL);
	local_irq_restore(flags);
	return 0;
}

/*
 * Runs @fn on every CPU, and returns the mean of the times at which they did. A virtual CPU can
 * answer milliseconds late; with the mean, elapsed time times CPUs still equals their sum.
 * Call under cpus_read_lock().
 */
static u64 visit_cpus(smp_call_func_t fn)
{
	u64 begun = ktime_get_ns(), delay = 0;
	unsigned int nr, seen = 0;

	on_each_cpu(fn, NULL, 1);
	for_each_cpu(nr, cpu_online_mask) {
		u64 at = per_cpu(laws_book, nr).settled_at;

		if (at >= begun) {
			delay += at - begun;
			seen++;
		}
	}
	return begun + div_u64(delay, max(seen, 1U));
}

static void settle(smp_call_func_t fn)
{
	u64 now = visit_cpus(fn);

	watched_ns += now - settled_at;
	settled_at = now;
}

/* Call before the first hook is attached: the last watch may have ended inside a span. */
void laws_ledger_prepare(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		per_cpu(laws_cpu, nr).context = LAWS_SLOT(LAWS_STATE_KERNEL, 0);
		per_cpu(laws_cpu, nr).account = &laws_cpu.counts;
	}
}

int laws_ledger_start(void)
{
	int ret;

	cpus_read_lock();
	ret = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "laws:online", cpu_came,
						   cpu_going);
	if (ret >= 0) {
		hotplug_state = ret;
		settled_at = visit_cpus(start_cpu);
		running = true;
	}
	cpus_read_unlock();
	return min(ret, 0);
}

void laws_ledger_stop(void)
{
	cpus_read_lock();
	settle(stop_cpu);
	running = false;
	cpuhp_remove_state_nocalls_cpuslocked(hotplug_state);
	cpus_read_unlock();
}

/* Afterwards no CPU has counts left over, nor is in the middle of a hook that began before. */
void laws_ledger_settle(void)
{
	cpus_read_lock();
	if (running)
		settle(settle_cpu);
	cpus_read_unlock();
}

void laws_snapshot_free(struct laws_snapshot *snap)
{
	if (snap)
		kvfree(snap->rows);
	kvfree(snap);
}

/* Busy CPUs lose track of owners while they are frozen, so nothing here waits for memory. */
static bool fill(struct laws_snapshot *snap)
{
	unsigned int nr;
	bool fits;

	cpus_read_lock();
	laws_accounts_freeze();
	if (running)
		settle(settle_cpu);
	snap->time_ns = running ? settled_at : ktime_get_ns();
	snap->watched_ns = watched_ns;
	for_each_possible_cpu(nr)
		snap->cpu[nr] = per_cpu(laws_book, nr).totals;
	fits = !snap->rows || laws_rows_read(snap->rows);
	laws_accounts_thaw();
	cpus_read_unlock();
	return fits;
}

/* Returns a snapshot for laws_snapshot_free(), or NULL. */
struct laws_snapshot *laws_ledger_read(bool with_rows)
{
	struct laws_snapshot *snap = kvzalloc(struct_size(snap, cpu, nr_cpu_ids),
					      GFP_KERNEL_ACCOUNT);
	bool again = false;

	for (; snap; again = true) {
		kvfree(snap->rows);
		snap->rows = with_rows ? laws_row_list_alloc(again) : NULL;
		if (with_rows && !snap->rows)
			break;
		if (fill(snap))
			return snap;
	}
	kvfree(snap);
	return NULL;
}
