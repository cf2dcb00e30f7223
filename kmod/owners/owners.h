/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Selects the account to which a CPU's time is charged. An owner is a process, a cgroup or a
 * network device. Call these functions only if laws_owners_watched().
 */
#ifndef LAWS_OWNERS_H
#define LAWS_OWNERS_H

#include "core/upcalls.h"
#include "owners/accounts.h"

struct sk_buff;
struct sock;

enum laws_datagram_source {
	LAWS_FROM_VIRTUAL,	/* a device that is not a NIC */
	LAWS_FROM_THIS_POLL,	/* a NIC, whose poll is still running */
	LAWS_FROM_EARLIER_POLL, /* a NIC, whose poll has ended */
};

/* Per-CPU state, accessed only on its own CPU. */
struct laws_owner {
	/* These three describe the current task. */
	struct laws_counts *account;
	struct laws_row *row; /* NULL for the idle task and NAPI threads */
	u32 device;	      /* the device that its latest call used, or 0 */

	/*
	 * The socket and packet that were attributed last. They may have been freed, so they are
	 * only compared.
	 */
	const struct sock *sk;
	const struct sk_buff *skb;

	/* The datagrams that have entered the stack and reached no socket yet, and their device. */
	u32 datagrams, datagram_device;
	enum laws_datagram_source datagram_source;
	bool datagrams_are_local;
};

DECLARE_PER_CPU(struct laws_owner, laws_owner);

/*
 * The functions from here to laws_owner_restore_task() need interrupts off. They do not read the
 * clock, so the time since the last transition goes to the new account.
 */
void laws_owner_set_task(struct task_struct *task, u32 device);
void laws_owner_set_device(u32 device); /* only for a task that has a row */
void laws_owner_use_socket(const struct sock *sk);
void laws_owner_use_udp_socket(const struct sock *sk, bool tx);
void laws_owner_use_udp_device(const struct sock *sk);

static __always_inline u32 laws_task_device(void)
{
	return __this_cpu_read(laws_owner.device);
}

/* Deferred work is charged to the shared account until a packet identifies its owner. */
static __always_inline void laws_owner_set_shared(void)
{
	laws_set_account(laws_shared_account);
	__this_cpu_write(laws_owner.sk, NULL);
}

static __always_inline void laws_owner_restore_task(void)
{
	laws_set_account(__this_cpu_read(laws_owner.account));
}

/*
 * Returns to the shared account after a NAPI poll, first charging the elapsed time to the previous
 * account. Call with interrupts off.
 */
void laws_owner_end_poll(void);

/* The rest work in any context. This one makes the current task the owner of a key in the map. */
void laws_owner_claim(u64 key);

/* These two record and forget who accepts on a listener's port. */
void laws_owner_set_port(const struct sock *listener);
void laws_owner_clear_port(const struct sock *listener);

void laws_owner_clear_udp_socket(const struct sock *sk);

/* These attribute deferred work to the owner of a socket or of a received packet. */
void laws_owner_socket_event(const struct sock *sk);
void laws_owner_rx_packet(const struct sk_buff *skb, u8 protocol);
void laws_owner_loopback_datagram(void);

#endif /* LAWS_OWNERS_H */
