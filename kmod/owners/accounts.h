/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An account holds one CPU's counts for one pair of row and device, during one period. A period is
 * the time between two flushes of the ledger.
 *
 * Each CPU has two banks of accounts. Its hooks write to the active one, which nothing else
 * touches. A flush only swaps the two, and the task that asked for it then empties the retired
 * banks into the rows, one after another. So hooks write to their own CPU's memory, and CPUs never
 * compete for a row because of a flush.
 */
#ifndef LAWS_ACCOUNTS_H
#define LAWS_ACCOUNTS_H

#include <linux/list.h>
#include <linux/sizes.h>

#include "core/ledger.h"

struct laws_row;

struct laws_account {
	struct hlist_node link; /* in its bank's hash table */
	/*
	 * An account without a row is a remainder. It holds what evicted accounts still owe to
	 * their device and to the CPU's totals.
	 */
	struct laws_row *row;
	u32 device;
	struct laws_counts counts; /* all zero while the account is free */
};

#define LAWS_BLOCK_ACCOUNTS ((SZ_32K - sizeof(void *)) / sizeof(struct laws_account))

struct laws_block {
	struct laws_block *next;
	struct laws_account account[LAWS_BLOCK_ACCOUNTS];
};

struct laws_bank {
	struct laws_counts shared;    /* deferred work whose owner is not known */
	struct laws_counts remainder; /* for the accounts that have no device's remainder */
	struct hlist_head *buckets;
	/*
	 * Accounts are taken in order from a list of blocks. Those before @filling are in use, and
	 * so are @nr_used of its own. The first block never leaves the bank.
	 */
	struct laws_block *blocks, *filling;
	unsigned int nr_blocks, nr_used;
	unsigned int nr_remainders, next_victim;
	u64 period;
	bool counted; /* for a retired bank: the ledger was running on its CPU */
};

DECLARE_PER_CPU(struct laws_bank *, laws_active_bank);
extern unsigned int laws_bank_shift;

/* Use these with interrupts off. The unowned account holds idle time and host-wide counters. */
#define laws_shared_account (&__this_cpu_read(laws_active_bank)->shared)
#define laws_unowned_account this_cpu_ptr(&laws_cpu.counts)

/*
 * Returns this CPU's account for a row and a device. It may evict another account, but never the
 * current one or @keep. Call with interrupts off.
 */
struct laws_counts *laws_account_get(struct laws_row *row, u32 device,
				     const struct laws_counts *keep);

/* Adds @counts to @first and, unless it is NULL, to @second. It leaves @counts zero. */
void laws_move_counts(struct laws_counts *counts, struct laws_counts *first,
		      struct laws_counts *second);

/* Adds the part of @counts that belongs to devices to a device's row. Call with interrupts off. */
void laws_add_to_device(u32 device, const struct laws_counts *counts, u64 period);

/* banks.c. If allocation fails, the caller must call laws_banks_free(). */
extern u64 laws_period;
int laws_banks_alloc(void);
void laws_banks_free(void);

/*
 * blocks.c. Taking a block works in any hook, with interrupts off, and returns NULL if none is at
 * hand. The other three may sleep. Blocks are all zero when they are taken and given back.
 */
struct laws_block *laws_block_take(void);
void laws_blocks_give_back(struct laws_block *list);
void laws_blocks_replenish(void);
void laws_blocks_free(void);

#endif /* LAWS_ACCOUNTS_H */
