// SPDX-License-Identifier: GPL-2.0-only
/*
 * An account holds one CPU's counts for one pair of row and device. Each CPU has a small
 * set-associative cache of them, so that hooks write only to their own CPU's memory. An account is
 * flushed to its rows and to the CPU's totals when it is evicted, and at each snapshot.
 */
#include <linux/hash.h>
#include <linux/string.h>

#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

#define SET_BITS 4
#define WAYS 3 /* must be at least 3, because two accounts of a set can be in use */
#define NR_ACCOUNTS (WAYS << SET_BITS)

struct cache {
	struct tag {
		struct laws_row *row; /* NULL if the account is free */
		u32 device;
	} tag[NR_ACCOUNTS];
	unsigned int next_victim;  /* eviction is round-robin */
	unsigned long flushed_seq; /* snapshot_seq when all accounts were last flushed */
};

static struct cache __percpu *caches __read_mostly;
static struct laws_counts __percpu *accounts[NR_ACCOUNTS] __read_mostly;
static struct laws_counts __percpu *overflow_account __read_mostly;
struct laws_counts __percpu *laws_shared_account __read_mostly;

/* This is odd while a snapshot is being taken. It is written under laws_status_mutex. */
static unsigned long snapshot_seq;

/*
 * The states and counters that a device's row receives. An account keeps its device after a call
 * has returned, but the task's own time does not belong to that device.
 */
static const u8 device_states[] = {
	LAWS_STATE_TCP_SEND, LAWS_STATE_TCP_RECV, LAWS_STATE_TCP_CONN,
	LAWS_STATE_NET_RX,   LAWS_STATE_NET_TX,	  LAWS_STATE_NET_IRQ,
	LAWS_STATE_NOT_TCP,  LAWS_STATE_UDP_SEND, LAWS_STATE_UDP_RECV,
};

static const u8 device_counters[] = {
	LAWS_C_TCP_TX_BYTES,	LAWS_C_TCP_TX_LOCAL_BYTES,
	LAWS_C_TCP_RX_BYTES,	LAWS_C_TCP_RX_LOCAL_BYTES,
	LAWS_C_TCP_CONNECTS,	LAWS_C_TCP_ACCEPTS,
	LAWS_C_PACKETS,		LAWS_C_LOCAL_PACKETS,
	LAWS_C_UDP_TX_BYTES,	LAWS_C_UDP_TX_LOCAL_BYTES,
	LAWS_C_UDP_RX_BYTES,	LAWS_C_UDP_RX_LOCAL_BYTES,
	LAWS_C_UDP_TX_CALLS,	LAWS_C_UDP_RX_CALLS,
	LAWS_C_UDP_EMPTY_CALLS,
};

/* Adds both slots of a state: the non-local one and the local one after it. */
static void add_state(struct laws_counts *sum, const struct laws_counts *delta, unsigned int state)
{
	unsigned int first = LAWS_SLOT(state, 0);

	laws_add_words((u64 *)(sum->slot + first), (const u64 *)(delta->slot + first),
		       2 * sizeof(*sum->slot) / sizeof(u64));
}

static void add_to_device(u32 device, const struct laws_counts *counts)
{
	struct laws_row *row = laws_netdev_row(device);
	unsigned int i;

	raw_spin_lock(&row->lock);
	for (i = 0; i < ARRAY_SIZE(device_states); i++)
		add_state(&row->counts, counts, device_states[i]);
	for (i = 0; i < ARRAY_SIZE(device_counters); i++)
		laws_add_words(row->counts.counter + device_counters[i],
			       counts->counter + device_counters[i], 1);
	laws_add_words((u64 *)row->counts.sizes, (const u64 *)counts->sizes, 2 * LAWS_SIZES);
	raw_spin_unlock(&row->lock);
}

