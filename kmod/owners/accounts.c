// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds accounts for the hooks, in this CPU's active bank.
 *
 * A bank grows until it holds every owner that its CPU works for in a period. Only if it cannot
 * grow is an account evicted. That writes to the row of the account's own process. What is due to
 * the device, which all CPUs share, stays in the bank.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <net/flow.h>

#include "core/calibrate.h"
#include "core/params.h"
#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

#define NR_WORDS (sizeof(struct laws_counts) / sizeof(u64))

/* A block must always have an account that can be evicted. Two others can be in use. */
#define MAX_REMAINDERS (LAWS_BLOCK_ACCOUNTS / 2)
static_assert(MAX_REMAINDERS + 2 < LAWS_BLOCK_ACCOUNTS);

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

void laws_add_to_device(u32 device, const struct laws_counts *counts, u64 period)
{
	struct laws_row *row = laws_netdev_row(device);
	struct laws_counts *sum;
	unsigned int i;

	raw_spin_lock(&row->lock);
	sum = laws_row_counts(row, period);
	for (i = 0; i < ARRAY_SIZE(device_states); i++)
		add_state(sum, counts, device_states[i]);
	for (i = 0; i < ARRAY_SIZE(device_counters); i++)
		laws_add_words(sum->counter + device_counters[i],
			       counts->counter + device_counters[i], 1);
	laws_add_words((u64 *)sum->sizes, (const u64 *)counts->sizes, 2 * LAWS_SIZES);
	raw_spin_unlock(&row->lock);
}

static __always_inline void move_word(u64 *from, u64 *first, u64 *second, unsigned long i)
{
	if (!from[i])
		return;
	first[i] += from[i];
	if (second)
		second[i] += from[i];
	from[i] = 0;
}

void laws_move_counts(struct laws_counts *counts, struct laws_counts *first,
		      struct laws_counts *second)
{
	u64 *from = (u64 *)counts, *to = (u64 *)first, *also = (u64 *)second;
	unsigned long i;

	/* About nine words in ten are zero, so test four at a time. */
	for (i = 0; i + 4 <= NR_WORDS; i += 4) {
		if (likely(!(from[i] | from[i + 1] | from[i + 2] | from[i + 3])))
			continue;
		move_word(from, to, also, i);
		move_word(from, to, also, i + 1);
		move_word(from, to, also, i + 2);
		move_word(from, to, also, i + 3);
	}
	for (; i < NR_WORDS; i++)
		move_word(from, to, also, i);
}

static __always_inline struct hlist_head *bucket_of(const struct laws_bank *bank,
						    const struct laws_row *row, u32 device)
{
	return &bank->buckets[((unsigned long)row + device) * GOLDEN_RATIO_64 >> laws_bank_shift];
}

static __always_inline struct laws_account *find(const struct laws_bank *bank,
						 const struct laws_row *row, u32 device)
{
	struct laws_account *account;

	hlist_for_each_entry(account, bucket_of(bank, row, device), link)
		if (account->row == row && account->device == device)
			break;
	return account;
}

static void assign(struct laws_bank *bank, struct laws_account *account, struct laws_row *row,
		   u32 device)
{
	account->row = row;
	account->device = device;
	hlist_add_head(&account->link, bucket_of(bank, row, device));
}

/* Returns where the accounts of @device leave their remainder, or NULL if there is no such place. */
static struct laws_counts *find_remainder(struct laws_bank *bank, u32 device)
{
	struct laws_account *account = device ? find(bank, NULL, device) : NULL;

	if (account)
		return &account->counts;
	return device ? NULL : &bank->remainder;
}

/* Returns false if the account has become its device's remainder, and so is not free. */
static bool evict(struct laws_bank *bank, struct laws_account *account)
{
	struct laws_counts *remainder = find_remainder(bank, account->device);
	struct laws_row *row = account->row;

	hlist_del(&account->link);
	if (!remainder && bank->nr_remainders == MAX_REMAINDERS) {
		laws_add_to_device(account->device, &account->counts, bank->period);
		remainder = &bank->remainder;
	}
	raw_spin_lock(&row->lock);
	if (remainder)
		laws_move_counts(&account->counts, laws_row_counts(row, bank->period), remainder);
	else
		laws_add_counts(laws_row_counts(row, bank->period), &account->counts);
	raw_spin_unlock(&row->lock);
	if (!remainder) {
		bank->nr_remainders++;
		assign(bank, account, NULL, account->device);
	}
	return remainder;
}

