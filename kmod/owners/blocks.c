// SPDX-License-Identifier: GPL-2.0-only
/*
 * The spare blocks of accounts. Hooks cannot allocate memory, so a bank that needs to grow takes a
 * block from here, and the garbage collector's work item replaces it.
 */
#include <linux/cpumask.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/params.h"
#include "owners/accounts.h"

#define MAX_BLOCKS_PER_CPU 32

/* The lock is taken under the runqueue lock, so it is raw and a leaf. */
static struct {
	raw_spinlock_t lock;
	struct laws_block *list;
	unsigned int count;
} spare ____cacheline_aligned = { __RAW_SPIN_LOCK_UNLOCKED(spare.lock) };

/* Callers serialise laws_blocks_replenish() and laws_blocks_free(), which alone use this. */
static unsigned int nr_allocated;

/* This never waits, and writes nothing while there are no spare blocks. */
struct laws_block *laws_block_take(void)
{
	struct laws_block *block;

	if (!READ_ONCE(spare.count) || !raw_spin_trylock(&spare.lock))
		return NULL;
	block = spare.list;
	if (block) {
		spare.list = block->next;
		WRITE_ONCE(spare.count, spare.count - 1);
		block->next = NULL;
	}
	raw_spin_unlock(&spare.lock);
	return block;
}

void laws_blocks_give_back(struct laws_block *list)
{
	struct laws_block *last = list;
	unsigned int count = 1;

	if (!list)
		return;
	for (; last->next; last = last->next)
		count++;
	raw_spin_lock_irq(&spare.lock);
	last->next = spare.list;
	spare.list = list;
	WRITE_ONCE(spare.count, spare.count + count);
	raw_spin_unlock_irq(&spare.lock);
}

/*
 * The limit lets one CPU fill both of its banks, and gives every CPU a share besides. If memory is
 * short, accounts are evicted instead.
 */
void laws_blocks_replenish(void)
{
	unsigned int for_processes = DIV_ROUND_UP(laws_max_processes, LAWS_BLOCK_ACCOUNTS);
	unsigned int cpus = num_online_cpus(), wanted = for_processes / 2 + cpus;
	unsigned int limit = 4 * for_processes + MAX_BLOCKS_PER_CPU * cpus;
	struct laws_block *block;

	while (READ_ONCE(spare.count) < wanted && nr_allocated < limit) {
		block = kzalloc(sizeof(*block), GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
		if (!block)
			return;
		nr_allocated++;
		laws_blocks_give_back(block);
		cond_resched();
	}
}

/* Every block must have been given back, and no hook may be running. */
void laws_blocks_free(void)
{
	struct laws_block *block;

	while ((block = spare.list)) {
		spare.list = block->next;
		kvfree(block);
		cond_resched();
	}
	spare.count = nr_allocated = 0;
}