static void flush_account(struct laws_counts __percpu *account, struct laws_row *row, u32 device)
{
	struct laws_counts *counts = this_cpu_ptr(account);

	if (!memchr_inv(counts, 0, sizeof(*counts)))
		return;
	if (laws_ledger_add(counts)) {
		raw_spin_lock(&row->lock);
		laws_add_counts(&row->counts, counts);
		raw_spin_unlock(&row->lock);
		if (device)
			add_to_device(device, counts);
	}
	memset(counts, 0, sizeof(*counts));
}

/*
 * Once a CPU has flushed for a snapshot, it must not evict until the snapshot has been copied, or
 * the rows and the CPU totals would disagree.
 */
static bool is_frozen(const struct cache *cache)
{
	/* Pairs with laws_accounts_thaw(). */
	return cache->flushed_seq & 1 && cache->flushed_seq == smp_load_acquire(&snapshot_seq);
}

static noinline struct laws_counts __percpu *assign_account(unsigned int first, struct tag tag,
							    const struct laws_counts __percpu *keep)
{
	struct cache *cache = this_cpu_ptr(caches);
	unsigned int i;

	for (i = first; i < first + WAYS && cache->tag[i].row; i++)
		;
	if (i == first + WAYS) {
		if (is_frozen(cache))
			return overflow_account;
		do {
			i = first + cache->next_victim++ % WAYS;
		} while (accounts[i] == keep || accounts[i] == laws_account());
		flush_account(accounts[i], cache->tag[i].row, cache->tag[i].device);
	}
	cache->tag[i] = tag;
	return accounts[i];
}

struct laws_counts __percpu *laws_account_get(struct laws_row *row, u32 device,
					      const struct laws_counts __percpu *keep)
{
	unsigned int i, first = WAYS * hash_32((u32)(unsigned long)row + device, SET_BITS);
	const struct tag *tag = this_cpu_ptr(caches)->tag;

	for (i = first; i < first + WAYS; i++)
		if (tag[i].row == row && tag[i].device == device)
			return accounts[i];
	return assign_account(first, (struct tag){ row, device }, keep);
}

/*
 * Flushes and frees all of this CPU's accounts. The caller must then select the current account
 * again.
 */
void laws_accounts_flush(void)
{
	struct cache *cache = this_cpu_ptr(caches);
	unsigned int i;

	for (i = 0; i < NR_ACCOUNTS; i++) {
		if (cache->tag[i].row)
			flush_account(accounts[i], cache->tag[i].row, cache->tag[i].device);
		cache->tag[i].row = NULL;
	}
	flush_account(laws_unowned_account, laws_fixed_row(LAWS_ROW_UNOWNED), 0);
	flush_account(laws_shared_account, laws_fixed_row(LAWS_ROW_SHARED), 0);
	flush_account(overflow_account, laws_fixed_row(LAWS_ROW_OVERFLOW), 0);
	cache->flushed_seq = READ_ONCE(snapshot_seq);
}

void laws_accounts_freeze(void)
{
	WRITE_ONCE(snapshot_seq, snapshot_seq + 1);
}

void laws_accounts_thaw(void)
{
	/* A CPU that sees the new value may change the totals, so finish reading them first. */
	smp_store_release(&snapshot_seq, snapshot_seq + 1);
}

/* If this fails, the caller must call laws_accounts_free(). */
int laws_accounts_alloc(void)
{
	unsigned int i;

	for (i = 0; i < NR_ACCOUNTS; i++) {
		accounts[i] = alloc_percpu(struct laws_counts);
		if (!accounts[i])
			return -ENOMEM;
	}
	caches = alloc_percpu(struct cache);
	laws_shared_account = alloc_percpu(struct laws_counts);
	overflow_account = alloc_percpu(struct laws_counts);
	return caches && laws_shared_account && overflow_account ? 0 : -ENOMEM;
}

void laws_accounts_free(void)
{
	unsigned int i;

	for (i = 0; i < NR_ACCOUNTS; i++)
		free_percpu(accounts[i]);
	free_percpu(caches);
	free_percpu(laws_shared_account);
	free_percpu(overflow_account);
	memset(accounts, 0, sizeof(accounts));
	caches = NULL;
	laws_shared_account = overflow_account = NULL;
}