/*
 * Victims come from the last block only. The owners that came first in the period tend to be the
 * busiest, and those that keep their accounts cost nothing, whatever the order in which they run.
 */
static struct laws_account *free_an_account(struct laws_bank *bank, const struct laws_counts *keep)
{
	struct laws_account *victim;

	laws_charge_hook_cost(laws_costs.eviction);
	__this_cpu_write(laws_cpu.unsettled, NULL);
	for (;;) {
		victim = &bank->filling->account[bank->next_victim++ % LAWS_BLOCK_ACCOUNTS];
		if (!victim->row || &victim->counts == keep || &victim->counts == laws_account())
			continue;
		if (!laws_ledger_is_running())
			break;
		if (evict(bank, victim))
			return victim;
	}
	/* These counts are not wanted, and their row may have been recycled. */
	hlist_del(&victim->link);
	memset(&victim->counts, 0, sizeof(victim->counts));
	return victim;
}

/* A process has about two accounts on a CPU. The limit keeps the hash chains short. */
static bool move_to_next_block(struct laws_bank *bank)
{
	struct laws_block *full = bank->filling;

	if (!full->next && bank->nr_blocks * LAWS_BLOCK_ACCOUNTS < 2 * laws_max_processes) {
		full->next = laws_block_take();
		bank->nr_blocks += !!full->next;
	}
	if (!full->next)
		return false;
	bank->filling = full->next;
	bank->nr_used = 0;
	return true;
}

static noinline struct laws_counts *open_account(struct laws_row *row, u32 device,
						 const struct laws_counts *keep)
{
	struct laws_bank *bank = __this_cpu_read(laws_active_bank);
	struct laws_account *account;

	if (bank->nr_used < LAWS_BLOCK_ACCOUNTS || move_to_next_block(bank))
		account = &bank->filling->account[bank->nr_used++];
	else
		account = free_an_account(bank, keep);
	assign(bank, account, row, device);
	return &account->counts;
}

struct laws_counts *laws_account_get(struct laws_row *row, u32 device,
				     const struct laws_counts *keep)
{
	struct laws_account *account = find(__this_cpu_read(laws_active_bank), row, device);

	return likely(account) ? &account->counts : open_account(row, device, keep);
}

/* Calibration evicts from a bank of its own to a row of its own. */
static struct trial {
	struct laws_row row;
	struct laws_bank bank;
	struct laws_account account, remainder;
} * trial;

int laws_bench_eviction_alloc(void)
{
	trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->bank.buckets = kvcalloc(BIT(64 - laws_bank_shift), sizeof(struct hlist_head),
				       GFP_KERNEL);
	if (!trial->bank.buckets) {
		kfree(trial);
		return -ENOMEM;
	}
	raw_spin_lock_init(&trial->row.lock);
	trial->bank.period = 1;
	assign(&trial->bank, &trial->remainder, NULL, LOOPBACK_IFINDEX);
	return 0;
}

void laws_bench_eviction_free(void)
{
	kvfree(trial->bank.buckets);
	kfree(trial);
}

/* The account holds what one request leaves in it. */
void laws_bench_eviction(struct socket *sock)
{
	static const u8 states[] = { LAWS_STATE_APP, LAWS_STATE_TCP_SEND, LAWS_STATE_TCP_RECV,
				     LAWS_STATE_NET_RX };
	struct laws_counts *counts = &trial->account.counts;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(states); i++)
		counts->slot[LAWS_SLOT(states[i], 0)] = (struct laws_slot){ 1, 1 };
	counts->counter[LAWS_C_TCP_TX_BYTES] = counts->counter[LAWS_C_TCP_RX_BYTES] = 1;
	counts->counter[LAWS_C_PACKETS] = counts->sizes[0][1] = counts->sizes[1][1] = 1;
	assign(&trial->bank, &trial->account, &trial->row, LOOPBACK_IFINDEX);
	laws_opaque(evict)(&trial->bank, &trial->account);
}
