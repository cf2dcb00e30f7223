/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose account the CPU's time goes to. Call none of this unless laws_owners_watched(). */
#ifndef LAWS_OWNERS_H
#define LAWS_OWNERS_H

#include "core/upcalls.h"
#include "owners/accounts.h"

struct sk_buff;
struct sock;

struct laws_owner {
	/* Of the current task. */
	struct laws_counts __percpu *account;
	struct laws_row *row; /* NULL for the idle task and NAPI's threads */
	u32 device;	      /* of its latest call */

	/* What a softirq last showed. Only compared. */
	const struct sock *sk;
	const struct sk_buff *skb;
};

DECLARE_PER_CPU(struct laws_owner, laws_owner);

/* These need interrupts off. The time since the last boundary goes to the new account. */
void laws_own_task(struct task_struct *task, u32 device);
void laws_own_socket(const struct sock *sk);

static __always_inline u32 laws_task_device(void)
{
	return __this_cpu_read(laws_owner.device);
}

/* Deferred work starts out as nobody's in particular. */
static __always_inline void laws_own_nothing(void)
{
	laws_use_account(laws_shared_account);
	__this_cpu_write(laws_owner.sk, NULL);
}

static __always_inline void laws_own_as_before(void)
{
	laws_use_account(__this_cpu_read(laws_owner.account));
}

/* This needs interrupts off too, and makes a boundary if it changes the account. */
void laws_sight_nothing(void);

/* These work in any context. */
void laws_own_port(const struct sock *listener);
void laws_disown_port(const struct sock *listener);
void laws_sight_socket(const struct sock *sk);
void laws_sight_arrival(const struct sk_buff *skb, bool tcp);

#endif /* LAWS_OWNERS_H */
