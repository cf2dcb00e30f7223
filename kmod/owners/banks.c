// SPDX-License-Identifier: GPL-2.0-only
/* Swaps a CPU's banks of accounts when the ledger is flushed, and empties the retired one. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "core/params.h"
#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

#define MIN_BUCKETS 64U

DEFINE_PER_CPU(struct laws_bank *, laws_active_bank);
static DEFINE_PER_CPU(struct laws_bank *, retired_bank);
unsigned int laws_bank_shift __read_mostly;

/* This is written under laws_status_mutex and cpus_read_lock(). Period 0 is before all others. */
u64 laws_period = 1;

void laws_accounts_end_period(void)
{
	WRITE_ONCE(laws_period, laws_period + 1);
}

void laws_accounts_swap(void)
{
	struct laws_bank *old = __this_cpu_read(laws_active_bank);
	struct laws_bank *new = __this_cpu_read(retired_bank);

	laws_move_counts(laws_unowned_account,
			 laws_account_get(laws_fixed_row(LAWS_ROW_UNOWNED), 0, NULL), NULL);
	old->counted = laws_ledger_is_running();
	new->period = READ_ONCE(laws_period);
	__this_cpu_write(retired_bank, old);
	__this_cpu_write(laws_active_bank, new);
}

/* @row may be NULL, and @device 0. If @totals is NULL, the counts are discarded. */
static void collect(struct laws_counts *counts, struct laws_row *row, u32 device,
		    struct laws_counts *totals)
{
	if (!totals) {
		memset(counts, 0, sizeof(*counts));
		return;
	}
	if (device) {
		local_irq_disable();
		laws_add_to_device(device, counts, 0);
		local_irq_enable();
	}
	if (!row) {
		laws_move_counts(counts, totals, NULL);
		return;
	}
	raw_spin_lock_irq(&row->lock);
	laws_move_counts(counts, totals, laws_row_counts(row, 0));
	raw_spin_unlock_irq(&row->lock);
}

static void collect_block(struct laws_block *block, unsigned int count, struct laws_counts *totals)
{
	struct laws_account *account;

	for (account = block->account; account < block->account + count; account++) {
		hlist_del(&account->link);
		collect(&account->counts, account->row, account->device, totals);
	}
	cond_resched();
}

/*
 * The bank keeps the blocks that it used. Under a steady load a CPU then needs nothing from the
 * spare blocks, which all CPUs share.
 */
void laws_accounts_collect(unsigned int cpu, struct laws_counts *totals)
{
	struct laws_bank *bank = per_cpu(retired_bank, cpu);
	struct laws_block *block;

	if (!bank->counted)
		totals = NULL;
	bank->nr_blocks = 1;
	for (block = bank->blocks; block != bank->filling; block = block->next, bank->nr_blocks++)
		collect_block(block, LAWS_BLOCK_ACCOUNTS, totals);
	collect_block(block, bank->nr_used, totals);
	collect(&bank->shared, laws_fixed_row(LAWS_ROW_SHARED), 0, totals);
	collect(&bank->remainder, NULL, 0, totals);

	laws_blocks_give_back(block->next);
	block->next = NULL;
	bank->filling = bank->blocks;
	bank->nr_used = bank->nr_remainders = 0;
}

static bool alloc_bank(struct laws_bank **to, int node)
{
	struct laws_bank *bank = kzalloc_node(sizeof(*bank), GFP_KERNEL, node);

	*to = bank;
	if (!bank)
		return false;
	bank->buckets = kvzalloc_node(sizeof(*bank->buckets) << (64 - laws_bank_shift), GFP_KERNEL,
				      node);
	bank->blocks = bank->filling = kvzalloc_node(sizeof(*bank->blocks), GFP_KERNEL, node);
	bank->nr_blocks = 1;
	bank->period = READ_ONCE(laws_period);
	return bank->buckets && bank->blocks;
}

int laws_banks_alloc(void)
{
	unsigned int cpu;

	laws_bank_shift = 64 - order_base_2(max(laws_max_processes / 4, MIN_BUCKETS));
	for_each_possible_cpu(cpu) {
		if (!alloc_bank(&per_cpu(laws_active_bank, cpu), cpu_to_node(cpu)) ||
		    !alloc_bank(&per_cpu(retired_bank, cpu), cpu_to_node(cpu)))
			return -ENOMEM;
		cond_resched();
	}
	laws_blocks_replenish();
	return 0;
}

static void free_bank(struct laws_bank **at)
{
	struct laws_bank *bank = *at;

	if (!bank)
		return;
	laws_blocks_give_back(bank->blocks);
	kvfree(bank->buckets);
	kfree(bank);
	*at = NULL;
}

void laws_banks_free(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		free_bank(&per_cpu(laws_active_bank, cpu));
		free_bank(&per_cpu(retired_bank, cpu));
	}
	laws_blocks_free();
}
