// SPDX-License-Identifier: GPL-2.0-only
/*
 * Selects the current task's account, and records which process owns a socket or a port. A task's
 * time belongs to its process. packets.c attributes softirq time, which does not.
 */
#include <linux/cgroup.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>

#include "core/calibrate.h"
#include "core/span.h"
#include "core/status.h"
#include "owners/keys.h"
#include "owners/owner_map.h"
#include "owners/owners.h"
#include "owners/rows.h"

DEFINE_STATIC_KEY_FALSE(laws_owners_key);
DEFINE_PER_CPU(struct laws_owner, laws_owner);

void laws_owner_set_task(struct task_struct *task, u32 device)
{
	struct laws_owner *owner = this_cpu_ptr(&laws_owner);
	u64 context = __this_cpu_read(laws_cpu.context);
	unsigned int state = LAWS_SLOT_STATE(laws_slot_at(context, LAWS_LEVEL_TASK));

	owner->device = device;
	owner->sk = NULL;
	if (likely(state == LAWS_STATE_APP || state == LAWS_STATE_KERNEL) && task->pid) {
		owner->row = laws_task_row(task);
		owner->account = laws_account_get(owner->row, device, NULL);
	} else {
		owner->row = NULL;
		owner->account = task->pid ? laws_shared_account : laws_unowned_account;
	}
	if (unlikely(laws_slot_at(context, LAWS_LEVEL_SOFTIRQ)))
		laws_owner_set_shared();
	else
		laws_owner_restore_task();
}

void laws_owner_refresh(void)
{
	laws_owner_set_task(current, laws_task_device());
}

void laws_owner_set_device(u32 device)
{
	struct laws_owner *owner = this_cpu_ptr(&laws_owner);

	owner->device = device;
	owner->account = laws_account_get(owner->row, device, NULL);
	laws_owner_restore_task();
}

static noinline void update_socket_owner(const struct sock *sk, u32 device)
{
	if (laws_open_slot(LAWS_LEVEL_SOFTIRQ))
		return;
	/*
	 * Leave MPTCP sockets out of the map: no tracepoint reports their destruction, and packets
	 * refer only to their subflows.
	 */
	if (sk->sk_protocol != IPPROTO_MPTCP)
		laws_owner_map_update((unsigned long)sk,
				      READ_ONCE(__this_cpu_read(laws_owner.row)->ref));
	laws_owner_set_device(device);
}

static __always_inline void use_socket(const struct sock *sk, u32 device)
{
	const struct laws_row *row = __this_cpu_read(laws_owner.row);

	if (likely(row) && (device != laws_task_device() ||
			    laws_owner_map_lookup((unsigned long)sk) != READ_ONCE(row->ref)))
		update_socket_owner(sk, device);
}

void laws_owner_use_socket(const struct sock *sk)
{
	use_socket(sk, laws_route_device_id(sk));
}

/*
 * An unconnected socket has no route. A send then gets its device from its packet, and a receive
 * from laws_owner_use_udp_device() when it returns.
 */
void laws_owner_use_udp_socket(const struct sock *sk, bool tx)
{
	use_socket(sk, laws_route_device_id(sk) ?: (tx ? 0 : laws_task_device()));
}

void laws_owner_use_udp_device(const struct sock *sk)
{
	u32 device = laws_rx_device_id(sk);

	if (device != laws_task_device() && __this_cpu_read(laws_owner.row) &&
	    !laws_open_slot(LAWS_LEVEL_SOFTIRQ))
		laws_owner_set_device(device);
}

void laws_owner_clear_udp_socket(const struct sock *sk)
{
	laws_owner_map_update((unsigned long)sk, 0);
	laws_owner_map_update(laws_rx_device_key(sk), 0);
}

void laws_owner_claim(u64 key)
{
	const struct laws_row *row;
	unsigned long flags;

	local_irq_save(flags);
	row = __this_cpu_read(laws_owner.row);
	if (row)
		laws_owner_map_update(key, READ_ONCE(row->ref));
	local_irq_restore(flags);
}

