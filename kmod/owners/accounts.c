// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each CPU keeps a small cache of accounts, one for each owner and device that it has worked for
 * lately, so that hooks write only to their own CPU's memory. An account is added to its rows, and
 * to the CPU's totals, when it is pushed out and at each reading.
 */
#include <linux/hash.h>
#include <linux/string.h>

#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

#define SET_BITS 4
#define WAYS 3 /* at least: two accounts of a set can be in use */
#define NR_ACCOUNTS (WAYS << SET_BITS)

struct cache {
	struct holder {
		struct laws_row *row; /* NULL if the account is free */
		u32 device;
	} holder[NR_ACCOUNTS];
	unsigned int hand;
	unsigned long closed_in; /* the reading in which they were all last closed */
};

static struct cache __percpu *caches __read_mostly;
static struct laws_counts __percpu *accounts[NR_ACCOUNTS] __read_mostly;
static struct laws_counts __percpu *overflow_account __read_mostly;
struct laws_counts __percpu *laws_shared_account __read_mostly;

/* Odd while a reading is being taken. */
static unsigned long reading;

static void add_slots(struct laws_counts *sum, const struct laws_counts *more, unsigned int first,
		      unsigned int end)
{
	laws_add_words((u64 *)(sum->slot + first), (const u64 *)(more->slot + first),
		       (end - first) * sizeof(*sum->slot) / sizeof(u64));
}

/* An account keeps its device after a call, but what the task does then is not the device's. */
static void add_to_device(u32 device, const struct laws_counts *counts)
{
	struct laws_row *row = laws_device_row_of(device);

	raw_spin_lock(&row->lock);
	add_slots(&row->counts, counts, LAWS_SLOT(LAWS_STATE_TCP_SEND, 0),
		  LAWS_SLOT(LAWS_STATE_NET_VIRT, 0));
	add_slots(&row->counts, counts, LAWS_SLOT(LAWS_STATE_NOT_TCP, 0),
		  LAWS_SLOT(LAWS_STATE_SPIN, 0));
	laws_add_words(row->counts.counter, counts->counter, LAWS_C_RX_PACKETS);
	laws_add_words(row->counts.counter + LAWS_C_PACKETS, counts->counter + LAWS_C_PACKETS, 2);
	laws_add_words((u64 *)row->counts.sizes, (const u64 *)counts->sizes, 2 * LAWS_SIZES);
	raw_spin_unlock(&row->lock);
}

static void close_account(struct laws_counts __percpu *account, struct laws_row *row, u32 device)
{
	struct laws_counts *counts = this_cpu_ptr(account);

	if (!memchr_inv(counts, 0, sizeof(*counts)))
		return;
	if (laws_ledger_enter(counts)) {
		raw_spin_lock(&row->lock);
		laws_add_counts(&row->counts, counts);
		raw_spin_unlock(&row->lock);
		if (device)
			add_to_device(device, counts);
	}
	memset(counts, 0, sizeof(*counts));
}

static bool is_frozen(const struct cache *cache)
{
	/* Pairs with laws_accounts_thaw(). */
	return cache->closed_in & 1 && cache->closed_in == smp_load_acquire(&reading);
}

static noinline struct laws_counts __percpu *open_account(unsigned int first, struct holder holder,
							  const struct laws_counts __percpu *spare)
{
	struct cache *cache = this_cpu_ptr(caches);
	unsigned int i;

	for (i = first; i < first + WAYS && cache->holder[i].row; i++)
		;
	if (i == first + WAYS) {
		if (is_frozen(cache))
			return overflow_account;
		do {
			i = first + cache->hand++ % WAYS;
		} while (accounts[i] == spare || accounts[i] == laws_account());
		close_account(accounts[i], cache->holder[i].row, cache->holder[i].device);
	}
	cache->holder[i] = holder;
	return accounts[i];
}

struct laws_counts __percpu *laws_account_for(struct laws_row *row, u32 device,
					      const struct laws_counts __percpu *spare)
{
	unsigned int i, first = WAYS * hash_32((u32)(unsigned long)row + device, SET_BITS);
	const struct holder *holder = this_cpu_ptr(caches)->holder;

	for (i = first; i < first + WAYS; i++)
		if (holder[i].row == row && holder[i].device == device)
			return accounts[i];
	return open_account(first, (struct holder){ row, device }, spare);
}

/* The caller must then choose the current account anew. */
void laws_accounts_close(void)
{
	struct cache *cache = this_cpu_ptr(caches);
	unsigned int i;

	for (i = 0; i < NR_ACCOUNTS; i++) {
		if (cache->holder[i].row)
			close_account(accounts[i], cache->holder[i].row, cache->holder[i].device);
		cache->holder[i].row = NULL;
	}
	close_account(laws_unowned_account, laws_fixed_row(LAWS_ROW_UNOWNED), 0);
	close_account(laws_shared_account, laws_fixed_row(LAWS_ROW_SHARED), 0);
	close_account(overflow_account, laws_fixed_row(LAWS_ROW_OVERFLOW), 0);
	cache->closed_in = READ_ONCE(reading);
}

void laws_accounts_freeze(void)
{
	WRITE_ONCE(reading, reading + 1);
}

void laws_accounts_thaw(void)
{
	/* The totals have been read by the time that a CPU sees this. */
	smp_store_release(&reading, reading + 1);
}

/* After a failure, call laws_accounts_free(). */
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
