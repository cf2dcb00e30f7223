// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds up the CPU time of the processes that have declared themselves to be measuring programs, so
 * that each can leave the others out of the application's time. The scheduler already counts that
 * time, so only the softirqs in it need a hook.
 */
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

#include "core/excluded.h"
#include "netlink/clients.h"
#include "uapi/laws.h"

/* This leaf lock protects the variables below. A process has at most one entry. */
static DEFINE_SPINLOCK(clients_lock);
static struct client {
	u32 portid;
	struct pid *process;
	u64 first_ns;	/* its CPU time when counting began */
	u64 counted_ns; /* its part of total_ns */
	u64 softirq_ns; /* the softirqs that have run in its context */
} clients[LAWS_MAX_WATCHES];
static unsigned int nr_clients;
static u64 total_ns;
static u64 read_at; /* CLOCK_MONOTONIC when a reader last got the total */

#define for_each_client(client) \
	for ((client) = clients; (client) < clients + nr_clients; (client)++)

/* Returns 0 if the process has gone. A thread that is exiting may be left out, or counted twice. */
static u64 cpu_time(struct pid *process)
{
	const struct task_struct *task, *thread;
	u64 ns = 0;

	rcu_read_lock();
	task = pid_task(process, PIDTYPE_TGID);
	if (task) {
		ns = READ_ONCE(task->signal->sum_sched_runtime);
		for_each_thread(task, thread)
			ns += READ_ONCE(thread->se.sum_exec_runtime);
	}
	rcu_read_unlock();
	return ns;
}

static void update(struct client *client)
{
	u64 ns = cpu_time(client->process), counted_ns;

	client->softirq_ns += laws_excluded_take_softirq_ns(pid_nr(client->process));
	/* The scheduler's count can lag by a tick, and the total must not fall. */
	counted_ns = max(ns - min(ns, client->first_ns + client->softirq_ns), client->counted_ns);
	total_ns += counted_ns - client->counted_ns;
	client->counted_ns = counted_ns;
}

int laws_client_add(u32 portid)
{
	struct pid *process = task_tgid(current);
	u64 ns = cpu_time(process), started_at = current->group_leader->start_time;
	struct client *client;
	int err = 0;

	spin_lock(&clients_lock);
	/* All the time of a process that is this young lies in every reader's current interval. */
	if (started_at > read_at)
		ns = 0;
	for_each_client(client)
		if (client->process == process || client->portid == portid)
			break;
	if (client == clients + ARRAY_SIZE(clients)) {
		err = -EUSERS;
	} else if (client == clients + nr_clients) {
		clients[nr_clients++] = (struct client){ portid, get_pid(process), ns };
		laws_excluded_add(pid_nr(process));
	}
	spin_unlock(&clients_lock);
	return err;
}

void laws_client_drop(u32 portid)
{
	struct pid *process = NULL;
	struct client *client;

	spin_lock(&clients_lock);
	for_each_client(client) {
		if (client->portid != portid)
			continue;
		update(client);
		process = client->process;
		laws_excluded_remove(pid_nr(process));
		*client = clients[--nr_clients];
		break;
	}
	spin_unlock(&clients_lock);
	put_pid(process);
}

struct laws_client_times laws_clients_read(void)
{
	struct laws_client_times times = {};
	struct client *client;
	u64 own_ns = 0;

	spin_lock(&clients_lock);
	for_each_client(client) {
		update(client);
		if (client->process == task_tgid(current)) {
			own_ns = client->counted_ns;
			times.own_softirq_ns = client->softirq_ns;
		}
	}
	times.others_ns = total_ns - own_ns;
	read_at = ktime_get_ns();
	spin_unlock(&clients_lock);
	return times;
}

void laws_clients_exit(void)
{
	while (nr_clients)
		put_pid(clients[--nr_clients].process);
}