/* The process that accepts on a port owns its unaccepted connections and MPTCP subflows. */
void laws_owner_set_port(const struct sock *listener)
{
	laws_owner_claim(laws_port_key(listener));
}

void laws_owner_clear_port(const struct sock *listener)
{
	laws_owner_map_update(laws_port_key(listener), 0);
}

static void on_destroy_sock(void *data, struct sock *sk)
{
	laws_owner_map_update((unsigned long)sk, 0);
	laws_charge_hit(&laws_costs.event);
}

/* The next three hooks stay attached on standby, and the next watch may not have owners. */
static __always_inline bool is_switched_off(void)
{
	return laws_gate_is_closed() || !laws_owners_watched();
}

static void on_rename(void *data, struct task_struct *task, const char *name)
{
	struct laws_row *row;
	unsigned long flags;

	if (is_switched_off())
		return;
	local_irq_save(flags);
	row = thread_group_leader(task) ? laws_task_row(task) : NULL;
	if (row && row->key.kind == LAWS_ROW_PROCESS && row->key.pid == task->pid)
		laws_process_rename(row, name);
	local_irq_restore(flags);
}

static void on_cgroup_move(void *data, struct cgroup *to, const char *path,
			   struct task_struct *task, bool whole_process)
{
	unsigned long flags;

	if (is_switched_off())
		return;
	local_irq_save(flags);
	laws_charge(laws_current_slot(laws_context()), laws_clock_delta(), 0);
	laws_owner_refresh();
	local_irq_restore(flags);
}

static void on_cgroup_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	unsigned long flags;

	if (is_switched_off())
		return;
	local_irq_save(flags);
	if (cgroup->root == &cgrp_dfl_root)
		laws_cgroup_removed(cgroup);
	local_irq_restore(flags);
}

#define RARE_HOOK(event, fn) LAWS_TRACEPOINT(event, fn, LAWS_EXPECTED | LAWS_GATED, .module = "")

struct laws_hook laws_owner_hooks[] = {
	LAWS_TRACEPOINT(tcp_destroy_sock, on_destroy_sock, LAWS_EXPECTED, .module = ""),
	RARE_HOOK(task_rename, on_rename),
	RARE_HOOK(cgroup_attach_task, on_cgroup_move),
	RARE_HOOK(cgroup_rmdir, on_cgroup_rmdir),
	{},
};

void laws_bench_owner_socket(struct socket *sock)
{
	laws_opaque(laws_owner_use_socket)(sock->sk);
}

int laws_owners_start(void)
{
	unsigned int nr;
	int err;

	if (!laws_rows) {
		err = laws_rows_alloc() ?: laws_banks_alloc() ?: laws_owner_map_alloc();
		if (err) {
			laws_owners_free();
			return err;
		}
	}
	/* Until a CPU's next context switch or flush, its time has no owner. */
	for_each_possible_cpu(nr) {
		struct laws_counts *unowned = &per_cpu(laws_cpu, nr).counts;

		per_cpu(laws_owner, nr) = (struct laws_owner){ .account = unowned };
	}
	mutex_lock(&laws_status_mutex);
	laws_ledger_use_accounts();
	mutex_unlock(&laws_status_mutex);
	/* Patching can wait a long time for text_mutex, which readers must not. */
	static_branch_enable(&laws_owners_key);
	return laws_calibrate_owners();
}

void laws_owners_stop(void)
{
	if (!static_key_enabled(&laws_owners_key))
		return;
	static_branch_disable(&laws_owners_key);
	/* Some hooks test the key with interrupts on, so a flush would not wait for them. */
	if (READ_ONCE(laws_gate))
		laws_hooks_synchronize();
	mutex_lock(&laws_status_mutex);
	laws_ledger_leave_accounts();
	mutex_unlock(&laws_status_mutex);
}

void laws_owners_free(void)
{
	laws_owner_map_free();
	laws_banks_free();
	laws_rows_free();
}
